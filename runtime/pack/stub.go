package pack

import (
	"fmt"
	"slices"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// clockStep is how far a component's clock moves each time that it is read.
// One that stood still would hang a language runtime that waits for it.
const clockStep = time.Microsecond

// replaceImports turns each import of WASI into a function with the same index.
func replaceImports(m *wasm.Module) error {
	if len(m.Imports) == 0 {
		return nil
	}
	// Later than any time that initialising saw.
	clock := m.AddGlobal(wasm.I64, wasm.Code{}.I64(int64(wasi.Epoch+uint64(time.Second))))
	known := wasi.Imports()
	var stubs []wasm.Func
	for _, i := range m.Imports {
		if !slices.ContainsFunc(known, func(k engine.Import) bool {
			return k.Module == i.Module && k.Name == i.Name && k.Type.Equal(m.Types[i.Type])
		}) {
			return fmt.Errorf("the module imports %v; a cartridge may import only WASI preview 1, which is replaced", i)
		}
		stubs = append(stubs, wasm.Func{Type: i.Type, Body: stub(i.Name, clock).Op(wasm.End)})
	}
	m.Imports, m.Funcs = nil, append(stubs, m.Funcs...)
	return nil
}

// stub returns the body that stands in for a function of WASI.
func stub(name string, clock uint32) wasm.Code {
	var c wasm.Code
	zero := func(pointer uint32) { c = c.Op(wasm.LocalGet, pointer).I32(0).Op(wasm.I32Store, 2, 0) }
	switch name {
	case "args_get", "environ_get", "sched_yield":
	case "args_sizes_get", "environ_sizes_get":
		zero(0)
		zero(1)
	case "poll_oneoff":
		zero(3)
	case "clock_time_get":
		c = c.Op(wasm.GlobalGet, clock).I64(int64(clockStep)).Op(wasm.I64Add).Op(wasm.GlobalSet, clock).
			Op(wasm.LocalGet, 2).Op(wasm.GlobalGet, clock).Op(wasm.I64Store, 3, 0)
	case "random_get":
		c = c.Op(wasm.LocalGet, 0).I32(0x5a).Op(wasm.LocalGet, 1).Op(wasm.MemoryFill, 0)
	case "fd_write":
		// Claim to have written every buffer, adding their lengths up in the first parameter.
		const total, list, count, written = 0, 1, 2, 3
		c = c.I32(0).Op(wasm.LocalSet, total).
			Op(wasm.Loop, wasm.Void).Op(wasm.LocalGet, count).Op(wasm.If, wasm.Void).
			Op(wasm.LocalGet, total).Op(wasm.LocalGet, list).Op(wasm.I32Load, 2, 4).Op(wasm.I32Add).Op(wasm.LocalSet, total).
			Op(wasm.LocalGet, list).I32(8).Op(wasm.I32Add).Op(wasm.LocalSet, list).
			Op(wasm.LocalGet, count).I32(1).Op(wasm.I32Sub).Op(wasm.LocalSet, count).
			Op(wasm.Br, 1).Op(wasm.End).Op(wasm.End).
			Op(wasm.LocalGet, written).Op(wasm.LocalGet, total).Op(wasm.I32Store, 2, 0)
	case "proc_exit":
		return c.Op(wasm.Unreachable)
	default:
		return c.I32(int32(wasi.BadFile))
	}
	return c.I32(int32(wasi.Success))
}
