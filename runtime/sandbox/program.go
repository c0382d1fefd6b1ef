package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

const startExport = "_start"

// Program is a loaded WASI preview 1 command. It is safe for concurrent use.
type Program struct {
	sandbox *Sandbox
	module  *vm.Module
}

// ProgramTerms are everything, beside its views, that decides what a program
// does. A field left at zero takes its default.
type ProgramTerms struct {
	// Seed seeds the program's randomness.
	Seed uint64

	// StartFuel bounds the work before the program first waits for input, and
	// TurnFuel the work of each turn. Each defaults to 1,000 times [terms.FuelPerMS].
	StartFuel, TurnFuel int64

	// MemoryBytes bounds linear memory. Default 64 MiB, under 2 GiB.
	MemoryBytes int

	// MaxActionBytes bounds what a turn writes to standard output, its line
	// ending aside. Default 64 KiB.
	MaxActionBytes int

	// MaxLogBytes is how much of standard error is kept. Default 64 KiB.
	MaxLogBytes int

	// Guard, if set, watches the processor time of the start and of each turn,
	// calls to the host included.
	Guard *guard.Guard
}

// TimeOf is the time that an amount of fuel stands for.
func TimeOf(fuel int64) time.Duration { return time.Duration(fuel / fuelPerNanosecond) }

func (t ProgramTerms) resolve() (ProgramTerms, error) {
	if min(t.StartFuel, t.TurnFuel) < 0 || min(t.MemoryBytes, t.MaxActionBytes, t.MaxLogBytes) < 0 ||
		max(t.MemoryBytes, t.MaxActionBytes, t.MaxLogBytes) > config.MostBytes {
		return t, fmt.Errorf("a program's terms are out of range: %+v", t)
	}
	const mostFuel = 1 << 60 // leaves room to add charges
	t.StartFuel = min(cmp.Or(t.StartFuel, 1000*terms.FuelPerMS), mostFuel)
	t.TurnFuel = min(cmp.Or(t.TurnFuel, 1000*terms.FuelPerMS), mostFuel)
	t.MemoryBytes = cmp.Or(t.MemoryBytes, 64<<20)
	t.MaxActionBytes = cmp.Or(t.MaxActionBytes, 64<<10)
	t.MaxLogBytes = cmp.Or(t.MaxLogBytes, 64<<10)
	return t, nil
}

// LoadProgram compiles a WASI command. One that can never run is refused as
// PROGRAM_INVALID or SIZE_FAILED. Any other error is a fault of the platform.
func (s *Sandbox) LoadProgram(ctx context.Context, binary []byte) (*Program, error) {
	if err := s.mayLoad(binary, programTooLarge); err != nil {
		return nil, err
	}
	module, err := wasm.Decode(binary)
	if err != nil {
		return nil, programInvalid.at("compile", err)
	}
	if err := cmp.Or(s.machine.Link(module), module.Require(startExport, ":")); err != nil {
		return nil, programInvalid.at("link", fmt.Errorf("%w; a program is a WASI preview 1 command", err))
	}
	compiled, err := s.compile(ctx, module, vm.Closely, programInvalid)
	if err != nil {
		return nil, err
	}
	return &Program{s, compiled}, nil
}

// Close frees the compiled code. Its processes must be closed first.
func (p *Program) Close() error { return p.module.Close() }
