package ops

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Scaled is Lanewise between floats and the values of 8-bit integers.
type Scaled Lanewise

// Ranged is DynamicQuantizeLinear. Fit sets Scale and Zero from the extremes of
// its input, and Encoding then gives the values of its bytes.
type Ranged struct {
	Scale, Zero *tensor.Tensor
	Fit         func(lows, highs []float32)
	Encoding    Lanewise
}

// Undoes reports whether encode gives back every value of an 8-bit type from what decode makes of it.
func Undoes(encode, decode Lanewise, dtype tensor.DType) bool {
	var values, back [256]float32
	for i := range values {
		values[i] = float32(i - 128*int(bit(dtype == tensor.I8)))
	}
	kernel.Portable.Map(decode.Func, decode.Params, back[:], values[:], nil)
	kernel.Portable.Map(encode.Func, encode.Params, back[:], back[:], nil)
	return back == values
}

// quantized is integers that stand for (data - zero) * scale. A nil zero is 0, and a nil scale 1.
type quantized struct{ data, scale, zero *tensor.Tensor }

// cached is how many floats a conversion keeps between its two passes.
const cached = 1 << 10

func isByte(d tensor.DType) bool { return d == tensor.I8 || d == tensor.U8 }

// BytesOf returns the elements of an 8-bit tensor, or none for nil.
func BytesOf(t *tensor.Tensor) kernel.Bytes {
	if t == nil {
		return kernel.Bytes{}
	}
	return kernel.Bytes{Data: t.Data, Signed: t.DType == tensor.I8}
}

// ZeroPoint reads an 8-bit zero point, which is 0 if it is nil.
func ZeroPoint(t *tensor.Tensor) float32 {
	if t == nil {
		return 0
	}
	return float32(BytesOf(t).At(0))
}

func scaleOf(t *tensor.Tensor) float32 {
	if t == nil {
		return 1
	}
	return tensor.View[float32](t)[0]
}

// single reports whether each tensor is one number, or nil.
func single(ts ...*tensor.Tensor) bool {
	return !slices.ContainsFunc(ts, func(t *tensor.Tensor) bool { return t != nil && t.Len() != 1 })
}

// allKnown reports whether each tensor is known, or nil.
func allKnown(ts ...*tensor.Tensor) bool {
	return !slices.ContainsFunc(ts, func(t *tensor.Tensor) bool { return t != nil && !known(t) })
}

// checked wants 8-bit data, with a zero point of its type and an f32 scale.
func (q quantized) checked() quantized {
	if q.data == nil {
		refuse("an input is missing")
	}
	if !isByte(sameType(q.data, q.zero)) {
		refuse("it takes i8 or u8, not %v", q.data)
	}
	if q.scale != nil && q.scale.DType != tensor.F32 {
		refuse("a scale must be f32, not %v", q.scale)
	}
	return q
}

// perTensor is checked, and wants one scale and one zero point.
func (q quantized) perTensor() quantized {
	if !single(q.checked().scale, q.zero) {
		refuse("%v takes one scale and one zero point", q.data)
	}
	return q
}

// scaledInput is the inputs from i on: data, its scale and its zero point.
func (c *Call) scaledInput(i int) quantized {
	if c.optional(i+1) == nil {
		refuse("input %d is required", i+1)
	}
	return quantized{c.In[i], c.In[i+1], c.optional(i + 2)}.checked()
}

// scaledOutput declares an output whose scale and zero point are the inputs from i on.
// It has the zero point's type, or else the one given.
func (c *Call) scaledOutput(i int, dtype tensor.DType, shape []int) quantized {
	if c.optional(i) == nil {
		refuse("input %d is required", i)
	}
	if zero := c.optional(i + 1); zero != nil {
		dtype = zero.DType
	}
	return quantized{c.output(dtype, shape...), c.In[i], c.optional(i + 1)}.perTensor()
}

// encoding is the function that gives the values of q's bytes.
func (q quantized) encoding() Lanewise {
	p := kernel.Params{P: scaleOf(q.scale), Q: ZeroPoint(q.zero)}
	if q.data.DType == tensor.I8 {
		p.R = math.MinInt8
	}
	return Lanewise{Func: kernel.Quantize, Params: p}
}

// decoding is the function that gives what the values of q's bytes stand for.
func (q quantized) decoding() Lanewise {
	// Adding a negative zero changes nothing, not even another zero.
	return Lanewise{Func: kernel.Affine, Params: kernel.Params{P: ZeroPoint(q.zero), Q: scaleOf(q.scale), R: float32(math.Copysign(0, -1))}}
}

