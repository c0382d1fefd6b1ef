package javascript

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/quickjs"
	"github.com/rung-ladder/rung/runtime/internal/rung"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// RunExport runs a started interpreter, which finds [Plan.Roots] after the working folder.
const RunExport = "run"

// What [Start] calls.
const bootExport, allocateExport, evaluateExport = "boot", "allocate", "evaluate"

// A guest has two stacks. The meter bounds the engine's, and ends a guest that passes the
// bound. QuickJS sees only the one in linear memory, and throws RangeError when that runs low.
const (
	// StackBytes is the meter's bound. A call of JavaScript takes about 4 KiB of it.
	StackBytes = 13 << 20
	// cStackBytes is what QuickJS may use of its own. The same call takes 256 bytes.
	cStackBytes = 776 << 10
	// leastStackTop is the size of that stack, which comes first in memory.
	leastStackTop = 1 << 20
)

// The glue's variables, which an image of memory must hold. They lie at the far end of QuickJS's stack.
const (
	atUndefined     = 1024 + 4*iota
	atHook          // the function that the engine's questions go to
	atInterruptible // 1 while a late turn may be cut short
	atDropping      // 1 while every script is stopped as soon as it starts
	atOverran       // 1 from when a turn runs out of fuel until the hook is told
	atPollsAddress  // where the engine counts down to its next look at atOverran
	atArguments     // of a call to the hook: four values
	atNativeName    = atArguments + 16
)

// Overran tells a paused interpreter that its turn has run out of fuel, and has it look at once.
func Overran(memory []byte) {
	memory[atOverran] = 1
	if polls := uint64(binary.LittleEndian.Uint32(memory[atPollsAddress:])); polls+4 <= uint64(len(memory)) {
		clear(memory[polls:][:4])
	}
}

// nativeName is the global by which the glue first finds its natives.
const nativeName = "callNative"

type expression = quickjs.Expression

var join, number, local, trapIf = quickjs.Join, quickjs.Number, quickjs.Local, quickjs.TrapIf

func load(at int) expression { return number(at).Op(wasm.I32Load, 2, 0) }
func store(at int, value expression) expression {
	return join(number(at), value).Op(wasm.I32Store, 2, 0)
}

// interpreter is the engine with a bot's glue.
type interpreter struct {
	quickjs.Engine
	offered []engine.Import // its imports
}

// Adapt adds the glue's WebAssembly to a build. An error is a fault of the build.
func Adapt(build []byte) (*vm.Unstarted, error) {
	m, err := wasm.Decode(build)
	if err != nil {
		return nil, err
	}
	q := &interpreter{quickjs.Engine{Module: m}, slices.Concat(rung.Imports(), wasi.Imports())}
	if q.Call("qjs_init"); q.Err != nil {
		return nil, q.Err
	}
	if m.Memory == nil || slices.ContainsFunc(m.Data, func(d wasm.Data) bool { return d.Offset < leastStackTop }) {
		return nil, errors.New("its memory is not laid out as quickjs-wasi's is")
	}
	dropTracing(m)
	freeOnlyCounted(m)
	var imports []wasm.Import
	for _, i := range q.offered {
		imports = append(imports, wasm.Import{Module: i.Module, Name: i.Name, Type: m.AddType(i.Type)})
	}
	q.ReplaceImports(imports, q.hostFunction)
	m.Exports = []wasm.Export{
		{Name: bootExport, Index: m.AddFunc(wasm.Signature(":"), q.boot())},
		{Name: allocateExport, Index: m.AddFunc(wasm.Signature("i:i"), q.Call("malloc", local(0)))},
		{Name: evaluateExport, Index: m.AddFunc(wasm.Signature("iii:"), q.evaluate(), wasm.I32)},
		{Name: RunExport, Index: m.AddFunc(wasm.Signature(":"), q.ask(hookRun).Op(wasm.Drop))},
	}
	if q.Err != nil {
		return nil, q.Err
	}
	q.Inline()
	m.DropUnreachable()
	data := append(m.TakeActiveData(), wasm.Data{Offset: atNativeName, Bytes: []byte(nativeName)})
	return &vm.Unstarted{Module: m, Pages: m.Memory.Min, Data: data}, nil
}

func (q *interpreter) boot() expression {
	name := number(atNativeName)
	return join(
		q.Call("_initialize"),
		trapIf(q.Call("qjs_init")),
		q.Call("qjs_set_max_stack_size", number(cStackBytes)),
		q.Call("qjs_set_interrupt_handler", number(1)),
		store(atUndefined, q.Call("qjs_get_undefined")),
		q.Call("qjs_set_prop_string", q.Call("qjs_get_global"), name, q.Call("qjs_new_host_function", name, number(0), number(0))).Op(wasm.Drop),
	)
}

// evaluate runs a module to its end, or traps.
func (q *interpreter) evaluate() expression {
	const source, length, name, promise = 0, 1, 2, 3
	const asModule, fulfilled = 1, 1
	return join(
		q.Call("qjs_eval", local(source), local(length), local(name), number(asModule)).Op(wasm.LocalSet, promise),
		q.Call("free", local(source)),
		expression{}.Op(wasm.Loop, wasm.Void), q.Call("qjs_execute_pending_job").Op(wasm.BrIf, 0).Op(wasm.End),
		trapIf(join(q.Call("qjs_promise_state", local(promise)), number(fulfilled)).Op(wasm.I32Sub)),
	)
}
