package ops

import (
	"slices"
	"sync"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// matrices describes the product of a row-major m by k matrix and a k by n one
// that has the given steps.
type matrices struct{ m, k, n, kStep, nStep int }

func matMul(c *Call) {
	a, b := c.In[0], c.In[1]
	p, shape, pairs := productOf(a, b)
	c.multiply(c.output(numberType(a, b), shape...), a, b, p, pairs)
}

// productOf returns the matrices of a MatMul, the shape that it gives, and its pairs of matrices.
func productOf(a, b *tensor.Tensor) (matrices, []int, *walk) {
	needRank(a, 1, onnx.MaxRank)
	needRank(b, 1, onnx.MaxRank)
	// A vector is a row on the left and a column on the right, and leaves no axis.
	left, right := a.Shape, b.Shape
	var tail []int
	if len(left) == 1 {
		left = []int{1, left[0]}
	} else {
		tail = append(tail, left[len(left)-2])
	}
	if len(right) == 1 {
		right = []int{right[0], 1}
	} else {
		tail = append(tail, right[len(right)-1])
	}
	p := matrices{m: left[len(left)-2], k: left[len(left)-1], n: right[len(right)-1], nStep: 1}
	if p.kStep = p.n; p.k != right[len(right)-2] {
		refuse("%v cannot be multiplied by %v", a, b)
	}
	left, right = left[:len(left)-2], right[:len(right)-2]
	batch := broadcast(left, right)
	shape := slices.Concat(batch, tail)
	checkShape(shape)
	if tensor.Product(right) == 1 {
		p.m, left, right, batch = p.m*tensor.Product(left), nil, nil, nil
	}
	return p, shape, newWalk(batch, stepsOf(left, len(batch)), stepsOf(right, len(batch)))
}

func gemm(c *Call) {
	dtype := numberType(c.In...)
	a, p := c.gemmOf(c.In[0], c.In[1])
	out := c.output(dtype, p.m, p.n)
	c.multiply(out, a, c.In[1], p, newWalk(nil))
	if alpha := c.float("alpha", 1); alpha != 1 {
		c.applyFunction(multiply, out, out, scalar(dtype, float64(alpha)))
	}
	c.addGemmBias(out)
}

// gemmOf returns the left side of a Gemm, turned if it asks for that, and its matrices.
func (c *Call) gemmOf(a, b *tensor.Tensor) (*tensor.Tensor, matrices) {
	needRank(a, 2, 2)
	needRank(b, 2, 2)
	left := a
	if c.flag("transA") {
		left = c.temp(a.DType, a.Shape[1], a.Shape[0])
		c.stride(left, a, []int{1, left.Shape[0]})
	}
	p, depth := matrices{left.Shape[0], left.Shape[1], b.Shape[1], b.Shape[1], 1}, b.Shape[0]
	if c.flag("transB") {
		p.n, p.kStep, p.nStep, depth = b.Shape[0], 1, b.Shape[1], b.Shape[1]
	}
	if depth != p.k {
		refuse("%v cannot be multiplied by %v", a, b)
	}
	return left, p
}

func (c *Call) addGemmBias(out *tensor.Tensor) {
	dtype := out.DType
	if bias, beta := c.optional(2), c.float("beta", 1); bias != nil && beta != 0 {
		if beta != 1 {
			bias = c.temp(dtype, bias.Shape...)
			c.applyFunction(multiply, bias, c.In[2], scalar(dtype, float64(beta)))
		}
		c.applyFunction(add, out, out, bias)
	}
}

// multiply adds a step that multiplies each pair of matrices that pairs visits.
func (c *Call) multiply(out, a, b *tensor.Tensor, p matrices, pairs *walk) {
	count := pairs.n * tensor.Product(pairs.sizes)
	c.chargeProducts(p, count)
	c.charge(multiplyAddPrice(out.DType)-priceMultiplyAdd, out.Len(), p.k)
	if p.k == 0 || out.Len() == 0 {
		c.then(func() { clear(out.Data) })
		return
	}
	size := out.DType.Size()
	one := func(out, a []byte, second int) {
		for row := range p.m {
			elementsOf(b.DType).multiply(out[row*p.n*size:], a[row*p.k*size:], b.Data[second*p.k*p.n*size:], p)
			c.env.Guard.Did(p.k * p.n * priceWindow)
		}
	}
	if out.DType == tensor.F32 {
		one = c.multiplyWords(f32Matrices(b, p), p.m)
	}
	c.eachProduct(out, a, p, pairs, one)
}

// eachProduct adds a step that calls one for each pair of matrices.
func (c *Call) eachProduct(out, a *tensor.Tensor, p matrices, pairs *walk, one product) {
	size := out.DType.Size()
	c.then(func() {
		for start, at := range pairs.rows {
			for i := range pairs.n {
				one(out.Data[(start+i)*p.m*p.n*size:], a.Data[(at[0]+i*pairs.step[0])*p.m*p.k*size:], at[1]+i*pairs.step[1])
			}
		}
	})
}

// chargeProducts charges for so many products that the kernels compute.
func (c *Call) chargeProducts(p matrices, count int) {
	c.charge(priceSlow, count)
	c.charge(priceElement, count, p.k, p.m+p.n)
	c.charge(priceMultiplyAdd, count, p.m, p.n, p.k)
}

// f32Matrices describes the right sides of products as filters.
func f32Matrices(b *tensor.Tensor, p matrices) filters {
	return filters{
		Filter:  kernel.Filter{Outputs: p.n, Taps: 1, Channels: p.k, OutputStep: p.nStep, ChannelStep: p.kStep},
		weights: b, count: b.Len() / (p.k * p.n),
	}
}

// multiplyWords treats a product as a convolution with one tap, whose cells are the m rows.
func (c *Call) multiplyWords(f filters, m int) product {
	e, p := c.env, matrices{m: m, k: f.Channels, n: f.Outputs}
	chunk := min(p.m, len(e.rows))
	weights, result := c.temp(tensor.F32, f.PackedLen()), c.temp(tensor.F32, chunk*p.n+kernel.Slack)
	firstColumn, kept := []int32{0}, sync.OnceValue(func() []float32 { return e.kept(f) })
	return func(out, a []byte, second int) {
		for i := range chunk {
			e.rows[i] = int32(i * p.k)
		}
		job := &e.job
		*job = kernel.Job{
			Taps:    append(job.Taps[:0], kernel.Tap{Rows: e.rows[:], Cols: firstColumn, Channels: p.k}),
			Weights: e.packed(f, kept(), second, weights), Integer: f.Terms > 0, Outputs: p.n, Out: tensor.View[float32](result), RowStep: p.n,
		}
		for row := 0; row < p.m; row += chunk {
			rows := min(chunk, p.m-row)
			job.Taps[0].X = tensor.As[float32](a)[row*p.k:][:rows*p.k]
			e.convolveAll(rows, 1)
			copy(tensor.As[float32](out)[row*p.n:], job.Out[:rows*p.n])
		}
		e.endJob()
	}
}

// multiply computes one row of a product.
func (numbers[T, _]) multiply(out, a, b []byte, p matrices) {
	sums, right := tensor.As[T](out)[:p.n], tensor.As[T](b)
	clear(sums)
	for k, x := range tensor.As[T](a)[:p.k] {
		for i := range sums {
			sums[i] += T(x * right[k*p.kStep+i*p.nStep])
		}
	}
}
