package main

import "math"

// definition is an elementwise function of float32s. Each step rounds.
type definition struct {
	name, doc string
	body      func(a, b *value) *value
}

var funcs = []definition{
	{"Add", "a + b", add},
	{"Sub", "a - b", sub},
	{"Mul", "a * b", mul},
	{"Div", "a / b", div},
	{"Max", "the greater of a and b, or NaN if either is", func(a, b *value) *value { return pick(ordered(a), higher(a, b), a) }},
	{"Min", "the lesser of a and b, or NaN if either is", func(a, b *value) *value { return pick(ordered(a), lower(a, b), a) }},
	{"PRelu", "a, times b if a is below zero", func(a, b *value) *value { return pick(less(a, num(0)), mul(a, b), a) }},
	{"Relu", "a, or 0 if a is below zero", func(a, _ *value) *value { return higher(num(0), a) }},
	{"LeakyRelu", "a, times P if a is below zero", func(a, _ *value) *value { return pick(less(a, num(0)), mul(a, p), a) }},
	{"Clip", "a, raised to P and then lowered to Q", func(a, _ *value) *value { return clamp(a, p, q) }},
	{"Affine", "(a - P) * Q + R", func(a, _ *value) *value { return add(mul(sub(a, p), q), r) }},
	{"HardSigmoid", "a * P + Q, kept between 0 and 1", func(a, _ *value) *value { return hardSigmoid(a, p, q) }},
	{"HardSwish", "a times its hard sigmoid", func(a, _ *value) *value { return mul(a, hardSigmoid(a, num(1./6), num(0.5))) }},
	{"Abs", "a without its sign", func(a, _ *value) *value { return abs(a) }},
	{"Neg", "-a", func(a, _ *value) *value { return neg(a) }},
	{"Reciprocal", "1 / a", func(a, _ *value) *value { return div(num(1), a) }},
	{"Sqrt", "the square root of a", func(a, _ *value) *value { return sqrt(a) }},
	{"Ratio", "a * P / Q", func(a, _ *value) *value { return div(mul(a, p), q) }},
	{"FromInt", "the int32 that has a's bits, times P", func(a, _ *value) *value { return mul(integer(a), p) }},
	{"Rescale", "the int32 that has a's bits, times b", func(a, b *value) *value { return mul(integer(a), b) }},
	{"Quantize", "a / P rounded to even, plus Q, kept between R and R + 255. NaN is R", func(a, _ *value) *value {
		rounder := num(3 << 22)
		return lower(higher(add(sub(add(div(a, p), rounder), rounder), q), r), add(r, num(255)))
	}},
	{"Exp", "e to the power a", func(a, _ *value) *value { return exp(a) }},
	{"Sigmoid", "1 / (1 + e^-a)", func(a, _ *value) *value { return sigmoid(a) }},
	{"Tanh", "the hyperbolic tangent of a", func(a, _ *value) *value { return tanh(a) }},
	{"Erf", "the error function of a", func(a, _ *value) *value { return erf(a) }},
	{"Gelu", "a times the normal distribution below a", func(a, _ *value) *value {
		return mul(mul(a, num(0.5)), add(erf(mul(a, num(1/math.Sqrt2))), num(1)))
	}},
	{"GeluTanh", "Gelu by its approximation with tanh", func(a, _ *value) *value {
		const scale = 2 * math.Sqrt2 / math.SqrtPi
		return mul(a, sigmoid(mul(a, polynomial(mul(a, a), scale, scale*0.044715))))
	}},
}

func abs(x *value) *value { return and(x, raw(1<<31-1)) }
func neg(x *value) *value { return xor(x, raw(1<<31)) }

// withSign gives x, which has no sign, that of like.
func withSign(x, like *value) *value { return xor(x, and(like, raw(1<<31))) }

// clamp lets NaN through.
func clamp(x, low, high *value) *value { return lower(high, higher(low, x)) }

// polynomial takes its coefficients from the constant up.
func polynomial(x *value, coefficients ...float32) *value {
	sum := num(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = add(mul(x, sum), num(coefficients[i]))
	}
	return sum
}

func hardSigmoid(x, slope, offset *value) *value {
	return clamp(add(mul(x, slope), offset), num(0), num(1))
}

// exp is 2^n e^r, with n whole and r small. It applies 2^n in two halves, so
// that overflow and underflow come out of the multiplications.
func exp(x *value) *value {
	// Adding this rounds to a whole number and leaves it, biased as an exponent is, in the low bits.
	rounder := num(3<<22 + 127)
	const ln2High = 0.693359375
	x = clamp(x, num(-104), num(89))
	n := sub(add(mul(x, num(math.Log2E)), rounder), rounder)
	r := sub(sub(x, mul(n, num(ln2High))), mul(n, num(math.Ln2-ln2High)))
	series := polynomial(r, 1, 1, 1./2, 1./6, 1./24, 1./120, 1./720, 1./5040)
	half := add(mul(n, num(0.5)), rounder)
	rest := add(sub(n, sub(half, rounder)), rounder)
	return mul(mul(series, toExponent(half)), toExponent(rest))
}

func sigmoid(x *value) *value { return div(num(1), add(exp(neg(x)), num(1))) }

func tanh(x *value) *value {
	size := abs(x)
	far := sub(num(1), div(num(2), add(exp(add(size, size)), num(1))))
	near := mul(size, polynomial(mul(x, x), 1, -1./3, 2./15, -17./315, 62./2835, -1382./155925))
	return withSign(pick(less(num(0.35), size), far, near), x)
}

// erf is a ratio of polynomials, fitted for least relative error (2e-8) up to
// 3.92, past which the function rounds to 1.
func erf(x *value) *value {
	size := abs(x)
	squared := mul(x, x)
	above := polynomial(squared, 1.12837915, 0.190406962, 0.0527487933, 0.00376563943, 0.000284883441, 2.05008621e-06)
	below := polynomial(squared, 1, 0.502076517, 0.114109321, 0.0149692615, 0.00116254135, 3.80917414e-05)
	near := lower(num(1), div(mul(size, above), below))
	return withSign(pick(less(num(3.92), size), num(1), near), x)
}
