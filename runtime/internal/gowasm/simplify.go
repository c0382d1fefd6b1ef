package gowasm

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// simplify shortens the runs of instructions that come of Go holding every value
// in 64 bits, which wazero would compile as they stand.
func simplify(body wasm.Code) wasm.Code {
	var code []wasm.Instruction
	for in := range body.All() {
		code = append(code, *in)
		for shorter := true; shorter; {
			code, shorter = shorten(code)
		}
	}
	out := make(wasm.Code, 0, len(body))
	for _, in := range code {
		out = append(out, in.Bytes...)
	}
	return out
}

// shorten applies one rule to the end of code, if any fits.
func shorten(code []wasm.Instruction) (_ []wasm.Instruction, applied bool) {
	n := len(code)
	if n < 2 {
		return code, false
	}
	last, before := code[n-1], code[:n-1]
	ending := func(dropped int, with wasm.Code) ([]wasm.Instruction, bool) {
		return append(code[:n-dropped], with.Decoded()...), true
	}
	var c wasm.Code
	switch {
	case hasSuffix(code, wasm.I64ExtendU, wasm.I32Wrap):
		return ending(2, nil)
	case hasSuffix(code, wasm.I64Const, wasm.I32Wrap):
		return ending(2, c.I32(int32(code[n-2].Value)))
	case hasSuffix(code, wasm.I64ExtendU, wasm.I64Const, wasm.I64Add, wasm.I32Wrap):
		return ending(4, c.I32(int32(code[n-3].Value)).Op(wasm.I32Add))
	case hasSuffix(code, wasm.I64ExtendU, wasm.I64Eqz):
		return ending(2, c.Op(wasm.I32Eqz))
	case last.Op == wasm.I32Eqz && opposite(code[n-2].Op) != 0:
		return ending(2, c.Op(opposite(code[n-2].Op)))
	case hasSuffix(code, wasm.I64Eqz, wasm.I32Eqz):
		return ending(2, c.I64(0).Op(wasm.I64Ne))
	case hasSuffix(before, wasm.I32Eqz, wasm.I32Eqz) && (last.Op == wasm.BrIf || last.Op == wasm.If || last.Op == wasm.Select):
		return ending(3, last.Bytes)
	case hasSuffix(before, wasm.I64Const, wasm.I64And) && code[n-3].Value == 63 && last.Op.In(wasm.I64Shl, wasm.I64ShrU):
		return ending(3, last.Bytes)
	case last.Op.In(wasm.I32Load, wasm.I64Store32):
		return foldFrameOffset(code)
	}
	return code, false
}

// opposite returns the comparison of integers that is true when op is false, or 0.
func opposite(op wasm.Opcode) wasm.Opcode {
	// Both widths have eq, ne, and then lt, gt, le and ge, each signed and unsigned.
	order := [...]wasm.Opcode{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	for _, eq := range []wasm.Opcode{wasm.I32Eq, wasm.I64Eq} {
		if op.In(eq, eq+9) {
			return eq + order[op-eq]
		}
	}
	return 0
}

// foldFrameOffset turns an access to sp + n into one to sp with an offset, so that
// the engine checks a frame's bounds once. No frame is where the sum would wrap.
func foldFrameOffset(code []wasm.Instruction) (_ []wasm.Instruction, applied bool) {
	last := len(code) - 1
	access, end := code[last], last
	if access.Op >= wasm.I32Store {
		end = startOfValue(code[:last])
	}
	if !hasSuffix(code[:end], wasm.LocalGet, wasm.I32Const, wasm.I32Add) || code[end-3].Index != spLocal || code[end-2].Value < 0 {
		return code, false
	}
	const alignment = 0 // It is only a hint.
	code[last] = wasm.Code{}.Op(access.Op, alignment, access.Index+uint32(code[end-2].Value)).Decoded()[0]
	return slices.Delete(code, end-2, end), true
}

// startOfValue finds where the arithmetic that leaves code's last value begins, or returns 0.
func startOfValue(code []wasm.Instruction) int {
	needed := 1
	for at, in := range slices.Backward(code) {
		switch op := in.Op; {
		case op == wasm.LocalGet, op == wasm.GlobalGet, op.In(wasm.I32Const, wasm.F64Const):
			needed--
		case op.In(wasm.I32Eq, wasm.I32Eq+9), op.In(wasm.I64Eq, wasm.I64Eq+9), op == wasm.I32Add, op.In(wasm.I64Add, wasm.I64ShrU):
			needed++
		case op.In(wasm.I32Load, wasm.I32Store-1), op == wasm.I32Wrap, op == wasm.I64ExtendU, op == wasm.I32Eqz, op == wasm.I64Eqz:
		default:
			return 0
		}
		if needed == 0 {
			return at
		}
	}
	return 0
}
