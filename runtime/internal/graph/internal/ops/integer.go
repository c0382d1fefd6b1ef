package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// termsOf is how many of so many channels share a word.
func termsOf(channels int) int { return 2 - channels%2 }

// integerFilters describes count filters of 8-bit weights, whose zero points are
// one for all or one for each output.
func integerFilters(f kernel.Filter, w quantized, count int) filters {
	f.Terms = termsOf(f.Channels)
	f.Channels /= f.Terms
	all := filters{Filter: f, weights: w.data, zeros: w.zero, count: count, zerosEach: 1}
	if !single(w.zero) {
		all.zerosEach = f.Outputs
	}
	return all
}

// rescaling turns sums of products of integers into floats. The factor is the
// weights' scale, times the input's and alpha, over the output's.
type rescaling struct {
	weights, in, out *tensor.Tensor
	alpha            float32
}

// factors sets dst to the factor for each of the weights' scales.
func (r rescaling) factors(set *kernel.Set, dst []float32) {
	set.Map(kernel.Ratio, kernel.Params{P: scaleOf(r.in) * r.alpha, Q: scaleOf(r.out)}, dst, tensor.View[float32](r.weights), nil)
}

// rescale adds steps that set out to the sums times their factors. If those are
// many, they are broadcast from the shape given.
func (c *Call) rescale(out, sums *tensor.Tensor, r rescaling, shape []int) {
	factors := c.temp(tensor.F32, shape...)
	c.charge(priceElement, out.Len())
	c.then(func() { r.factors(c.env.Kernels, tensor.View[float32](factors)) })
	if !single(factors) {
		c.apply(c.kernelLoop(kernel.Rescale, kernel.Params{}), out, sums, factors)
		return
	}
	c.then(func() {
		c.env.Kernels.Map(kernel.FromInt, kernel.Params{P: scaleOf(factors)}, tensor.View[float32](out), tensor.View[float32](sums), nil)
	})
}

func convInteger(c *Call) {
	x, w := quantized{c.In[0], nil, c.optional(2)}, quantized{c.In[1], nil, c.optional(3)}
	c.Form = c.convolveIntegers(x, w, nil, c.output)
}

func qLinearConv(c *Call) {
	x, w := c.scaledInput(0), c.scaledInput(3)
	v := c.convolveIntegers(x, w, c.optional(8), c.temp)
	y, values := c.scaledOutput(6, x.data.DType, v.sums.Shape), c.temp(tensor.F32, v.sums.Shape...)
	r, rounded := rescaling{w.scale, x.scale, y.scale, 1}, quantized{y.data, nil, y.zero}
	c.rescale(values, v.sums, r, perChannel(w.scale, values))
	c.encode(rounded, values)
	if allKnown(x.scale, w.scale, y.scale, y.zero) {
		c.Form, v.Finish = v, func() Chain { return c.rescaled(r).then(rounded.encoding(), nil) }
	}
}

// perChannel is the shape in which t broadcasts over a convolution's output.
func perChannel(t, out *tensor.Tensor) []int {
	return append([]int{t.Len()}, slices.Repeat([]int{1}, len(out.Shape)-2)...)
}

// Chain is functions that apply one after another. Each that is binary takes the
// next operand, a constant with one value or with one for each channel.
type Chain struct {
	Funcs    []Lanewise
	Operands []*tensor.Tensor
}

func (ch Chain) then(f Lanewise, operand []float32) Chain {
	if f.Binary = operand != nil; f.Binary {
		ch.Operands = append(ch.Operands, tensor.Of(tensor.F32, operand, len(operand), 1, 1))
	}
	ch.Funcs = append(ch.Funcs, f)
	return ch
}

// rescaled is rescale as a Chain, for scales that are known.
func (c *Call) rescaled(r rescaling) Chain {
	factors := make([]float32, r.weights.Len())
	if r.factors(c.env.Kernels, factors); len(factors) == 1 {
		return Chain{}.then(Lanewise{Func: kernel.FromInt, Params: kernel.Params{P: factors[0]}}, nil)
	}
	return Chain{}.then(Lanewise{Func: kernel.Rescale}, factors)
}

