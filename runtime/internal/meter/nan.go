package meter

import (
	"encoding/binary"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// shape is a kind of floating-point result.
type shape struct {
	value wasm.ValueType
	equal wasm.Opcode
	nan   uint64 // the canonical NaN, in as many lanes as fit
}

var (
	f32   = &shape{wasm.F32, wasm.F32Eq, 0x7fc00000}
	f64   = &shape{wasm.F64, wasm.F64Eq, 0x7ff8000000000000}
	f32x4 = &shape{wasm.V128, wasm.F32x4Eq, 0x7fc000007fc00000}
	f64x2 = &shape{wasm.V128, wasm.F64x2Eq, 0x7ff8000000000000}
)

// makesNaN returns the shape of op's result if the processor chooses the bits
// of a NaN in it: rounding, roots, arithmetic, min, max and changes of width.
func makesNaN(op wasm.Opcode) *shape {
	switch {
	case op.In(0x8d, 0x97), op == 0xb6:
		return f32
	case op.In(0x9b, 0xa5), op == 0xbb:
		return f64
	case op == 0xfd5e, op.In(0xfd67, 0xfd6a), op.In(0xfde3, 0xfde9):
		return f32x4
	case op == 0xfd5f, op.In(0xfd74, 0xfd75), op == 0xfd7a, op == 0xfd94, op.In(0xfdef, 0xfdf5):
		return f64x2
	default:
		return nil
	}
}

// hidesNaN reports whether next consumes a result without showing a NaN's bits.
func (s *shape) hidesNaN(next wasm.Opcode) bool {
	const lastComparison = 0x66
	return makesNaN(next) == s || next.In(wasm.F32Eq, lastComparison)
}

// canonicalise appends code that replaces any NaN on top of the stack.
func (s *shape) canonicalise(c wasm.Code, scratch uint32) wasm.Code {
	c = c.Op(wasm.LocalTee, scratch)
	choose := wasm.Select
	if s.value == wasm.V128 {
		choose = wasm.V128Bitselect
		c = binary.LittleEndian.AppendUint64(c.Op(wasm.V128Const), s.nan)
		c = binary.LittleEndian.AppendUint64(c, s.nan)
	} else {
		c = c.Const(s.value, s.nan)
	}
	return c.Op(wasm.LocalGet, scratch).Op(wasm.LocalGet, scratch).Op(s.equal).Op(choose)
}
