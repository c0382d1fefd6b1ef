// Package unwind rewrites a module that has exceptions as plain WebAssembly 2.0.
//
// A throw stores its tag and values in globals, and branches to the nearest handler
// or returns. After each call that may throw, the caller looks at the tag and does
// the same. So an engine needs no exceptions, and the meter sees ordinary branches.
//
// Both encodings are taken: try_table, and the older try with catch, rethrow and delegate.
package unwind

import (
	"errors"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// lowering holds what the functions of a module share.
type lowering struct {
	*wasm.Module
	*flight
	throwers   throwers
	nullTests  map[site]bool
	blockTypes map[string]int64
}

// Lower rewrites m in place, and leaves it untouched if it has no exceptions. m must
// come from [wasm.Decode]. If throws is set, an exported function that returns with the
// i32 global thrown other than zero has let an exception out, and its results mean nothing.
//
// Each instruction becomes at most a fixed number of others.
func Lower(m *wasm.Module) (thrown uint32, throws bool, err error) {
	if !m.HasExceptions() {
		return 0, false, nil
	}
	nullTests, err := check(m)
	if err != nil {
		return 0, false, err
	}
	before := distinctTypes(m)
	if retype(m); distinctTypes(m) != before { // call_indirect could no longer tell them apart
		return 0, false, errors.New("two function types differ only in that one has exnref where the other has v128, which is not supported")
	}
	x := lowering{Module: m, throwers: findThrowers(m), nullTests: nullTests, blockTypes: map[string]int64{}}
	own := len(m.Funcs)
	x.flight = addFlight(m)
	for i := range own {
		x.rewrite(i)
	}
	m.Tags = nil
	m.Exports = slices.DeleteFunc(m.Exports, func(e wasm.Export) bool { return e.Kind == wasm.KindTag })
	return x.tag, true, nil
}

func distinctTypes(m *wasm.Module) int {
	keys := map[string]bool{}
	for _, t := range m.Types {
		keys[t.Key()] = true
	}
	return len(keys)
}

// retype gives everything that is declared as an exnref the type that stands for one.
func retype(m *wasm.Module) {
	for i, g := range m.Globals {
		if g.Type == wasm.ExnRef {
			m.Globals[i].Init = zero(nil, held)
		}
	}
	m.EachValueType(func(t *wasm.ValueType) {
		if *t == wasm.ExnRef {
			*t = held
		}
	})
}

// blockType returns the operand of a block of type t.
func (x *lowering) blockType(t wasm.FuncType) int64 {
	switch {
	case len(t.Params) == 0 && len(t.Results) == 0:
		return wasm.ShortType(wasm.Void)
	case len(t.Params) == 0 && len(t.Results) == 1:
		return wasm.ShortType(t.Results[0])
	}
	key := t.Key()
	if _, ok := x.blockTypes[key]; !ok {
		x.blockTypes[key] = int64(len(x.Types))
		x.Types = append(x.Types, t)
	}
	return x.blockTypes[key]
}

// zero appends the default value of a type.
func zero(c wasm.Code, t wasm.ValueType) wasm.Code {
	switch {
	case t.IsReference():
		return c.Op(wasm.RefNull, uint32(t))
	case t == wasm.V128:
		return append(c.Op(wasm.V128Const), make([]byte, 16)...)
	default:
		return c.Const(t, 0)
	}
}
