package fmod

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestModHasTheBitsOfTheStandardOne(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, -1, 3, 0.1, 0x1p51, 0x1p52, 0x1p53 - 1,
		math.MaxFloat64, math.SmallestNonzeroFloat64, 1.3e-315, math.Inf(1), math.Inf(-1), math.NaN()}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		values = append(values, math.Float64frombits(random.Uint64()), math.Ldexp(random.NormFloat64(), random.IntN(120)))
	}
	for _, x := range values {
		for _, y := range values {
			if got, want := Mod(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("Mod(%v, %v) is %v, want %v", x, y, got, want)
			}
		}
	}
}
