package tensor

import (
	"math"
	"slices"
	"testing"
)

func TestCount(t *testing.T) {
	for _, c := range []struct {
		shape []int
		n     int
		ok    bool
	}{
		{nil, 1, true},
		{[]int{2, 3}, 6, true},
		{[]int{2, 0, 3}, 0, true},
		{[]int{-1}, 0, false},
		{[]int{1 << 32, 1 << 32}, 0, false},
		{[]int{0, 1 << 32, 1 << 32}, 0, false},
	} {
		if n, ok := Count(c.shape); n != c.n || ok != c.ok {
			t.Errorf("Count(%v) = %d, %v; want %d, %v", c.shape, n, ok, c.n, c.ok)
		}
	}
}

func TestResetClearsWhatItReuses(t *testing.T) {
	x := Of(I32, []int32{1, 2, 3, 4}, 2, 2)
	x.Reset(I16, 3)
	if got := View[int16](x); !slices.Equal(got, []int16{0, 0, 0}) || x.String() != "i16[3]" {
		t.Errorf("got %v %v", x, got)
	}
}

func TestHalvesRoundTrip(t *testing.T) {
	for i := range math.MaxUint16 + 1 {
		bits := uint16(i)
		if x := F16ToF32(bits); x == x && F32ToF16(x) != bits {
			t.Fatalf("f16 %#x came back as %#x", bits, F32ToF16(x))
		}
		if x := BF16ToF32(bits); x == x && F32ToBF16(x) != bits {
			t.Fatalf("bf16 %#x came back as %#x", bits, F32ToBF16(x))
		}
	}
}
