package pack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/component"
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
	q := &quickJS{Module: m, script: script}
	q.polls, q.invoke, q.explain, q.scratch = q.global(), q.global(), q.global(), q.global()
	q.defineHostFunctions()
	exports := []wasm.Export{
		{Name: component.ReallocExport, Index: q.addRealloc()},
		{Name: component.InvokeExport, Index: q.addInvoke()},
		{Name: component.PostReturnExport, Index: q.addPostReturn()},
		{Name: component.MemoryExport, Kind: wasm.KindMemory},
	}
	m.Exports = append(exports, wasm.Export{Name: "start", Index: q.addStart()})
	if q.err != nil {
		return nil, q.err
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
	inline(m)
	inline(m) // Short functions call shorter ones.
	return component.Wrap(m)
}

// quickJS is the engine's module while the glue is added to it. A JavaScript
// value is a pointer, which its owner frees.
type quickJS struct {
	*wasm.Module
	script Script
	err    error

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

// An expression is code that leaves at most one i32.
type expression = wasm.Code

func join(parts ...expression) expression { return slices.Concat(parts...) }
func number(n int) expression             { return expression{}.I32(int32(n)) }
func local(index uint32) expression       { return expression{}.Op(wasm.LocalGet, index) }

// call calls an export of the engine.
func (q *quickJS) call(name string, arguments ...expression) expression {
	index, ok := q.Exported(name, wasm.KindFunc)
	if !ok {
		q.err = fmt.Errorf("this is not the QuickJS of quickjs-wasi: it exports no %s", name)
	}
	return join(arguments...).Op(wasm.Call, index)
}

func (q *quickJS) free(value expression) expression { return q.call("qjs_free_value", value) }
func (q *quickJS) base() expression                 { return expression{}.Op(wasm.GlobalGet, q.scratch) }
func (q *quickJS) address(at int) expression        { return join(q.base(), number(at)).Op(wasm.I32Add) }
func (q *quickJS) load(at uint32) expression        { return q.base().Op(wasm.I32Load, 2, at) }
func (q *quickJS) refuel() expression               { return number(0).Op(wasm.GlobalSet, q.polls) }

func (q *quickJS) store(at uint32, value expression) expression {
	return join(q.base(), value).Op(wasm.I32Store, 2, at)
}

// apply calls a JavaScript function on the first arguments of the scratch block.
func (q *quickJS) apply(function expression, arguments int) expression {
	return q.call("qjs_call", function, q.load(atUndefined), number(arguments), q.address(atArguments))
}

func trapIf(condition expression) expression {
	return condition.Op(wasm.If, wasm.Void).Op(wasm.Unreachable).Op(wasm.End)
}

// defineHostFunctions replaces every import by a function of the same index.
func (q *quickJS) defineHostFunctions() {
	var defined []wasm.Func
	for _, i := range q.Imports {
		var body expression
		switch {
		case i.Name == "host_interrupt":
			polls := expression{}.Op(wasm.GlobalGet, q.polls)
			body = join(join(polls, number(1)).Op(wasm.I32Add).Op(wasm.GlobalSet, q.polls), number(q.script.Polls), polls).Op(wasm.I32LtU)
		case i.Name == "host_call": // The one host function is the one that refuels.
			body = join(q.refuel(), q.call("qjs_get_undefined"))
		case i.Module == "env":
			body = expression{}.Op(wasm.Unreachable)
		default:
			body = stub(i.Name, q.AddGlobal(wasm.I64, wasm.Code{}.I64(0)))
		}
		defined = append(defined, wasm.Func{Type: i.Type, Body: body.Op(wasm.End)})
	}
	q.Imports, q.Funcs = nil, append(defined, q.Funcs...)
}

// addRealloc serves only new allocations, which is all that lowering a string asks for.
func (q *quickJS) addRealloc() uint32 {
	const size = 3
	return q.AddFunc(wasm.Signature("iiii:i"), q.call("malloc", join(local(size), number(1)).Op(wasm.I32Add)))
}

func (q *quickJS) addStart() uint32 {
	const source, value = 0, 1
	check := func(e expression) expression { return trapIf(q.call("qjs_is_exception", e.Op(wasm.LocalTee, value))) }
	return q.AddFunc(wasm.Signature("i:"), join(
		q.call("_initialize"),
		trapIf(q.call("qjs_init2", number(int(intrinsics)))),
		q.call("calloc", number(1), number(scratchBytes)).Op(wasm.GlobalSet, q.scratch),
		q.store(atUndefined, q.call("qjs_get_undefined")),
		q.call("qjs_set_max_stack_size", number(jsStackBytes)),
		q.call("qjs_set_memory_limit", number(cmp.Or(q.script.StartBytes, q.heap()))),
		q.call("qjs_set_interrupt_handler", number(1)),

		check(q.call("qjs_eval", local(source), number(len(q.script.Source)), q.address(atNoName), number(0))),
		q.call("memset", local(source), number(0), number(len(q.script.Source))).Op(wasm.Drop),
		q.call("free", local(source)),
		q.store(atArguments, q.call("qjs_new_host_function", q.address(atNoName), number(0), number(0))),
		check(q.apply(local(value), 1)),
		q.call("qjs_get_prop_uint32", local(value), number(0)).Op(wasm.GlobalSet, q.invoke),
		q.call("qjs_get_prop_uint32", local(value), number(1)).Op(wasm.GlobalSet, q.explain),
		q.call("qjs_set_memory_limit", number(q.heap())),
		q.call("qjs_run_gc"),
		q.call("qjs_set_gc_threshold", number(gcBytes)),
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
		q.store(atArguments, q.call("qjs_new_string", local(name), local(nameLength))),
		q.store(atArguments+4, q.call("qjs_new_string", local(input), local(inputLength))),
		q.call("free", local(name)), q.call("free", local(input)),
		q.apply(script(q.invoke), 2).Op(wasm.LocalSet, value),
		q.free(q.load(atArguments)), q.free(q.load(atArguments+4)),

		q.call("qjs_is_exception", local(value)).Op(wasm.LocalTee, failed).Op(wasm.If, wasm.Void),
		q.refuel(), q.free(local(value)),
		q.call("qjs_set_memory_limit", number(q.heap()+explainBytes)),
		q.store(atArguments, q.call("qjs_get_exception")),
		trapIf(q.call("qjs_is_exception", q.apply(script(q.explain), 1).Op(wasm.LocalTee, value))),
		q.free(q.load(atArguments)),
		q.call("qjs_set_memory_limit", number(q.heap())).Op(wasm.End),

		q.store(atText, q.call("qjs_get_string_len", local(value), q.address(atLength))),
		trapIf(q.load(atText).Op(wasm.I32Eqz)),
		q.free(local(value)),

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
	return q.AddFunc(wasm.Signature("i:"), q.call("qjs_free_cstring", q.load(atText)))
}
