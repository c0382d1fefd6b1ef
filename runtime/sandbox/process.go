package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
)

// Process is one run of a program. It is not safe for concurrent use.
//
// A turn lasts from when the program is given a line until it next waits for
// one. Between turns it does not run. Its clocks advance with the fuel that it
// burns, and sleeping burns fuel at the same rate.
type Process struct {
	terms ProgramTerms
	guest *vm.Instance // nil once the program has ended
	ended error        // what every later turn fails with

	// The program has a goroutine of its own, but only one side runs at a time.
	resume chan bool // false ends the program
	paused chan error

	console
	behind bool  // it ran out of fuel, and is still in an earlier turn
	spent  int64 // the fuel of earlier turns
	wrote  []byte
}

var (
	errWaiting = errors.New("the program is waiting for input")
	errClosed  = errors.New("the process is closed")
)

// Start runs the program until it first waits for input. An error is a fault
// of the platform: a program that fails to start is struck in every turn, and
// one that is too slow in starting gets its ruling then.
func (p *Program) Start(ctx context.Context, terms ProgramTerms) (*Process, error) {
	terms, err := terms.resolve()
	if err != nil {
		return nil, err
	}
	process := &Process{terms: terms, resume: make(chan bool), paused: make(chan error)}
	process.maxOutput, process.log.most = terms.MaxActionBytes+len("\r\n"), terms.MaxLogBytes

	// The stack is not the operator's to lower here, since it decides results.
	guest, err := p.module.Instantiate(terms.MemoryBytes, config.MostStackBytes)
	if errors.Is(err, vm.ErrMemory) {
		process.ended = process.strikeFor(err)
		return process, nil
	} else if err != nil {
		return nil, err
	}
	process.guest, guest.Guard = guest, terms.Guard
	guest.Host = wasi.NewSystem(guest, world{process}, terms.Seed).Call
	guest.Dry = func() error { return process.pause(vm.ErrFuel) }
	go process.live()

	process.allow(ctx, terms.StartFuel)
	fuel, why := process.run()
	process.spent = fuel
	switch {
	case errors.Is(why, vm.ErrFuel):
		process.Close()
		process.ended = &Strike{"fuel", fmt.Sprintf("the program used more than %d fuel before it read its first view", terms.StartFuel)}
	case !errors.Is(why, errWaiting) && !errors.As(why, new(*Strike)) && !errors.As(why, new(guard.Ruling)):
		return nil, why
	}
	return process, nil
}

// Ask gives the program a view, which must be one line, and returns the line
// that it answers with and the fuel that it used. A turn lost by the program's
// own fault is a [*Strike]. A [guard.Ruling] ends the program.
//
// A program that runs out of fuel is paused. It finishes that turn with the
// fuel of the next, and its late answer is dropped. One that has crashed or
// exited is struck in every later turn.
func (p *Process) Ask(ctx context.Context, view []byte) (action []byte, fuel int64, err error) {
	if bytes.IndexByte(view, '\n') >= 0 {
		return nil, 0, errors.New("a program's view must be one line")
	}
	p.wrote = nil
	if p.ended != nil {
		return nil, 0, p.ended
	}
	p.allow(ctx, p.terms.TurnFuel)
	why := errWaiting
	if p.behind {
		fuel, why = p.run()
		p.takeOutput()
	}
	if errors.Is(why, errWaiting) {
		p.input = append(append(p.input, view...), '\n')
		fuel, why = p.run()
	}
	fuel = min(fuel, p.terms.TurnFuel)
	p.spent += fuel
	p.behind = errors.Is(why, vm.ErrFuel)
	action, err = p.judge(why)
	return action, fuel, err
}

