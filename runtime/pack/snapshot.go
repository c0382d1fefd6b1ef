package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The ceilings on initialising.
const (
	initFuel        = 100_000_000_000
	initMemoryBytes = 256 << 20
	initStackBytes  = 4 << 20
	initLogBytes    = 4 << 10
)

// preinitialize runs m's start function and _initialize, and makes the memory
// and globals that they leave its initial state.
func preinitialize(ctx context.Context, m *wasm.Module) error {
	_, reactor := m.Exported(component.InitializeExport, wasm.KindFunc)
	if !reactor && m.Start == nil {
		return nil
	}
	if reactor {
		if err := m.Require(component.InitializeExport, ":"); err != nil {
			return err
		}
	}
	err := snapshot(ctx, m, func(guest *vm.Instance) (err error) {
		if reactor {
			_, err = guest.Call(component.InitializeExport)
		}
		return err
	})
	m.Exports = slices.DeleteFunc(m.Exports, func(e wasm.Export) bool { return e.Name == component.InitializeExport })
	return err
}

// snapshot starts an instance of m, which may import WASI, lets prepare call
// it, and writes its state back into m.
func snapshot(ctx context.Context, m *wasm.Module, prepare func(*vm.Instance) error) error {
	probe, err := withGlobalsExported(m)
	if err != nil {
		return err
	}
	machine, err := vm.New(engine.Options{Imports: wasi.Imports()})
	if err != nil {
		return err
	}
	defer machine.Close()
	if err := machine.Link(probe); err != nil {
		return err
	}
	compiled, err := machine.Compile(ctx, probe, vm.Loosely)
	if err != nil {
		return err
	}
	guest, err := compiled.Instantiate(initMemoryBytes, initStackBytes)
	if err != nil {
		return fmt.Errorf("initialising the module: %w", err)
	}
	defer guest.Close()

	var outside nowhere
	guest.Host = wasi.NewSystem(guest, &outside, 0, wasi.Setting{}).Call
	guest.Allow(ctx, time.Time{}, initFuel)
	if err = guest.Start(); err == nil {
		err = prepare(guest)
	}
	if err != nil {
		return fmt.Errorf("initialising the module: %w\n%s", err, bytes.TrimSpace(outside.log))
	}

	for i, g := range m.Globals {
		if g.Mutable {
			m.Globals[i].Init = wasm.Code{}.Const(g.Type, guest.Global(globalExport(i)))
		}
	}
	setMemory(m, guest.Memory())
	m.Start = nil
	return nil
}

func globalExport(index int) string { return fmt.Sprintf("snapshot:%d", index) }

// withGlobalsExported returns a copy of m whose whole state the host can read.
func withGlobalsExported(m *wasm.Module) (*wasm.Module, error) {
	if m.ChangesTables() {
		return nil, errors.New("the module changes its tables, so its state after initialising cannot be saved")
	}
	probe, err := wasm.Decode(m.Encode())
	if err != nil {
		return nil, err
	}
	for i, g := range probe.Globals {
		if !g.Mutable {
			continue
		}
		if g.Type < wasm.F64 {
			return nil, fmt.Errorf("global %d is a mutable %v, so the module's state after initialising cannot be saved", i, g.Type)
		}
		probe.Exports = append(probe.Exports, wasm.Export{Name: globalExport(i), Kind: wasm.KindGlobal, Index: uint32(i)})
	}
	return probe, nil
}

// setMemory replaces m's active segments by a few that hold memory.
func setMemory(m *wasm.Module, memory []byte) {
	m.Memory.Min = uint32(len(memory) / wasm.PageBytes)
	m.TakeActiveData()
	m.Data = append(m.Data, wasm.Segments(memory)...)
}

// nowhere is the world of a module that is being initialised.
type nowhere struct {
	elapsed time.Duration
	log     []byte
}

func (*nowhere) Input(int) ([]byte, error) { return nil, nil }

func (n *nowhere) Output(_ int, data []byte) {
	n.log = append(n.log, data[:min(len(data), initLogBytes-len(n.log))]...)
}

func (n *nowhere) Elapsed() time.Duration {
	n.elapsed += clockStep
	return n.elapsed
}

func (*nowhere) Sleep(time.Duration) error { return nil }
