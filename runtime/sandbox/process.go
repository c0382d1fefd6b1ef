package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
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
	terms     terms.ProgramTerms
	maxAction int
	guard     *guard.Guard
	guest     *vm.Instance // nil once the program has ended
	ended     error        // what every later turn fails with
	overran   func(memory []byte)

	// The program has a goroutine of its own, but only one side runs at a time.
	resume chan bool // false ends the program
	paused chan error

	console
	behind bool  // it ran out of fuel, and is still in an earlier turn
	spent  int64 // the fuel of earlier turns
	bank   int64 // what earlier turns have left of the seat's bank; the start has none
	budget int64 // what this turn may use, the bank included
}

var (
	errWaiting = errors.New("the program is waiting for input")
	errClosed  = errors.New("the process is closed")
)

// Start runs the program, for a seat of a match, until it first waits for input.
// Of the terms it reads Program and MaxActionBytes. watch, unless it is nil, guards
// the processor time of the start and of each turn, calls to the host included.
//
// An error is a fault of the platform: a program that fails to start is struck in
// every turn, and one that is too slow in starting gets its ruling then.
func (p *Program) Start(ctx context.Context, t terms.Terms, seat int, watch *guard.Guard) (*Process, error) {
	t, err := resolve(t)
	if err != nil {
		return nil, err
	}
	process := &Process{terms: t.Program, maxAction: t.MaxActionBytes, guard: watch, resume: make(chan bool), paused: make(chan error)}
	process.maxOutput, process.log.most = t.MaxActionBytes+len("\r\n"), t.Program.MaxLogBytes

	// The stack is not the operator's to lower here, since it decides results.
	guest, err := p.module.Instantiate(int(min(t.Program.MemoryBytes+p.ownBytes, config.MostBytes)), cmp.Or(p.stackBytes, config.MostStackBytes))
	if errors.Is(err, vm.ErrMemory) {
		process.ended = process.strikeFor(err)
		return process, nil
	} else if err != nil {
		return nil, err
	}
	process.guest, process.overran, guest.Guard = guest, p.overran, watch
	guest.Host = host(guest, wasi.NewSystem(guest, world{process}, seedOf(t, seat), p.setting()), world{process})
	guest.Dry = func() error { return process.pause(vm.ErrFuel) }
	go process.live(p.start)

	process.allow(ctx, t.Program.StartFuel)
	fuel, why := process.run()
	process.spent, process.bank, process.thrown = fuel, int64(t.Program.BankFuel), nil
	switch {
	case errors.Is(why, vm.ErrFuel):
		process.behind = true
		process.Close()
		process.ended = strike("fuel", "the program used more than %d fuel before it read its first view", t.Program.StartFuel)
	case !errors.Is(why, errWaiting) && !errors.As(why, new(*terms.Strike)) && !errors.As(why, new(guard.Ruling)):
		return nil, why
	}
	return process, nil
}

// Ask gives the program a view, which must be one line, and returns the line
// that it answers with and the fuel that it used. A turn lost by the program's
// own fault is a [*terms.Strike], whose cause is "fuel", "memory", "trap", "exit",
// "exception", "no_action", "extra_output" or "action_size". A [guard.Ruling] ends
// the program.
//
// A turn that overruns its allowance draws on the bank. A program that runs out
// of both is paused. It finishes that turn with the fuel of the next, while
// rung.fuel_left reads 0, and its late answer is dropped. One that has crashed or
// exited is struck in every later turn.
func (p *Process) Ask(ctx context.Context, view []byte) (action []byte, fuel int64, err error) {
	if bytes.IndexByte(view, '\n') >= 0 {
		return nil, 0, errors.New("a program's view must be one line")
	}
	if p.ended != nil {
		return nil, 0, p.ended
	}
	p.allow(ctx, p.terms.TurnFuel)
	why := errWaiting
	if p.behind {
		if p.overran != nil {
			p.overran(p.guest.Memory())
		}
		fuel, why = p.run()
		p.forget()
	}
	if errors.Is(why, errWaiting) {
		p.behind = false
		p.input = append(append(p.input, view...), '\n')
		fuel, why = p.run()
	}
	fuel = min(fuel, p.budget)
	p.spent += fuel
	p.bank -= max(0, fuel-int64(p.terms.TurnFuel))
	p.behind = errors.Is(why, vm.ErrFuel)
	line := bytes.TrimSpace(p.output)
	err = p.judge(line, why)
	p.forget()
	if lost, ok := errors.AsType[*terms.Strike](err); ok {
		return nil, fuel, &terms.Strike{Cause: lost.Cause, Message: lost.Message, Wrote: line}
	} else if err != nil {
		return nil, fuel, err
	}
	return line, fuel, nil
}

