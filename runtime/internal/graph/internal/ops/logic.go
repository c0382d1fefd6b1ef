package ops

import (
	"crypto/subtle"
	"math"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func compare(f function) func(*Call) {
	return func(c *Call) {
		typed, out := elementsOf(sameType(c.In...)), c.broadcastOutput(tensor.Bool)
		switch a, b := c.In[0], c.In[1]; f {
		case greater:
			c.apply(typed.comparison(less), out, b, a)
		case greaterOrEqual:
			c.apply(typed.comparison(lessOrEqual), out, b, a)
		default:
			c.apply(typed.comparison(f), out, a, b)
		}
	}
}

func (numbers[T, _]) comparison(f function) loop {
	return func(dst, a, b, _ []byte) {
		xs, ys := tensor.As[T](a)[:len(dst)], tensor.As[T](b)[:len(dst)]
		switch f {
		case equal:
			for i := range dst {
				dst[i] = bit(xs[i] == ys[i])
			}
		case less:
			for i := range dst {
				dst[i] = bit(xs[i] < ys[i])
			}
		default:
			for i := range dst {
				dst[i] = bit(xs[i] <= ys[i])
			}
		}
	}
}

func boolType(ts ...*tensor.Tensor) tensor.DType {
	if sameType(ts...) != tensor.Bool {
		refuse("%v must be bool", ts[0])
	}
	return tensor.Bool
}

func logical(f function) func(*Call) {
	return func(c *Call) {
		c.apply(func(dst, a, b, _ []byte) {
			a, b = a[:len(dst)], b[:len(dst)]
			if f == and {
				for i := range dst {
					dst[i] = a[i] & b[i]
				}
				return
			}
			for i := range dst {
				dst[i] = a[i] | b[i]
			}
		}, c.broadcastOutput(boolType(c.In...)), c.In...)
	}
}

func not(c *Call) {
	c.apply(func(dst, a, _, _ []byte) {
		for i, v := range a[:len(dst)] {
			dst[i] = v ^ 1
		}
	}, c.broadcastOutput(boolType(c.In...)), c.In...)
}

// exclusiveOr is Xor.
func exclusiveOr(c *Call) {
	c.apply(func(dst, a, b, _ []byte) { subtle.XORBytes(dst, a, b) }, c.broadcastOutput(boolType(c.In...)), c.In...)
}

func isNaN(c *Call) { c.classify(math.IsNaN) }

func isInf(c *Call) {
	negative, positive := c.int("detect_negative", 1) != 0, c.int("detect_positive", 1) != 0
	c.classify(func(x float64) bool { return negative && math.IsInf(x, -1) || positive && math.IsInf(x, 1) })
}

// classify prepares an operator that says which floats pass a test.
func (c *Call) classify(test func(float64) bool) {
	f, out := testEach[float32](test), c.broadcastOutput(tensor.Bool)
	if floatType(c.In[0]) == tensor.F64 {
		f = testEach[float64](test)
	}
	c.surcharge(surchargeElement, out.Len())
	c.apply(f, out, c.In[0])
}

func testEach[T float](test func(float64) bool) loop {
	return func(dst, a, _, _ []byte) {
		for i, x := range tensor.As[T](a) {
			dst[i] = bit(test(float64(x)))
		}
	}
}

func where(c *Call) {
	boolType(c.In[0])
	out := c.broadcastOutput(sameType(c.In[1:]...))
	c.apply(elementsOf(out.DType).choose, out, c.In...)
}

func (numbers[T, _]) choose(dst, condition, yes, no []byte) {
	out, options := tensor.As[T](dst)[:len(condition)], [2][]T{tensor.As[T](no), tensor.As[T](yes)}
	for i, holds := range condition {
		out[i] = options[holds&1][i]
	}
}
