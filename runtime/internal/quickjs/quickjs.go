// Package quickjs adds glue, written in WebAssembly, to quickjs.wasm of the npm
// package quickjs-wasi. Games and bots each add their own.
//
// To the glue a JavaScript value is a pointer, which its owner frees.
package quickjs

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Engine is the engine's module while glue is added to it.
type Engine struct {
	*wasm.Module
	// Err names an export that the glue calls, and the module lacks.
	Err error
}

// An Expression is code that leaves at most one number.
type Expression = wasm.Code

func Join(parts ...Expression) Expression { return slices.Concat(parts...) }
func Number(n int) Expression             { return Expression{}.I32(int32(n)) }
func Local(index uint32) Expression       { return Expression{}.Op(wasm.LocalGet, index) }

func TrapIf(condition Expression) Expression {
	return condition.Op(wasm.If, wasm.Void).Op(wasm.Unreachable).Op(wasm.End)
}

// Call calls an export of the engine.
func (e *Engine) Call(name string, arguments ...Expression) Expression {
	index, ok := e.Exported(name, wasm.KindFunc)
	if !ok {
		e.Err = fmt.Errorf("this is not the QuickJS of quickjs-wasi: it exports no %s", name)
	}
	return Join(arguments...).Op(wasm.Call, index)
}

func (e *Engine) Free(value Expression) Expression { return e.Call("qjs_free_value", value) }

// ReplaceImports gives the engine other imports, and turns each that it had into a
// function with the given body. The bodies may call the new imports by their places.
func (e *Engine) ReplaceImports(imports []wasm.Import, body func(wasm.Import) Expression) {
	old := e.Imports
	e.Renumber(func(function uint32) uint32 { return function + uint32(len(imports)) })
	var defined []wasm.Func
	for _, i := range old {
		defined = append(defined, wasm.Func{Type: i.Type, Body: body(i).Op(wasm.End)})
	}
	e.Imports, e.Funcs = imports, append(defined, e.Funcs...)
}

// Inline replaces calls to short functions by their bodies. QuickJS is built for
// size, so it makes a call even to find a string's bytes, and a metered call is dear.
func (e *Engine) Inline() {
	inline(e.Module)
	inline(e.Module) // Short functions call shorter ones.
}