// encode adds a step that fills q's bytes from floats.
func (c *Call) encode(q quantized, in *tensor.Tensor) {
	scratch := c.temp(tensor.F32, min(in.Len(), cached))
	c.then(func() {
		f, xs := q.encoding(), tensor.View[float32](in)
		for done := 0; done < len(xs); done += cached {
			values := tensor.View[float32](scratch)[:min(cached, len(xs)-done)]
			c.env.Kernels.Map(f.Func, f.Params, values, xs[done:], nil)
			c.env.Kernels.Narrow(q.data.Data[done:][:len(values)], values)
			c.env.Guard.Did(cached * priceElement)
		}
	})
}

// decode adds a step that fills out with the floats that q's bytes stand for.
func (c *Call) decode(out *tensor.Tensor, q quantized) {
	c.then(func() {
		c.env.Kernels.Widen(tensor.View[float32](out), BytesOf(q.data), ZeroPoint(q.zero), scaleOf(q.scale))
	})
}

// decoded is decode into scratch, and charges for it.
func (c *Call) decoded(q quantized, shape []int) *tensor.Tensor {
	out := c.working(tensor.F32, shape...)
	c.decode(out, q)
	return out
}

// outputType reads the attribute output_dtype.
func (c *Call) outputType(otherwise tensor.DType) tensor.DType {
	number := c.int("output_dtype", 0)
	if number == 0 {
		return otherwise
	}
	dtype, err := onnx.DType(int64(number))
	if err != nil {
		refuse("%w", err)
	}
	return dtype
}

func quantizeLinear(c *Call) {
	zero, dtype := c.optional(2), c.outputType(tensor.U8)
	if zero != nil {
		dtype = c.outputType(zero.DType)
	}
	if dtype.Size() > 2 || !dtype.Signed() && !dtype.Unsigned() {
		refuse("it gives integers of 8 or 16 bits, not %v", dtype)
	}
	numberType(c.In[0])
	in, scale := c.converted(c.In[0], tensor.F32), c.converted(c.In[1], tensor.F32)
	q := quantized{c.output(dtype, in.Shape...), scale, zero}
	if sameType(q.data, zero); isByte(dtype) && single(scale, zero) {
		c.encode(q, in)
		if c.Cellwise = true; in == c.In[0] && allKnown(scale, zero) {
			c.Form = Scaled(q.encoding())
		}
		return
	}
	values, low, high := c.temp(tensor.F32, in.Shape...), 0.0, float64(int(1)<<(8*dtype.Size())-1)
	if dtype.Signed() {
		low, high = -(high+1)/2, (high-1)/2
	}
	c.charge(priceSmooth, in.Len())
	c.withScales(values, in, q, func(x, scale, zero float32) float32 {
		if value := math.RoundToEven(float64(x/scale)) + float64(zero); value > low {
			return float32(lower(value, high))
		}
		return float32(low)
	})
	c.convert(q.data, values)
}

func dequantizeLinear(c *Call) {
	in, zero, dtype := c.In[0], c.optional(2), c.outputType(floatType(c.In[1]))
	if sameType(in, zero); in.DType.Size() > 4 || !in.DType.Signed() && !in.DType.Unsigned() || !dtype.Float() {
		refuse("it cannot turn %v into %v", in, dtype)
	}
	q, out := quantized{in, c.converted(c.In[1], tensor.F32), zero}, c.output(dtype, in.Shape...)
	values := out
	if dtype != tensor.F32 {
		values = c.temp(tensor.F32, in.Shape...)
	}
	if isByte(in.DType) && single(q.scale, zero) {
		c.decode(values, q)
		if c.Cellwise = true; values == out && allKnown(q.scale, zero) {
			c.Form = Scaled(q.decoding())
		}
	} else {
		c.convert(values, in)
		c.withScales(values, values, q, func(x, scale, zero float32) float32 { return (x - zero) * scale })
	}
	if values != out {
		c.convert(out, values)
	}
}

