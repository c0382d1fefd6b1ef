package ops

import (
	"math"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
	"github.com/rung-ladder/rung/runtime/internal/tensor/fmod"
)

// function names an operation that is defined on every type of number.
type function int

const (
	add function = iota
	subtract
	multiply
	divide
	greatest
	least
	leak
	absolute
	negate
	rectify
	sign
	clamp
	remainder // with the dividend's sign
	modulus   // with the divisor's sign
	power
	mean
	length
	magnitudes // the sum of absolute values
	squares    // the sum of squares
	equal
	less
	lessOrEqual
	greater
	greaterOrEqual
	and
	or
	xor
	shiftLeft
	shiftRight
)

// inKernel has the functions whose f32 form is a kernel.
var inKernel = map[function]kernel.Func{
	add: kernel.Add, subtract: kernel.Sub, multiply: kernel.Mul, divide: kernel.Div, greatest: kernel.Max,
	least: kernel.Min, leak: kernel.PRelu, absolute: kernel.Abs, negate: kernel.Neg, rectify: kernel.Relu,
}

func (c *Call) kernelLoop(f kernel.Func, p kernel.Params) loop {
	return func(dst, a, b, _ []byte) {
		c.env.Kernels.Map(f, p, tensor.As[float32](dst), tensor.As[float32](a), tensor.As[float32](b))
	}
}

// applyFunction is apply for a function whose inputs have the type of out.
func (c *Call) applyFunction(f function, out *tensor.Tensor, in ...*tensor.Tensor) {
	if k, ok := inKernel[f]; ok && out.DType == tensor.F32 {
		c.apply(c.kernelLoop(k, kernel.Params{}), out, in...)
		return
	}
	c.surcharge(surchargeElement, out.Len())
	c.apply(elementsOf(out.DType).function(f), out, in...)
}

// surchargeIfWide is for a function whose time on f64 depends on its arguments.
func (c *Call) surchargeIfWide(t *tensor.Tensor) {
	if t.DType == tensor.F64 {
		c.surcharge(surchargeWide, t.Len())
	}
}

// broadcastOutput declares the output of an elementwise operator.
func (c *Call) broadcastOutput(dtype tensor.DType) *tensor.Tensor {
	var shape []int
	for _, t := range c.In {
		shape = broadcast(shape, t.Shape)
	}
	c.Cellwise = true
	return c.output(dtype, shape...)
}

func unary(f function) func(*Call) {
	return func(c *Call) {
		out := c.broadcastOutput(numberType(c.In[0]))
		c.applyFunction(f, out, c.In[0])
		if k, ok := inKernel[f]; ok && out.DType == tensor.F32 {
			c.Form = Lanewise{Func: k}
		}
	}
}

// arithmetic folds any number of inputs from the left.
func arithmetic(f function) func(*Call) {
	return func(c *Call) {
		out, sofar := c.broadcastOutput(numberType(c.In...)), c.In[0]
		if len(c.In) == 1 {
			c.then(func() { copy(out.Data, c.In[0].Data) })
			return
		}
		c.charge(priceElement, len(c.In)-2, out.Len())
		for _, next := range c.In[1:] {
			c.applyFunction(f, out, sofar, next)
			sofar = out
		}
		if k, ok := inKernel[f]; ok && out.DType == tensor.F32 && len(c.In) == 2 {
			c.Form = Lanewise{Func: k, Binary: true}
		}
	}
}

// scalar returns a constant of the given type.
func scalar(dtype tensor.DType, value float64) *tensor.Tensor {
	t := tensor.New(dtype)
	convertFrom(t.Data, dtype, []float64{value})
	return t
}

func average(c *Call) {
	dtype := floatType(c.In...)
	arithmetic(add)(c)
	c.applyFunction(divide, c.Out[0], c.Out[0], scalar(dtype, float64(len(c.In))))
	c.Form = nil
}

func mod(c *Call) {
	if c.flag("fmod") {
		arithmetic(remainder)(c)
	} else {
		arithmetic(modulus)(c)
	}
	c.charge(priceSlow, c.Out[0].Len())
	c.surchargeIfWide(c.Out[0])
}

func pow(c *Call) {
	base, exponent := c.In[0], c.In[1]
	out := c.broadcastOutput(numberType(base))
	numberType(exponent)
	c.charge(priceSlow, out.Len())
	c.surchargeIfWide(out)
	if base.DType == exponent.DType || !base.DType.Float() && !exponent.DType.Float() {
		c.applyFunction(power, out, base, c.converted(exponent, base.DType))
		return
	}
	wide := c.temp(tensor.F64, out.Shape...)
	c.applyFunction(power, wide, c.converted(base, tensor.F64), c.converted(exponent, tensor.F64))
	c.convert(out, wide)
}