// convolveIntegers adds the steps that give a convolution's i32 sums, in a tensor from declare.
func (c *Call) convolveIntegers(x, w quantized, bias *tensor.Tensor, declare func(tensor.DType, ...int) *tensor.Tensor) *Convolution {
	v, shape := c.convolution(x.perTensor().data, w.checked().data, false)
	for _, t := range []*tensor.Tensor{w.scale, w.zero} {
		if !single(t) {
			needLength(shape[1], t)
		}
	}
	needTensor(bias, tensor.I32, shape[1])
	v.Input, v.Zero, v.sums = x.data, x.zero, declare(tensor.I32, shape...)
	c.charge(priceMultiplyAdd, v.sums.Len(), v.Filter.Taps, v.Channels)
	v.mergeDepthwise()
	v.filters = integerFilters(v.Filter, w, v.Groups)
	v.Filter, v.filters.bias = v.filters.Filter, bias
	c.runConvolution(v, v.sums, c.decoded(quantized{x.data, nil, x.zero}, x.data.Shape))
	return v
}

func matMulInteger(c *Call) {
	a, b := quantized{c.In[0], nil, c.optional(2)}.checked(), quantized{c.In[1], nil, c.optional(3)}.checked()
	p, shape, pairs := productOf(a.data, b.data)
	c.multiplyIntegers(c.output(tensor.I32, shape...), a, b, nil, p, pairs)
}

func qLinearMatMul(c *Call) {
	a, b := c.scaledInput(0), c.scaledInput(3)
	p, shape, pairs := productOf(a.data, b.data)
	y, values := c.scaledOutput(6, a.data.DType, shape), c.temp(tensor.F32, shape...)
	c.multiplyScaled(values, a, b, nil, p, pairs, rescaling{out: y.scale, alpha: 1})
	c.encode(quantized{y.data, nil, y.zero}, values)
}

// qGemm gives floats, unless it has a scale for its output.
func qGemm(c *Call) {
	a, b, r := c.scaledInput(0), c.scaledInput(3), rescaling{out: c.optional(7), alpha: c.float("alpha", 1)}
	var p matrices
	if a.data, p = c.gemmOf(a.perTensor().data, b.data); r.out == nil {
		c.multiplyScaled(c.output(tensor.F32, p.m, p.n), a, b, c.optional(6), p, newWalk(nil), r)
		return
	}
	y, values := c.scaledOutput(7, a.data.DType, []int{p.m, p.n}), c.temp(tensor.F32, p.m, p.n)
	c.multiplyScaled(values, a, b, c.optional(6), p, newWalk(nil), r)
	c.encode(quantized{y.data, nil, y.zero}, values)
}

// multiplyScaled is multiplyIntegers, and then r with the scales of a and b.
func (c *Call) multiplyScaled(out *tensor.Tensor, a, b quantized, bias *tensor.Tensor, p matrices, pairs *walk, r rescaling) {
	sums := c.temp(tensor.I32, out.Shape...)
	c.multiplyIntegers(sums, a, b, bias, p, pairs)
	if r.weights = b.scale; single(a.scale) {
		r.in = a.scale
	}
	if c.rescale(out, sums, r, b.scale.Shape); r.in == nil {
		c.applyFunction(multiply, out, out, c.perRow(a.scale))
	}
}

// perRow returns a scale or zero point for each row of a matrix, as a column of floats.
func (c *Call) perRow(t *tensor.Tensor) *tensor.Tensor {
	shape := t.Shape
	if len(shape) == 1 {
		shape = []int{shape[0], 1}
	}
	if shape[len(shape)-1] != 1 {
		refuse("%v must have one value for each row", t)
	}
	column := c.temp(tensor.F32, shape...)
	c.convert(column, t)
	return column
}

