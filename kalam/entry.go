package kalam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A loadedEntry is a model or a program, ready to play. Goroutines may share it.
type loadedEntry struct {
	*compiled
	// memory, if set, is the budget on which a model's turns draw.
	memory *budget.Memory
	// bufferBytes is what a model's seat may keep between turns.
	bufferBytes int64
	// patience stretches its limits of time. It is no part of the terms, since it decides no result.
	patience float64
}

// compiled is the part of an entry that all its borrowers share.
type compiled struct {
	digests entry.Digests
	model   *model.Model
	program *sandbox.Program
	// slowness is that of the kernels with which the model was loaded.
	slowness func() float64
	// seats keeps a model's plans and buffers from one match to the next.
	seats     sync.Pool
	footprint footprint.Footprint
}

// LoadEntry compiles an entry's files for as long as the sandbox lasts, outside any [Shelf] or
// budget of memory. Files that can never play give a [*refusal.Error] with admission's code.
func LoadEntry(ctx context.Context, box *sandbox.Sandbox, files entry.Entry) (Entrant, error) {
	c, err := compile(ctx, box, files)
	if err != nil {
		return nil, err
	}
	return &loadedEntry{compiled: c, bufferBytes: footprint.AmpleBuffers, patience: 1}, nil
}

func compile(ctx context.Context, box *sandbox.Sandbox, files entry.Entry) (_ *compiled, err error) {
	c := &compiled{digests: files.Digests(), footprint: footprint.Footprint{Files: int64(files.Size())}}
	if files.Kind == entry.KindProgram {
		c.footprint.Program = true
		c.program, err = box.LoadProgram(ctx, files.Wasm())
		return c, asRefusal(err)
	}
	kernel := box.Config().Kernel
	if c.model, err = model.Load(files.Graph(), files.Manifest(), kernel); err != nil {
		return nil, asRefusal(err)
	}
	c.slowness, c.footprint.Weights = model.Slowness(kernel), c.model.ConstantBytes()
	return c, nil
}

func (c *compiled) free() {
	if c.program != nil {
		_ = c.program.Close() // It fails only if the sandbox has already closed.
	}
}

// asRefusal gives a guard's ruling its code, and leaves any other error alone.
func asRefusal(err error) error {
	if ruling, ok := errors.AsType[guard.Ruling](err); ok {
		return &refusal.Error{Code: guard.Code, Detail: ruling.Error()}
	}
	return err
}

// Sign implements [Entrant].
func (e *loadedEntry) Sign(record *envelope.Seat) {
	record.Kind, record.Digests = entry.KindModel, e.digests
	if e.program != nil {
		record.Kind = entry.KindProgram
	}
}

// Sit implements [Entrant].
func (e *loadedEntry) Sit(ctx context.Context, terms terms.Terms, seat int) (Player, error) {
	head, err := model.CompileHead(terms.Head)
	if err != nil {
		return nil, err
	}
	if e.program != nil {
		process, err := e.program.Start(ctx, terms, seat, newGuard(e.patience, terms.Program.MemoryBytes, guard.Slowness))
		return &programPlayer{process, head}, err
	}
	if head == nil {
		return nil, errNoHead
	}
	s, ok := e.seats.Get().(*model.Seat)
	if !ok {
		s = e.model.NewSeat()
	}
	return &modelPlayer{entry: e, seat: s, head: head, terms: terms, guard: newGuard(e.patience, terms.ModelMemoryBytes, e.slowness)}, nil
}

var errNoHead = errors.New("the game has no head, so only programs can play it; give it one in games.toml or with its upload")

type modelPlayer struct {
	entry *loadedEntry
	seat  *model.Seat
	head  *model.Head
	terms terms.Terms
	guard *guard.Guard
	// halted is why a turn was abandoned, after which the seat cannot play.
	halted error
}

func (p *modelPlayer) Act(ctx context.Context, _ int, view json.RawMessage) (json.RawMessage, error) {
	if asked, err := p.head.Asks(view); !asked {
		return nil, err
	}
	var action []byte
	var err error
	if p.halted == nil {
		action, err = p.think(ctx, view)
	}
	if p.halted != nil {
		return nil, asRuling(p.halted)
	}
	if fault, ok := refusal.As(err); ok {
		return nil, &terms.Strike{Cause: strings.ToLower(fault.Code), Message: fault.Detail}
	}
	return action, err
}

// think plays a turn within the process's memory, and leaves the seat small.
func (p *modelPlayer) think(ctx context.Context, view json.RawMessage) (action []byte, err error) {
	room := turnRoom{memory: p.entry.memory, most: p.terms.ModelMemoryBytes}
	if err := room.fit(ctx, 0); err != nil {
		return nil, err
	}
	defer room.leave()
	halted := p.guard.Run(ctx, p.entry.model.Allowance(p.terms), func() {
		action, _, err = p.seat.Act(view, p.head, p.terms, p.guard, func(charged int64) error { return room.fit(ctx, charged) })
	})
	if p.halted = cmp.Or(room.err, halted); p.halted != nil {
		p.seat = nil
		return nil, nil
	}
	p.seat.Shed(p.entry.bufferBytes)
	return action, err
}

func (p *modelPlayer) Log() []byte { return nil }

func (p *modelPlayer) Close() error {
	if p.seat != nil {
		p.seat.Forget()
		p.entry.seats.Put(p.seat)
		p.seat = nil
	}
	return nil
}

type programPlayer struct {
	*sandbox.Process
	head *model.Head
}

func (p *programPlayer) Act(ctx context.Context, _ int, view json.RawMessage) (json.RawMessage, error) {
	// A ruling on the start falls on the first turn, whatever its view, so that
	// a second play knows not to start the program.
	if ruling := p.Ruling(); ruling != nil {
		return nil, asRuling(ruling)
	}
	if asked, err := p.head.Asks(view); !asked {
		return nil, err
	}
	action, _, err := p.Ask(ctx, view)
	if err == nil && len(action) == 0 {
		return nil, &terms.Strike{Cause: causeBadAction, Message: "the program wrote an empty line"}
	}
	return action, asRuling(err)
}
