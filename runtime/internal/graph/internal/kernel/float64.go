package kernel

import "math"

// The math package's Exp, Log, Pow and Erf differ between processors, so these
// stand in. A product that meets a sum is either inside math.FMA or rounded by
// a conversion, which stops the compiler from fusing it on some machines only.

const (
	ln2High = 6.93147180369123816490e-01 // its multiples by an exponent are exact
	ln2Low  = math.Ln2 - ln2High
)

// Exp64 returns e to the power x.
func Exp64(x float64) float64 {
	switch {
	case x != x || x > 710:
		return x + math.Inf(1)
	case x < -746:
		return 0
	}
	n := math.RoundToEven(x * math.Log2E)
	r := math.FMA(-n, ln2Low, math.FMA(-n, ln2High, x))
	return math.Ldexp(1+expm1Near(r), int(n))
}

// Expm1 returns Exp64(x) - 1, accurately near zero.
func Expm1(x float64) float64 {
	if math.Abs(x) < math.Ln2/2 {
		return expm1Near(x)
	}
	return Exp64(x) - 1
}

// expm1Near sums Taylor's series, for |x| up to half of ln 2.
func expm1Near(x float64) float64 {
	sum := 0.0
	for _, c := range [...]float64{
		1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
		1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1,
	} {
		sum = math.FMA(sum, x, c)
	}
	return float64(sum * x)
}

// Log64 returns the natural logarithm of x.
func Log64(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case x != x || x > math.MaxFloat64:
		return x
	}
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = m+m, e-1
	}
	// ln m is 2 atanh s.
	s := (m - 1) / (m + 1)
	sum := 0.0
	for _, c := range [...]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2} {
		sum = math.FMA(sum, s*s, c)
	}
	return math.FMA(float64(e), ln2High, math.FMA(sum, s, float64(e)*ln2Low))
}

// Softplus returns ln(1 + e^x).
func Softplus(x float64) float64 {
	return max(x, 0) + log1p(Exp64(-math.Abs(x)))
}

// Tanh64 returns the hyperbolic tangent of x.
func Tanh64(x float64) float64 {
	t := Expm1(-2 * math.Abs(x))
	return math.Copysign(-t/(t+2), x)
}

// Erf64 returns the error function of x.
func Erf64(x float64) float64 {
	if math.Abs(x) > 6 {
		return math.Copysign(1, x)
	}
	// erf x is e^(-x²) times a series whose terms all have one sign.
	squared := float64(x * x)
	sum, term := x, x
	for k := 3.0; math.Abs(term) > 0x1p-56*math.Abs(sum); k += 2 {
		term = float64(term * (2 * squared / k))
		sum += term
	}
	return max(-1, min(1, 2/math.SqrtPi*Exp64(-squared)*sum))
}

// Pow returns x to the power y. Small whole powers are exact where they can be.
func Pow(x, y float64) float64 {
	whole := y == math.Trunc(y)
	switch {
	case x == 0 || x == 1 || x != x || y != y || math.IsInf(x, 0) || math.IsInf(y, 0):
		return math.Pow(x, y) // special cases, with no arithmetic
	case y == 0.5:
		return math.Sqrt(x)
	case whole && math.Abs(y) <= 64:
		result := 1.0
		if y < 0 {
			x = 1 / x
		}
		for n := int(math.Abs(y)); n > 0; n >>= 1 {
			if n&1 == 1 {
				result *= x
			}
			x *= x
		}
		return result
	case x < 0 && !whole:
		return math.NaN()
	case x < 0 && y/2 != math.Trunc(y/2):
		return -Exp64(float64(y * Log64(-x)))
	}
	return Exp64(float64(y * Log64(math.Abs(x))))
}