// multiplyIntegers adds the steps that give the i32 products of matrices, less
// their zero points, plus a bias.
func (c *Call) multiplyIntegers(sums *tensor.Tensor, a, b quantized, bias *tensor.Tensor, p matrices, pairs *walk) {
	if a.data.Len() == 0 || b.data.Len() == 0 {
		refuse("it cannot multiply %v by %v, since one is empty", a.data, b.data)
	}
	for _, t := range []*tensor.Tensor{b.scale, b.zero} {
		if !single(t) && !slices.Equal(t.Shape, []int{p.n}) {
			needTensor(t, t.DType, append(slices.Clone(b.data.Shape[:max(0, len(b.data.Shape)-2)]), 1, p.n)...)
		}
	}
	f, words := integerMatrices(b, p), c.centred(a)
	if bias != nil {
		sameType(sums, bias)
	}
	if bias != nil && slices.Equal(bias.Shape, []int{p.n}) {
		f.bias, bias = bias, nil
	}
	c.then(func() { c.env.Kernels.Words(tensor.View[float32](words), tensor.View[float32](words), 0, f.Terms) })
	c.chargeProducts(p, pairs.n*tensor.Product(pairs.sizes))
	c.eachProduct(sums, words, matrices{m: p.m, k: f.Channels, n: p.n}, pairs, c.multiplyWords(f, p.m))
	if bias != nil {
		c.applyFunction(add, sums, sums, bias)
	}
}

// centred returns the left side of a product as floats, less its zero points.
func (c *Call) centred(a quantized) *tensor.Tensor {
	if single(a.zero) {
		return c.decoded(quantized{a.data, nil, a.zero}, a.data.Shape)
	}
	values := c.decoded(quantized{data: a.data}, a.data.Shape)
	c.applyFunction(subtract, values, values, c.perRow(a.zero))
	return values
}

func integerMatrices(b quantized, p matrices) filters {
	f := f32Matrices(b.data, p)
	return integerFilters(f.Filter, b, f.count)
}

// dynamicQuantizeLSTM is an LSTM with 8-bit weights. It quantises each product's
// other side as DynamicQuantizeLinear does.
func dynamicQuantizeLSTM(c *Call) {
	if len(c.In) < 12 || slices.Contains(c.In[8:], nil) {
		refuse("it needs the scales and zero points of its weights")
	}
	weights, again := quantized{c.In[inWeights], c.In[8], c.In[9]}, quantized{c.In[inRecurrence], c.In[10], c.In[11]}
	needRank(again.data, 3, 3)
	r := c.recurrence(4, 2, again.data.Shape[1], "Sigmoid", "Tanh", "Tanh")
	r.project, r.recur = r.dynamicProduct(weights, r.steps*r.batch, r.width, 1), r.dynamicProduct(again, r.batch, r.size, r.steps)
	r.asLSTM()
}

// dynamicProduct multiplies rows of floats by a direction's weights, so many times in each direction.
func (r *recurrence) dynamicProduct(w quantized, rows, width, times int) product {
	p, shape := matrices{rows, width, 4 * r.size, 4 * r.size, 1}, []int{r.directions}
	if len(w.checked().scale.Shape) == 2 {
		shape = append(shape, p.n)
	}
	needTensor(w.data, w.data.DType, r.directions, p.k, p.n)
	needTensor(w.scale, tensor.F32, shape...)
	needTensor(w.zero, w.data.DType, shape...)
	r.chargeProducts(p, r.directions*times)
	r.charge(priceNode, r.directions, times)
	f, each := integerMatrices(w, p), w.scale.Len()/r.directions
	f.zerosEach = each
	words, fit, multiply := r.temp(tensor.F32, rows, width), r.fitter(rows*width), r.multiplyWords(f, rows)
	return func(out, in []byte, direction int) {
		set, xs, values := r.env.Kernels, tensor.As[float32](in), tensor.View[float32](words)
		scale, zero := fit(xs)
		set.Map(kernel.Quantize, kernel.Params{P: scale, Q: zero}, values, xs, nil)
		set.Words(values, values, zero, f.Terms)
		multiply(out, words.Data, direction)
		sums, scales := tensor.As[float32](out), tensor.View[float32](w.scale)[direction*each:]
		if each == 1 {
			set.Map(kernel.FromInt, kernel.Params{P: scale * scales[0]}, sums, sums, nil)
			return
		}
		set.Map(kernel.FromInt, kernel.Params{P: scale}, sums, sums, nil)
		for row := range rows {
			r.combine(kernel.Mul, sums[row*p.n:][:p.n], scales)
		}
	}
}
