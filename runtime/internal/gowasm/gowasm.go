// Package gowasm makes the modules that Go's compiler writes run faster.
//
// Go suspends a goroutine by returning from every function on its stack, and
// resumes it by calling each again with the place to go on from, its pc, as the
// only parameter. So a function is a list of segments under one br_table on the
// pc, and the compiler takes every jump through that table too:
//
//	block $unwind
//	  loop $jump
//	    block ... block  local.get $pc  br_table  end
//	    segment 0  end
//	    segment 1  end
//	    ...
//
// Engines cannot see loops or keep values in registers through that.
package gowasm

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Go's conventions.
const (
	firstFunction = 0x1000 // where functions start in the table
	pcLocal       = 0
	spLocal       = 1
)

var (
	goFunction  = wasm.Signature("i:i") // takes a pc, and returns 1 to unwind
	goRegisters = wasm.Signature("iIIIIIIi").Params
)

// IsGo reports whether m has the registers and the table that Go's linker writes.
func IsGo(m *wasm.Module) bool {
	return len(m.Globals) >= len(goRegisters) &&
		slices.EqualFunc(m.Globals[:len(goRegisters)], goRegisters, func(g wasm.Global, t wasm.ValueType) bool { return g.Type == t }) &&
		len(m.Tables) == 1 && len(m.Elements) == 1 && m.Elements[0].Offset == firstFunction &&
		!m.ChangesTables() && !m.Uses(wasm.TableGet, wasm.TableSize, wasm.ElemDrop) && !m.HasExceptions()
}

// RewriteJumps gives each function real loops and branches, and consults the
// pc only to resume. It also shortens Go's longhand. A function of any other shape is left as it is.
func RewriteJumps(m *wasm.Module) {
	final := neverReturning(m)
	for i, f := range m.Funcs {
		if !m.Types[f.Type].Equal(goFunction) {
			continue
		}
		if parsed, ok := split(f.Body.Decoded(), final); ok {
			m.Funcs[i].Body = simplify(parsed.emit())
		}
	}
}

// neverReturning finds the functions after whose calls nothing runs, which are
// chiefly those that panic. They have no return, except by a tail call of
// another such. One that makes an indirect call is not counted: mcall is of
// that form, and its caller is resumed.
func neverReturning(m *wasm.Module) map[uint32]bool {
	tailCalls := map[uint32][]uint32{}
	for i, f := range m.Funcs {
		code := f.Body.Decoded()
		// Only a function that unwinds can end in a constant and not have returned.
		if !m.Types[f.Type].Equal(goFunction) || !hasSuffix(code, wasm.Unreachable, wasm.End) &&
			!hasSuffix(code, wasm.Unreachable, wasm.End, wasm.I32Const, wasm.End) {
			continue
		}
		var callees []uint32
		returns := false
		for at, in := range code {
			if in.Op == wasm.Return && hasSuffix(code[:at], wasm.Call, wasm.GlobalGet, wasm.LocalSet) {
				callees = append(callees, code[at-3].Index)
			} else if in.Op == wasm.Return || in.Op == wasm.CallIndirect {
				returns = true
			}
		}
		if !returns {
			tailCalls[uint32(len(m.Imports)+i)] = callees
		}
	}

	final := map[uint32]bool{}
	for found := -1; found < len(final); {
		found = len(final)
		for function, callees := range tailCalls {
			if !slices.ContainsFunc(callees, func(callee uint32) bool { return !final[callee] }) {
				final[function] = true
			}
		}
	}
	return final
}

func hasPrefix(code []wasm.Instruction, ops ...wasm.Opcode) bool {
	return len(code) >= len(ops) &&
		slices.EqualFunc(code[:len(ops)], ops, func(in wasm.Instruction, op wasm.Opcode) bool { return in.Op == op })
}

func hasSuffix(code []wasm.Instruction, ops ...wasm.Opcode) bool {
	return len(code) >= len(ops) && hasPrefix(code[len(code)-len(ops):], ops...)
}
