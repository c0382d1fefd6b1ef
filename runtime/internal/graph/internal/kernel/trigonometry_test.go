package kernel

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func TestTrigonometryIsAccurateAndTheSameOnEveryMachine(t *testing.T) {
	xs := []float64{0, 1, 5e-324, math.Pi / 4, 0.125, 701, 711, math.MaxFloat64, math.Inf(1), math.NaN()}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		xs = append(xs, random.Float64(), math.Ldexp(random.Float64(), random.IntN(80)-40), math.Ldexp(random.Float64(), random.IntN(1024)))
	}
	digest := sha256.New()
	for i, pair := range [][2]func(float64) float64{
		{Sin, math.Sin}, {Cos, math.Cos}, {Tan, math.Tan}, {Asin, math.Asin}, {Acos, math.Acos}, {Atan, math.Atan},
		{Sinh, math.Sinh}, {Cosh, math.Cosh}, {Asinh, math.Asinh}, {Acosh, math.Acosh}, {Atanh, math.Atanh},
	} {
		for _, size := range xs {
			for _, x := range []float64{size, -size} {
				got, want := pair[0](x), pair[1](x)
				fmt.Fprintln(digest, got)
				// The tolerance is for the math package, which loses digits near a zero or a pole.
				near := math.Abs(got-want) <= 1e-11*math.Abs(want) && finite(want)
				if !near && fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("function %d of %v is %v, want %v", i, x, got, want)
				}
			}
		}
	}
	if got, want := fmt.Sprintf("%x", digest.Sum(nil)), "e37baf3680c54204c3ac50f94af206b05e6b1d71bcf8c8fd3010aa906063c81e"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// No float64 is nearer to a multiple of π/2 than this one.
func TestCosineKeepsItsDigitsNearAZero(t *testing.T) {
	if got, want := Cos(6381956970095103*0x1p797), -4.687165924254628e-19; math.Abs(got/want-1) > 1e-15 {
		t.Errorf("got %v, want %v", got, want)
	}
}
