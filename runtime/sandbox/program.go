package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/rung"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

const startExport = "_start"

// Program is a loaded WASI preview 1 command. It is safe for concurrent use.
type Program struct {
	sandbox *Sandbox
	module  *vm.Module
	// start is the export that runs it.
	start string
	// base is what it finds besides its working folder and the arguments given to With.
	base wasi.Setting
	// interpreted says that the module is a runtime's, and outlives the program.
	interpreted bool
	// ownBytes is the memory of a started interpreter, which the terms' limit does not count.
	ownBytes int64
	// stackBytes replaces the usual ceiling, unless it is zero.
	stackBytes int
	// overran, if set, is given the memory of a process before that goes on with a turn that it has lost.
	overran func(memory []byte)

	folder []wasi.Root // at most one
	args   []string
}

// With returns the same code with arguments, and with an entry's files as its
// read-only working folder. A program's own code is not among them, so one that
// has no other file gets no folder. Closing either program closes both.
func (p *Program) With(files fileset.Set, args ...string) *Program {
	with := *p
	with.folder, with.args = nil, slices.Clone(args)
	if !p.interpreted {
		files = maps.Clone(files)
		delete(files, entry.ProgramFile)
	}
	if len(files) > 0 || p.interpreted {
		with.folder = []wasi.Root{wasi.Mount("/", files)}
	}
	return &with
}

func (p *Program) setting() wasi.Setting {
	return wasi.Setting{Args: slices.Concat(p.base.Args, p.args), Env: p.base.Env, Roots: slices.Concat(p.folder, p.base.Roots)}
}

// imports are what programs may import, in the order that [host] serves.
func imports() []engine.Import { return append(rung.Imports(), wasi.Imports()...) }

var firstOfWASI = len(rung.Imports())

// host serves a guest's imports.
func host(guest *vm.Instance, system *wasi.System, turn rung.Turn) engine.Host {
	own := rung.Serve(guest, turn)
	return func(function int, args []uint64) (uint64, error) {
		if function < firstOfWASI {
			return own(function, args)
		}
		return system.Call(function-firstOfWASI, args)
	}
}

// resolve gives a default to each of a program's terms that is zero.
func resolve(t terms.Terms) (terms.Terms, error) {
	p := &t.Program
	sizes := []int64{p.MemoryBytes, int64(t.MaxActionBytes), int64(p.MaxLogBytes)}
	if max(p.StartFuel, p.TurnFuel, p.BankFuel) > math.MaxInt64 || slices.Min(sizes) < 0 || slices.Max(sizes) > config.MostBytes {
		return t, fmt.Errorf("a program's terms are out of range: %+v, with actions of %d bytes", *p, t.MaxActionBytes)
	}
	const mostFuel = 1 << 60 // leaves room to add charges
	p.StartFuel = min(cmp.Or(p.StartFuel, 1000*terms.FuelPerMS), mostFuel)
	p.TurnFuel = min(cmp.Or(p.TurnFuel, 1000*terms.FuelPerMS), mostFuel)
	p.BankFuel = min(p.BankFuel, mostFuel)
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
	return &Program{sandbox: s, module: compiled, start: startExport, base: wasi.Setting{Args: []string{wasi.ProgramName}}}, nil
}

// Close frees the compiled code. Its processes must be closed first.
func (p *Program) Close() error {
	if p.interpreted {
		return nil
	}
	return p.module.Close()
}
