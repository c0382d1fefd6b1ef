package tensor

import (
	"math"

	"github.com/x448/float16"
)

// F16ToF32 widens an IEEE half-precision number, exactly.
func F16ToF32(bits uint16) float32 { return float16.Frombits(bits).Float32() }

// F32ToF16 rounds to the nearest half-precision number, ties to even. Every
// NaN gives the same bits.
func F32ToF16(x float32) uint16 {
	if x != x {
		return 0x7e00
	}
	return float16.Fromfloat32(x).Bits()
}

// BF16ToF32 widens a bfloat16, exactly.
func BF16ToF32(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }

// F32ToBF16 rounds to the nearest bfloat16, ties to even. Every NaN gives the
// same bits.
func F32ToBF16(x float32) uint16 {
	if x != x {
		return 0x7fc0
	}
	bits := math.Float32bits(x)
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}