func clip(c *Call) {
	in := c.In[0]
	out := c.output(numberType(c.In...), in.Shape...)
	bounds := [2]*tensor.Tensor{scalar(in.DType, math.Inf(-1)), scalar(in.DType, math.Inf(1))}
	for i := range bounds {
		if t := c.optional(1 + i); t != nil {
			if bounds[i] = t; t.Len() != 1 {
				refuse("a bound must be one number, not %v", t)
			}
		}
	}
	c.Cellwise = true
	if in.DType != tensor.F32 {
		f := elementsOf(in.DType).function(clamp)
		c.then(func() { f(out.Data, in.Data, bounds[0].Data, bounds[1].Data) })
		return
	}
	params := func() kernel.Params {
		return kernel.Params{P: tensor.View[float32](bounds[0])[0], Q: tensor.View[float32](bounds[1])[0]}
	}
	c.then(func() {
		c.env.Kernels.Map(kernel.Clip, params(), tensor.View[float32](out), tensor.View[float32](in), nil)
	})
	if known(bounds[0]) && known(bounds[1]) {
		c.Form = Lanewise{Func: kernel.Clip, Params: params()}
	}
}

func each[T number](f func(a T) T) loop {
	return func(dst, a, _, _ []byte) {
		out := tensor.As[T](dst)
		for i, x := range tensor.As[T](a) {
			out[i] = f(x)
		}
	}
}

func eachPair[T number](f func(a, b T) T) loop {
	return func(dst, a, b, _ []byte) {
		out, ys := tensor.As[T](dst), tensor.As[T](b)
		for i, x := range tensor.As[T](a) {
			out[i] = f(x, ys[i])
		}
	}
}

// higher and lower match kernel.Max and kernel.Min.
func higher[T number](a, b T) T {
	if a > b || a != a {
		return a
	}
	return b
}

func lower[T number](a, b T) T {
	if a < b || a != a {
		return a
	}
	return b
}

func (numbers[T, _]) function(f function) loop {
	switch f {
	case add:
		return eachPair(func(a, b T) T { return a + b })
	case subtract:
		return eachPair(func(a, b T) T { return a - b })
	case multiply:
		return eachPair(func(a, b T) T { return a * b })
	case divide:
		return eachPair(quotient[T])
	case greatest:
		return eachPair(higher[T])
	case least:
		return eachPair(lower[T])
	case leak:
		return eachPair(leaked[T])
	case absolute:
		return each(abs[T])
	case negate:
		return each(func(a T) T { return -a })
	case rectify:
		return each(func(a T) T { return higher(0, a) })
	case sign:
		return each(signOf[T])
	case remainder:
		return eachPair(remainderOf[T])
	case modulus:
		return eachPair(modulusOf[T])
	case power:
		return eachPair(raise[T])
	default:
		return clampAll[T]
	}
}

// clampAll takes one low and one high bound.
func clampAll[T number](dst, a, low, high []byte) {
	out, floor, ceiling := tensor.As[T](dst), tensor.As[T](low)[0], tensor.As[T](high)[0]
	for i, x := range tensor.As[T](a) {
		out[i] = lower(higher(x, floor), ceiling)
	}
}

// quotient truncates integers, and gives 0 for an integer divided by 0.
func quotient[T number](a, b T) T {
	if b == 0 && !isFloat[T]() {
		return 0
	}
	return a / b
}

func leaked[T number](a, slope T) T {
	if a < 0 {
		return a * slope
	}
	return a
}

func abs[T number | int](a T) T {
	if a <= 0 {
		return 0 - a
	}
	return a
}

func signOf[T number](a T) T {
	if a != a {
		return a
	}
	return T(bit(a > 0)) - T(bit(a < 0))
}

func remainderOf[T number](a, b T) T {
	switch {
	case isFloat[T]():
		return T(fmod.Mod(float64(a), float64(b)))
	case b == 0:
		return 0
	}
	return a - a/b*b
}

func modulusOf[T number](a, b T) T {
	r := remainderOf(a, b)
	switch {
	case r == 0 && isFloat[T]():
		return T(math.Copysign(0, float64(b)))
	case r != 0 && (r < 0) != (b < 0):
		return r + b
	}
	return r
}

func raise[T number](base, exponent T) T {
	switch {
	case exponent == 2:
		return base * base
	case isFloat[T]():
		return T(kernel.Pow(float64(base), float64(exponent)))
	case exponent < 0 && abs(base) != 1:
		return 0
	}
	result := T(1)
	for n := uint64(abs(exponent)); n > 0; n >>= 1 {
		if n&1 == 1 {
			result *= base
		}
		base *= base
	}
	return result
}
