package vm

import (
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// A compiler cannot be stopped in the middle of a function, and its time and
// memory grow with the square of a function's branches, and with its branches
// times its variables. So the effort is estimated first. A unit is at worst
// about a microsecond of wazero's, and 100 bytes while it is on that function.
const (
	maxFunctionEffort = 4_000_000
	maxModuleEffort   = 80_000_000

	// runtimeAllowance is how many times more a [Runtime] may take. It is compiled once for all entries.
	runtimeAllowance = 16
)

func checkEffort(m *wasm.Module, watch Watch) error {
	mostOfOne, mostOfAll := int64(maxFunctionEffort), int64(maxModuleEffort)
	if watch == Runtime {
		mostOfOne, mostOfAll = mostOfOne*runtimeAllowance, mostOfAll*runtimeAllowance
	}
	var total int64
	for i, f := range m.Funcs {
		cost := effort(m, f)
		if total += cost; cost > mostOfOne {
			return fmt.Errorf("function body %d would take too long to compile (effort %d; the most is %d); split it, or inline less",
				i, cost, mostOfOne)
		}
	}
	if total > mostOfAll {
		return fmt.Errorf("the module would take too long to compile (effort %d; the most is %d)", total, mostOfAll)
	}
	return nil
}

func effort(m *wasm.Module, f wasm.Func) int64 {
	var values, branches, labels, calls int64
	for in := range f.Body.All() {
		values++
		switch in.Op {
		case wasm.Block, wasm.Loop, wasm.If, wasm.Try, wasm.TryTable:
			branches += 1 + int64(len(in.Clauses()))
			if in.Value >= 0 {
				values += arity(m.Types[in.Value])
			}
		case wasm.BrIf, wasm.Br, wasm.Catch:
			branches++
		case wasm.BrTable:
			labels += int64(len(in.Labels))
		case wasm.Call:
			calls, values = calls+1, values+arity(m.TypeOf(in.Index))/4
		case wasm.CallIndirect:
			calls, values = calls+1, values+arity(m.Types[in.Index])/4
		}
	}
	// wazero loads every global again after each call.
	globals, locals := int64(len(m.Globals)), int64(len(f.Locals))+arity(m.Types[f.Type])
	return 8*(values+labels) + branches*branches/32 + (2*branches+labels/4)*locals + (calls+1)*globals
}

func arity(t wasm.FuncType) int64 { return int64(len(t.Params) + len(t.Results)) }
