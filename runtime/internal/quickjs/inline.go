package quickjs

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// inlineBytes is the longest body that is copied into its callers.
const inlineBytes = 80

func inline(m *wasm.Module) {
	callees := slices.Clone(m.Funcs)
	for i := range m.Funcs {
		caller := &m.Funcs[i]
		spare := spareLocals{of: caller, first: uint32(len(m.Types[caller.Type].Params)), byType: map[wasm.ValueType][]uint32{}}
		caller.Body = caller.Body.Replace(func(out wasm.Code, in *wasm.Instruction) wasm.Code {
			own := int(in.Index) - len(m.Imports)
			if own < 0 || len(callees[own].Body) > inlineBytes || len(m.TypeOf(in.Index).Results) > 1 {
				return append(out, in.Bytes...)
			}
			return paste(out, callees[own], m.TypeOf(in.Index), &spare)
		}, wasm.Call)
	}
}

// spareLocals are those added to a caller. Its copies never overlap, so they share them.
type spareLocals struct {
	of     *wasm.Func
	first  uint32
	byType map[wasm.ValueType][]uint32
}

func (s *spareLocals) take(types []wasm.ValueType) (locals []uint32) {
	used := map[wasm.ValueType]int{}
	for _, t := range types {
		if used[t] == len(s.byType[t]) {
			s.byType[t] = append(s.byType[t], s.first+uint32(len(s.of.Locals)))
			s.of.Locals = append(slices.Clip(s.of.Locals), t)
		}
		locals = append(locals, s.byType[t][used[t]])
		used[t]++
	}
	return locals
}

// paste appends what a call to callee does, as a block that the body's own end closes.
func paste(out wasm.Code, callee wasm.Func, t wasm.FuncType, spare *spareLocals) wasm.Code {
	locals := spare.take(slices.Concat(t.Params, callee.Locals))
	for _, param := range slices.Backward(locals[:len(t.Params)]) {
		out = out.Op(wasm.LocalSet, param)
	}
	for i, own := range callee.Locals {
		out = out.Const(own, 0).Op(wasm.LocalSet, locals[len(t.Params)+i])
	}
	result := uint32(wasm.Void)
	if len(t.Results) == 1 {
		result = uint32(t.Results[0])
	}
	out = out.Op(wasm.Block, result)
	depth := uint32(0)
	for in := range callee.Body.All() {
		switch {
		case in.Op.In(wasm.LocalGet, wasm.LocalTee):
			out = out.Op(in.Op, locals[in.Index])
			continue
		case in.Op == wasm.Return:
			out = out.Op(wasm.Br, depth)
			continue
		case in.Op.Opens():
			depth++
		case in.Op == wasm.End:
			depth--
		}
		out = append(out, in.Bytes...)
	}
	return out
}
