// Package fmod finds the remainder of two floats in a time that hardly depends on them.
package fmod

import (
	"math"
	"math/bits"
)

// fractionBits is the width of a float64's fraction, as a whole number.
const fractionBits = 53

// Mod is [math.Mod], which takes a turn of its loop for each bit between the
// exponents. This takes at most seven divisions.
func Mod(x, y float64) float64 {
	if !(math.Abs(x) > math.Abs(y)) || y == 0 || math.IsInf(x, 0) {
		return math.Mod(x, y)
	}
	xFraction, xExponent := math.Frexp(math.Abs(x))
	yFraction, yExponent := math.Frexp(math.Abs(y))
	dividend, divisor := uint64(xFraction*(1<<fractionBits)), uint64(yFraction*(1<<fractionBits))
	rest := multiply(dividend, powerOfTwo(xExponent-yExponent, divisor), divisor)
	return math.Copysign(math.Ldexp(float64(rest), yExponent-fractionBits), x)
}

// powerOfTwo returns 2ⁿ modulo a divisor of 53 bits.
func powerOfTwo(n int, divisor uint64) uint64 {
	if n < fractionBits-1 {
		return 1 << n
	}
	root := powerOfTwo(n/2, divisor)
	return multiply(root, root<<(n%2), divisor)
}

// multiply returns a×b modulo a divisor of 53 bits. a and b have at most 54.
func multiply(a, b, divisor uint64) uint64 {
	high, low := bits.Mul64(a, b)
	_, rest := bits.Div64(high, low, divisor)
	return rest
}
