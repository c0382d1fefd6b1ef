package pack

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/quickjs"
	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// A Script is JavaScript that answers a component's calls.
//
// Source must evaluate to a function, which is called once, while packing, with
// a function that restores the allowance of Polls. It returns two functions:
//
//   - invoke(name, input) returns a call's output as text;
//   - explain(thrown) is called if that throws, and returns the error as one
//     string: its class (0 or 1) and the length of its code as a character
//     each, and then the code and the message.
type Script struct {
	// Source is the whole script, with no imports.
	Source string
	// HeapBytes bounds what the script may allocate.
	HeapBytes int
	// StartBytes, unless it is 0, bounds that while packing, and is then added to HeapBytes.
	StartBytes int
	// Polls is how many times QuickJS may ask whether to go on, which it does
	// every 10,000 jumps and calls, before the script is interrupted.
	Polls int
}

const (
	// intrinsics are all of the language but Date, WeakRef and performance.
	intrinsics   = ^int32(1<<0 | 1<<9 | 1<<10)
	jsStackBytes = 512 << 10
	// gcBytes spares a short call a collection of the whole snapshot.
	gcBytes = 2 << 20
	// explainBytes of heap are added for explain, in case invoke used it all.
	explainBytes = 1 << 20
)

// JavaScript returns a component with no imports that holds QuickJS, with the
// script already evaluated. The engine is quickjs.wasm of the npm package
// quickjs-wasi.
func JavaScript(ctx context.Context, engine []byte, script Script) ([]byte, error) {
	m, err := wasm.Decode(engine)
	if err != nil {
		return nil, fmt.Errorf("QuickJS: %w", err)
	}
	q := &quickJS{Engine: quickjs.Engine{Module: m}, script: script}
	q.polls, q.invoke, q.explain, q.scratch = q.global(), q.global(), q.global(), q.global()
	q.ReplaceImports(nil, q.hostFunction)
	exports := []wasm.Export{
		{Name: component.ReallocExport, Index: q.addRealloc()},
		{Name: component.InvokeExport, Index: q.addInvoke()},
		{Name: component.PostReturnExport, Index: q.addPostReturn()},
		{Name: component.MemoryExport, Kind: wasm.KindMemory},
	}
	m.Exports = append(exports, wasm.Export{Name: "start", Index: q.addStart()})
	if q.Err != nil {
		return nil, q.Err
	}
	err = snapshot(ctx, m, func(guest *vm.Instance) error {
		text, err := guest.Call(component.ReallocExport, 0, 0, 1, uint32(len(script.Source)+1))
		if err != nil {
			return err
		}
		copy(guest.Memory()[uint32(text):], script.Source+"\x00")
		_, err = guest.Call("start", uint32(text))
		return err
	})
	if err != nil {
		return nil, err
	}
	m.Exports = exports
	m.DropTable(math.MaxInt32) // The interpreter calls through it often, so one selector must do.
	q.Inline()
	return component.Wrap(m)
}

// quickJS is the engine with a game's glue.
type quickJS struct {
	quickjs.Engine
	script Script

	// Globals: the polls used, the script's two functions, and a block of memory.
	polls, invoke, explain, scratch uint32
}

// The scratch block starts with the canonical ABI's return area.
const (
	atArguments  = 24 // two values
	atLength     = 32
	atText       = 36 // the output, until post-return
	atUndefined  = 40
	atNoName     = 44 // an empty C string
	scratchBytes = 48
)

func (q *quickJS) heap() int { return q.script.HeapBytes + q.script.StartBytes }

func (q *quickJS) global() uint32 { return q.AddGlobal(wasm.I32, wasm.Code{}.I32(0)) }

type expression = quickjs.Expression

var join, number, local, trapIf = quickjs.Join, quickjs.Number, quickjs.Local, quickjs.TrapIf

func (q *quickJS) base() expression          { return expression{}.Op(wasm.GlobalGet, q.scratch) }
func (q *quickJS) address(at int) expression { return join(q.base(), number(at)).Op(wasm.I32Add) }
func (q *quickJS) load(at uint32) expression { return q.base().Op(wasm.I32Load, 2, at) }
func (q *quickJS) refuel() expression        { return number(0).Op(wasm.GlobalSet, q.polls) }

func (q *quickJS) store(at uint32, value expression) expression {
	return join(q.base(), value).Op(wasm.I32Store, 2, at)
}

// apply calls a JavaScript function on the first arguments of the scratch block.
func (q *quickJS) apply(function expression, arguments int) expression {
	return q.Call("qjs_call", function, q.load(atUndefined), number(arguments), q.address(atArguments))
}

