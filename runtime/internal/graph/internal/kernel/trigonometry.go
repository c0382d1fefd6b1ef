package kernel

import (
	"math"
	"math/bits"
)

// These keep to the rules of float64.go.

// Below tiny, x² is lost beside 1. Returning early also avoids subnormal
// products, which are slow.
const tiny = 0x1p-28

// twoOverPi is 2/π in binary. The point follows the first word.
var twoOverPi = [...]uint64{
	0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
	0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
	0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// quarterTurns writes a finite x, which is not negative, as n·π/2 + r with |r| up to π/4.
// Only the last two bits of n are right.
func quarterTurns(x float64) (n uint64, r float64) {
	if x <= math.Pi/4 {
		return 0, x
	}
	raw := math.Float64bits(x)
	mantissa, exponent := raw&(1<<52-1)|1<<52, int(raw>>52)-1075
	// Earlier bits of 2/π add only whole turns, and those after these 192 add too little to matter.
	words, shift := twoOverPi[(exponent+62)/64:], uint(exponent+62)%64
	word := func(i int) uint64 { return words[i]<<shift | words[i+1]>>(64-shift) }
	high, middle := bits.Mul64(mantissa, word(1))
	below, _ := bits.Mul64(mantissa, word(2))
	middle, carry := bits.Add64(middle, below, 0)
	high += mantissa*word(0) + carry
	// Two bits count quarters. The rest, read with a sign, is the way from the nearest.
	fraction := math.FMA(float64(middle<<2>>1), 0x1p-63, float64(int64(high<<2|middle>>62)))
	return (high + 1<<61) >> 62, float64(fraction * (math.Pi / 2 * 0x1p-64))
}

// polynomial takes the coefficient of the highest power first.
func polynomial(x float64, coefficients ...float64) (sum float64) {
	for _, c := range coefficients {
		sum = math.FMA(sum, x, c)
	}
	return sum
}

// sine returns the sine of n·π/2 + r, by Taylor's series.
func sine(n uint64, r float64) float64 {
	var y float64
	switch {
	case math.Abs(r) < tiny:
		y = [2]float64{r, 1}[n&1]
	case n&1 == 0:
		y = math.FMA(r*r*r, polynomial(r*r, 1./355687428096000, -1./1307674368000, 1./6227020800, -1./39916800,
			1./362880, -1./5040, 1./120, -1./6), r)
	default:
		y = polynomial(r*r, 1./20922789888000, -1./87178291200, 1./479001600, -1./3628800, 1./40320, -1./720, 1./24, -1./2, 1)
	}
	if n&2 != 0 {
		return -y
	}
	return y
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// odd takes y, a function's value at |x|, and returns its value at x.
func odd(x, y float64) float64 {
	return math.Float64frombits(math.Float64bits(y) ^ math.Float64bits(x)&(1<<63))
}

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !finite(x) {
		return math.NaN()
	}
	return odd(x, sine(quarterTurns(math.Abs(x))))
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !finite(x) {
		return math.NaN()
	}
	n, r := quarterTurns(math.Abs(x))
	return sine(n+1, r)
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !finite(x) {
		return math.NaN()
	}
	n, r := quarterTurns(math.Abs(x))
	return odd(x, sine(n, r)/sine(n+1, r))
}

// eighths has the arctangents of 0, 1/8 and so on to 1.
var eighths = [...]float64{
	0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061,
	0.5585993153435624, 0.6435011087932844, 0.7188299996216245, math.Pi / 4,
}

// Atan returns the arctangent of x.
func Atan(x float64) float64 {
	a := math.Abs(x)
	switch {
	case x != x || a < tiny:
		return x
	case a > 1:
		return odd(x, math.Pi/2-Atan(1/min(a, 0x1p60)))
	}
	// t is the tangent of the angle that is left after the eighth below.
	i := int(a * 8)
	below := float64(float64(i) / 8)
	t := (a - below) / math.FMA(a, below, 1)
	series := polynomial(t*t, 1./17, -1./15, 1./13, -1./11, 1./9, -1./7, 1./5, -1./3)
	return odd(x, eighths[i]+math.FMA(t*t*t, series, t))
}

// Asin returns the arcsine of x.
func Asin(x float64) float64 {
	if math.Abs(x) < tiny {
		return x
	}
	return Atan(x / math.Sqrt(math.FMA(-x, x, 1)))
}

// Acos returns the arccosine of x.
func Acos(x float64) float64 { return 2 * Atan(math.Sqrt((1-x)/(1+x))) }

// halfExp returns half of e to the power x, even where the whole would overflow.
func halfExp(x float64) float64 {
	root := Exp64(float64(x / 2))
	return root / 2 * root
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	a := math.Abs(x)
	switch {
	case a < tiny:
		return x
	case a > 700:
		return odd(x, halfExp(a))
	}
	t := Expm1(a)
	return odd(x, (t+t/(t+1))/2)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	a := math.Abs(x)
	switch {
	case a < tiny:
		return 1
	case a > 700:
		return halfExp(a)
	}
	e := Exp64(a)
	return (e + 1/e) / 2
}

// log1p returns ln(1 + x), accurately near zero.
func log1p(x float64) float64 {
	u := 1 + x
	if u == 1 || u > math.MaxFloat64 {
		return x
	}
	return Log64(u) * x / (u - 1) // makes up for rounding u
}

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x float64) float64 {
	a := math.Abs(x)
	switch {
	case a < tiny:
		return x
	case a > 1/tiny:
		return odd(x, Log64(a)+math.Ln2)
	}
	return odd(x, log1p(a+a*a/(1+math.Sqrt(math.FMA(a, a, 1)))))
}

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh(x float64) float64 {
	switch {
	case x < 1:
		return math.NaN()
	case x > 1/tiny:
		return Log64(x) + math.Ln2
	}
	return log1p(x - 1 + math.Sqrt(math.FMA(x, x, -1)))
}

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh(x float64) float64 {
	a := math.Abs(x)
	switch {
	case a < tiny:
		return x
	case a > 1:
		return math.NaN()
	}
	return odd(x, log1p(2*a/(1-a))/2)
}