// withScales adds a step that sets out to f of each element of in, and of the
// scale and zero point that q has for its place.
func (c *Call) withScales(out, in *tensor.Tensor, q quantized, f func(x, scale, zero float32) float32) {
	l, zeros := c.scaleLayout(q), c.temp(tensor.F32, q.scale.Len())
	if q.zero == nil {
		c.then(func() { clear(zeros.Data) })
	} else {
		c.convert(zeros, q.zero)
	}
	c.surcharge(surchargeElement, in.Len())
	c.then(func() {
		dst, src, scales, zeros := tensor.View[float32](out), tensor.View[float32](in), tensor.View[float32](q.scale), tensor.View[float32](zeros)
		for row := range len(dst) / l.inner {
			at := row/l.along*l.outerStep + row%l.along/l.block*l.blockStep
			for i := row * l.inner; i < (row+1)*l.inner; i++ {
				dst[i] = f(src[i], scales[at], zeros[at])
				at += l.innerStep
			}
			c.env.Guard.Did(l.inner * priceSmooth)
		}
	})
}

// scaleLayout says where an element's scale is. Indices along the axis share one
// in blocks, and the steps are for the axes before it, a block, and the axes after.
type scaleLayout struct{ along, inner, block, outerStep, blockStep, innerStep int }

func (c *Call) scaleLayout(q quantized) scaleLayout {
	if single(q.scale, q.zero) {
		return scaleLayout{along: 1, inner: q.data.Len(), block: 1}
	}
	axis, block := axisOf(c.int("axis", 1), len(q.data.Shape)), c.int("block_size", 0)
	_, along, inner := around(q.data.Shape, axis)
	l, shape := scaleLayout{along: along, inner: inner, block: 1, blockStep: 1}, []int{along}
	if block > 0 {
		shape = slices.Clone(q.data.Shape)
		shape[axis] = (along + block - 1) / block
		l = scaleLayout{along, inner, block, shape[axis] * inner, inner, 1}
	}
	if block < 0 || !slices.Equal(q.scale.Shape, shape) {
		refuse("%v cannot scale %v on axis %d with a block_size of %d", q.scale, q.data, axis, block)
	}
	needTensor(q.zero, q.data.DType, shape...)
	return l
}

func dynamicQuantizeLinear(c *Call) {
	in := c.In[0]
	needTensor(in, tensor.F32, in.Shape...)
	q, fit := quantized{c.output(tensor.U8, in.Shape...), c.output(tensor.F32), c.output(tensor.U8)}, c.fitter(in.Len())
	keep := func(scale, zero float32) { tensor.View[float32](q.scale)[0], q.zero.Data[0] = scale, byte(zero) }
	c.then(func() { keep(fit(tensor.View[float32](in))) })
	c.Form = Ranged{
		Scale: q.scale, Zero: q.zero, Fit: func(lows, highs []float32) { keep(c.span(lows, highs)) },
		Encoding: Lanewise{Func: kernel.Quantize, Varying: func() kernel.Params { return q.encoding().Params }},
	}
	c.encode(q, in)
	c.charge(priceElement, in.Len())
}

// fitter returns span for n floats, which it leaves as they are.
func (c *Call) fitter(n int) func(xs []float32) (scale, zero float32) {
	scratch := c.temp(tensor.F32, 2, min(n, cached))
	return func(xs []float32) (scale, zero float32) {
		lows, highs := tensor.View[float32](scratch)[:min(n, cached)], tensor.View[float32](scratch)[min(n, cached):]
		copy(lows, xs)
		for xs = xs[copy(highs, xs):]; len(xs) > 0; xs = xs[min(len(xs), cached):] {
			c.env.Kernels.Map(kernel.Min, kernel.Params{}, lows[:min(len(xs), cached)], lows, xs)
			c.env.Kernels.Map(kernel.Max, kernel.Params{}, highs[:min(len(xs), cached)], highs, xs)
		}
		return c.span(lows, highs)
	}
}

// span returns the scale and zero point with which a u8 covers zero, the least of
// lows and the greatest of highs. It overwrites both, which have one length.
func (c *Call) span(lows, highs []float32) (scale, zero float32) {
	n := len(lows)
	for n >= 2*kernel.Stride {
		half := n / 2 &^ (kernel.Stride - 1)
		n -= half
		c.env.Kernels.Map(kernel.Min, kernel.Params{}, lows[:half], lows, lows[n:])
		c.env.Kernels.Map(kernel.Max, kernel.Params{}, highs[:half], highs, highs[n:])
	}
	var low, high float32
	for i := range n {
		low, high = lower(low, lows[i]), higher(high, highs[i])
	}
	if scale = 1; low != high {
		scale = (high - low) / 255
	}
	if zero = float32(math.RoundToEven(float64(-low / scale))); zero > 0 {
		return scale, min(zero, 255)
	}
	return scale, 0
}