// hostFunction is the body that stands in for an import.
func (q *quickJS) hostFunction(i wasm.Import) expression {
	switch {
	case i.Name == "host_interrupt":
		polls := expression{}.Op(wasm.GlobalGet, q.polls)
		return join(join(polls, number(1)).Op(wasm.I32Add).Op(wasm.GlobalSet, q.polls), number(q.script.Polls), polls).Op(wasm.I32LtU)
	case i.Name == "host_call": // The one host function is the one that refuels.
		return join(q.refuel(), q.Call("qjs_get_undefined"))
	case i.Module == "env":
		return expression{}.Op(wasm.Unreachable)
	default:
		return stub(i.Name, q.AddGlobal(wasm.I64, wasm.Code{}.I64(0)))
	}
}

// addRealloc serves only new allocations, which is all that lowering a string asks for.
func (q *quickJS) addRealloc() uint32 {
	const size = 3
	return q.AddFunc(wasm.Signature("iiii:i"), q.Call("malloc", join(local(size), number(1)).Op(wasm.I32Add)))
}

func (q *quickJS) addStart() uint32 {
	const source, value = 0, 1
	check := func(e expression) expression { return trapIf(q.Call("qjs_is_exception", e.Op(wasm.LocalTee, value))) }
	return q.AddFunc(wasm.Signature("i:"), join(
		q.Call("_initialize"),
		trapIf(q.Call("qjs_init2", number(int(intrinsics)))),
		q.Call("calloc", number(1), number(scratchBytes)).Op(wasm.GlobalSet, q.scratch),
		q.store(atUndefined, q.Call("qjs_get_undefined")),
		q.Call("qjs_set_max_stack_size", number(jsStackBytes)),
		q.Call("qjs_set_memory_limit", number(cmp.Or(q.script.StartBytes, q.heap()))),
		q.Call("qjs_set_interrupt_handler", number(1)),

		check(q.Call("qjs_eval", local(source), number(len(q.script.Source)), q.address(atNoName), number(0))),
		q.Call("memset", local(source), number(0), number(len(q.script.Source))).Op(wasm.Drop),
		q.Call("free", local(source)),
		q.store(atArguments, q.Call("qjs_new_host_function", q.address(atNoName), number(0), number(0))),
		check(q.apply(local(value), 1)),
		q.Call("qjs_get_prop_uint32", local(value), number(0)).Op(wasm.GlobalSet, q.invoke),
		q.Call("qjs_get_prop_uint32", local(value), number(1)).Op(wasm.GlobalSet, q.explain),
		q.Call("qjs_set_memory_limit", number(q.heap())),
		q.Call("qjs_run_gc"),
		q.Call("qjs_set_gc_threshold", number(gcBytes)),
	), wasm.I32)
}

func (q *quickJS) addInvoke() uint32 {
	const (
		name, nameLength, input, inputLength, value, failed = 0, 1, 2, 3, 4, 5
		loadByte                                            = wasm.Opcode(0x2d)
	)
	script := func(global uint32) expression { return expression{}.Op(wasm.GlobalGet, global) }
	add := func(a, b expression) expression { return join(a, b).Op(wasm.I32Add) }
	text, codeLength := q.load(atText), q.load(atText).Op(loadByte, 0, 1)
	header := add(codeLength, number(2))

	return q.AddFunc(wasm.Signature("iiii:i"), join(
		q.refuel(),
		q.store(atArguments, q.Call("qjs_new_string", local(name), local(nameLength))),
		q.store(atArguments+4, q.Call("qjs_new_string", local(input), local(inputLength))),
		q.Call("free", local(name)), q.Call("free", local(input)),
		q.apply(script(q.invoke), 2).Op(wasm.LocalSet, value),
		q.Free(q.load(atArguments)), q.Free(q.load(atArguments+4)),

		q.Call("qjs_is_exception", local(value)).Op(wasm.LocalTee, failed).Op(wasm.If, wasm.Void),
		q.refuel(), q.Free(local(value)),
		q.Call("qjs_set_memory_limit", number(q.heap()+explainBytes)),
		q.store(atArguments, q.Call("qjs_get_exception")),
		trapIf(q.Call("qjs_is_exception", q.apply(script(q.explain), 1).Op(wasm.LocalTee, value))),
		q.Free(q.load(atArguments)),
		q.Call("qjs_set_memory_limit", number(q.heap())).Op(wasm.End),

		q.store(atText, q.Call("qjs_get_string_len", local(value), q.address(atLength))),
		trapIf(q.load(atText).Op(wasm.I32Eqz)),
		q.Free(local(value)),

		q.store(0, local(failed)),
		local(failed).Op(wasm.If, wasm.Void),
		q.store(4, add(text, number(2))), q.store(8, codeLength),
		q.store(12, q.load(atText).Op(loadByte, 0, 0)),
		q.store(16, add(text, header)), q.store(20, join(q.load(atLength), header).Op(wasm.I32Sub)).Op(wasm.Else),
		q.store(4, text), q.store(8, q.load(atLength)).Op(wasm.End),
		q.base(),
	), wasm.I32, wasm.I32)
}

func (q *quickJS) addPostReturn() uint32 {
	return q.AddFunc(wasm.Signature("i:"), q.Call("qjs_free_cstring", q.load(atText)))
}