// judge decides a turn from its output and from why the program stopped.
func (p *Process) judge(line []byte, why error) error {
	end, struck := errors.AsType[*terms.Strike](why)
	switch {
	case !struck && !p.behind && !errors.Is(why, errWaiting):
		return why
	case p.overflowed || len(line) > p.maxAction:
		return strike("action_size", "the program wrote more than %d bytes", p.maxAction)
	case p.behind && p.terms.BankFuel > 0:
		return strike("fuel", "the program used more than %d fuel, and its bank is empty", p.terms.TurnFuel)
	case p.behind:
		return strike("fuel", "the program used more than %d fuel", p.terms.TurnFuel)
	case p.thrown != nil:
		return p.thrown
	case struck && (end.Cause != "exit" || len(line) == 0):
		return end
	case len(line) == 0:
		return strike("no_action", "the program waited for the next view without answering; flush standard output after each line")
	case bytes.IndexByte(line, '\n') >= 0:
		return strike("extra_output", "the program wrote more than one line; write anything else to standard error")
	}
	return nil
}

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
// over the terms' limit, its start, its first tracebacks and its end.
func (p *Process) Log() []byte { return p.log.bytes() }

// Close ends the program and frees its memory. A script that is paused for want of fuel first logs where it is.
func (p *Process) Close() error {
	if p.guest != nil && p.behind && p.overran != nil {
		p.askWhere()
	}
	if p.guest != nil {
		p.resume <- false
		<-p.paused
		p.end(errClosed)
	}
	return nil
}

// askWhere runs an interpreter for long enough to notice the overrun. Nothing else that it does then counts.
func (p *Process) askWhere() {
	const fuel = 50 * terms.FuelPerMS
	p.parting, p.bank = true, 0
	p.allow(context.Background(), fuel)
	p.overran(p.guest.Memory())
	_, _ = p.run()
}

// allow begins the start, or a turn. The time that the bank stands for is in the guard's reserve.
func (p *Process) allow(ctx context.Context, fuel uint64) {
	p.budget = int64(fuel) + p.bank
	p.guest.Allow(ctx, time.Time{}, p.budget)
	p.guard.Allow(terms.FuelTime(fuel))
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
	case native.Bytes >= guard.Factor*config.MostStackBytes && p.guard != nil:
		// A smaller stack is the platform's fault. If this one were too, a program
		// could void any match by spilling far more than its frames are charged.
		return guard.TooDeep
	case errors.Is(err, vm.ErrMemory), exited && status != 0 && p.guest.MemoryRefused:
		return strike("memory", "the program needed more than %d bytes of memory", p.terms.MemoryBytes)
	case exited && p.thrown != nil:
		return p.thrown
	case exited:
		return strike("exit", "the program %v", status)
	case errors.Is(err, vm.ErrStack):
		return strike("trap", "the program ran out of stack")
	case errors.Is(err, engine.ErrUncaught):
		return strike("trap", "the program threw an exception that nothing caught")
	case errors.As(err, new(vm.Trap)):
		return strike("trap", "the program crashed") // engines word the cause differently
	default:
		return err
	}
}

// live is the program's goroutine.
func (p *Process) live(start string) {
	<-p.resume
	p.guard.Start()
	err := p.guest.Start()
	if err == nil {
		_, err = p.guest.Call(start)
	}
	if err == nil {
		err = wasi.Exit(0)
	}
	p.paused <- cmp.Or(p.guard.Stop(), err)
}

// pause hands control back to the caller of [Process.run] until the next turn.
func (p *Process) pause(why error) error {
	ruling := p.guard.Stop()
	defer p.guard.Start()
	if ruling != nil {
		return ruling
	}
	p.paused <- why
	if !<-p.resume {
		return errClosed
	}
	return nil
}
