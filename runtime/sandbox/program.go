package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/rung-ladder/rung/internal/config"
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

// resolve gives a default to each of a program's terms that is zero.
func resolve(t terms.Terms) (terms.Terms, error) {
	p := &t.Program
	sizes := []int64{p.MemoryBytes, int64(t.MaxActionBytes), int64(p.MaxLogBytes)}
	if max(p.StartFuel, p.TurnFuel) > math.MaxInt64 || slices.Min(sizes) < 0 || slices.Max(sizes) > config.MostBytes {
		return t, fmt.Errorf("a program's terms are out of range: %+v, with actions of %d bytes", *p, t.MaxActionBytes)
	}
	const mostFuel = 1 << 60 // leaves room to add charges
	p.StartFuel = min(cmp.Or(p.StartFuel, 1000*terms.FuelPerMS), mostFuel)
	p.TurnFuel = min(cmp.Or(p.TurnFuel, 1000*terms.FuelPerMS), mostFuel)
	p.MemoryBytes = cmp.Or(p.MemoryBytes, 64<<20)
	p.MaxLogBytes = cmp.Or(p.MaxLogBytes, 64<<10)
	t.MaxActionBytes = cmp.Or(t.MaxActionBytes, 64<<10)
	return t, nil
}

// seedOf hashes the terms' seed, so that no program learns a rival's from its own.
func seedOf(t terms.Terms, seat int) uint64 {
	little := binary.LittleEndian
	sum := sha256.Sum256(little.AppendUint64(little.AppendUint64(nil, t.Program.Seed), uint64(seat)))
	return little.Uint64(sum[:])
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
