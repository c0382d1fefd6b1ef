package kalam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

// models is the executor of ONNX graphs.
type models struct{}

func (models) takesArgs() bool { return false }

func (models) compile(_ context.Context, on platform, files entry.Entry) (code, error) {
	kernel := on.box.Config().Kernel
	loaded, err := model.Load(files.Graph(), files.Manifest(), kernel)
	if err != nil {
		return nil, err
	}
	return &modelCode{model: loaded, slowness: model.Slowness(kernel)}, nil
}

type modelCode struct {
	model *model.Model
	// slowness is that of the kernels with which the model was loaded.
	slowness func() float64
	// seats keeps plans and buffers from one match to the next.
	seats sync.Pool
}

func (c *modelCode) weights() int64 { return c.model.ConstantBytes() }
func (c *modelCode) free()          {}

func (c *modelCode) sit(_ context.Context, e *loadedEntry, terms terms.Terms, head *model.Head, number int) (Player, error) {
	if head == nil {
		return nil, errNoHead
	}
	seat, ok := c.seats.Get().(*model.Seat)
	if !ok {
		seat = c.model.NewSeat()
	}
	seat.Begin(number)
	watch := newGuard(e.patience, terms.ModelMemoryBytes, c.slowness)
	return &modelPlayer{entry: e, code: c, seat: seat, head: head, terms: terms, guard: watch}, nil
}

var errNoHead = errors.New("the game has no head, so only programs and scripts can play it; give it one in games.toml or with its upload")

type modelPlayer struct {
	entry *loadedEntry
	code  *modelCode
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
	halted := p.guard.Run(ctx, p.code.model.Allowance(p.terms), func() {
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
		p.code.seats.Put(p.seat)
		p.seat = nil
	}
	return nil
}