// judge decides a turn from its output and from why the program stopped.
func (p *Process) judge(why error) ([]byte, error) {
	output, overflowed := p.takeOutput()
	line := bytes.TrimSpace(output)
	p.wrote = line
	strike, struck := errors.AsType[*Strike](why)
	switch {
	case !struck && !p.behind && !errors.Is(why, errWaiting):
		return nil, why
	case overflowed || len(line) > p.terms.MaxActionBytes:
		return nil, &Strike{"action_size", fmt.Sprintf("the program wrote more than %d bytes", p.terms.MaxActionBytes)}
	case p.behind:
		return nil, &Strike{"fuel", fmt.Sprintf("the program used more than %d fuel", p.terms.TurnFuel)}
	case struck && (strike.Cause != "exit" || len(line) == 0):
		return nil, strike
	case len(line) == 0:
		return nil, &Strike{"no_action", "the program waited for the next view without answering; flush standard output after each line"}
	case bytes.IndexByte(line, '\n') >= 0:
		return nil, &Strike{"extra_output", "the program wrote more than one line; write anything else to standard error"}
	}
	return line, nil
}

// Wrote is the start of what the program wrote to standard output in its latest
// turn, even if that was no action.
func (p *Process) Wrote() []byte { return p.wrote }

// Fuel is what the program has used so far, in starting and in all its turns.
func (p *Process) Fuel() int64 { return p.spent }

// Ruling returns the [guard.Ruling] that has ended the program, or nil.
func (p *Process) Ruling() error {
	if ruling, ok := errors.AsType[guard.Ruling](p.ended); ok {
		return ruling
	}
	return nil
}

// Log returns what the program has written to standard error or, if that is
// over the terms' limit, its start and its end.
func (p *Process) Log() []byte { return p.log.bytes() }

// Close ends the program and frees its memory.
func (p *Process) Close() error {
	if p.guest != nil {
		p.resume <- false
		<-p.paused
		p.end(errClosed)
	}
	return nil
}

// allow begins the start, or a turn.
func (p *Process) allow(ctx context.Context, fuel int64) {
	p.guest.Allow(ctx, time.Time{}, fuel)
	p.terms.Guard.Allow(TimeOf(fuel))
}

// run lets the program go on until it stops, and returns the fuel of the turn so far.
func (p *Process) run() (fuel int64, why error) {
	p.resume <- true
	why = <-p.paused
	fuel = p.guest.Used()
	if !errors.Is(why, errWaiting) && !errors.Is(why, vm.ErrFuel) {
		why = p.strikeFor(why)
		p.end(why)
	}
	return fuel, why
}

func (p *Process) end(why error) {
	p.guest.Close()
	p.guest, p.ended = nil, why
}

// strikeFor explains the end of a program, unless the platform caused it.
func (p *Process) strikeFor(err error) error {
	status, exited := errors.AsType[wasi.Exit](err)
	native, _ := errors.AsType[engine.StackError](err)
	switch {
	case native.Bytes >= guard.Factor*config.MostStackBytes && p.terms.Guard != nil:
		// A smaller stack is the platform's fault. If this one were too, a program
		// could void any match by spilling far more than its frames are charged.
		return guard.TooDeep
	case errors.Is(err, vm.ErrMemory), exited && status != 0 && p.guest.MemoryRefused:
		return &Strike{"memory", fmt.Sprintf("the program needed more than %d bytes of memory", p.terms.MemoryBytes)}
	case exited:
		return &Strike{"exit", "the program " + status.Error()}
	case errors.Is(err, vm.ErrStack):
		return &Strike{"trap", "the program ran out of stack"}
	case errors.As(err, new(vm.Trap)):
		return &Strike{"trap", "the program crashed"} // engines word the cause differently
	default:
		return err
	}
}

// live is the program's goroutine.
func (p *Process) live() {
	<-p.resume
	p.terms.Guard.Start()
	err := p.guest.Start()
	if err == nil {
		_, err = p.guest.Call(startExport)
	}
	if err == nil {
		err = wasi.Exit(0)
	}
	p.paused <- cmp.Or(p.terms.Guard.Stop(), err)
}

// pause hands control back to the caller of [Process.run] until the next turn.
func (p *Process) pause(why error) error {
	ruling := p.terms.Guard.Stop()
	defer p.terms.Guard.Start()
	if ruling != nil {
		return ruling
	}
	p.paused <- why
	if !<-p.resume {
		return errClosed
	}
	return nil
}
