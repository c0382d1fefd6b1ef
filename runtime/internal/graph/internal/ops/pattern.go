package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func trilu(c *Call) {
	in, k, upper := c.In[0], c.optional(1), c.int("upper", 1) != 0
	needRank(in, 2, onnx.MaxRank)
	if k == nil {
		k = scalar(tensor.I64, 0)
	}
	if checkIndices(k); k.Len() != 1 {
		refuse("the diagonal must be one number, not %v", k)
	}
	out, size := c.output(in.DType, in.Shape...), in.DType.Size()
	matrices, rows, cols := around(in.Shape, len(in.Shape)-2)
	c.surcharge(surchargeRow, matrices, rows)
	c.then(func() {
		copy(out.Data, in.Data)
		diagonal, rest := bounded(indexAt(k, 0)), out.Data
		for range matrices {
			for i := range rows {
				if upper {
					clear(rest[:max(0, min(i+diagonal, cols))*size])
				} else {
					clear(rest[max(0, min(i+diagonal+1, cols))*size : cols*size])
				}
				rest = rest[cols*size:]
			}
		}
	})
}

func eyeLike(c *Call) {
	in, dtype, k := c.In[0], c.In[0].DType, c.int("k", 0)
	needRank(in, 2, 2)
	if c.attribute("dtype", onnx.KindInt) != nil {
		dtype = c.namedType("dtype")
	}
	out, one, rows, cols := c.output(dtype, in.Shape...), scalar(dtype, 1).Data, in.Shape[0], in.Shape[1]
	c.then(func() {
		clear(out.Data)
		for row := max(0, -k); row < min(rows, cols-k); row++ {
			copy(out.Data[(row*cols+row+k)*len(one):], one)
		}
	})
}

func oneHot(c *Call) {
	indices, depth, values := c.In[0], c.intIn(1), c.In[2]
	if numberType(indices); depth < 1 || values.Len() != 2 {
		refuse("it needs a depth of 1 or more and two values, not %d and %v", depth, values)
	}
	axis := axisOf(c.int("axis", -1), len(indices.Shape)+1)
	out := c.output(values.DType, slices.Insert(slices.Clone(indices.Shape), axis, depth)...)
	c.markHot(out, axis, c.converted(indices, tensor.I64), values)
}

func hardmax(c *Call) {
	in := c.In[0]
	axis := axisOf(c.int("axis", -1), len(in.Shape))
	outer, n, inner := around(in.Shape, axis)
	out, best := c.output(floatType(in), in.Shape...), c.temp(tensor.I64, outer, inner)
	values := tensor.New(in.DType, 2)
	setFloat(values, 1, 1)
	c.charge(priceSmooth, in.Len())
	c.then(func() { elementsOf(in.DType).argExtreme(greatest, false, tensor.View[int64](best), in.Data, n, inner) })
	c.markHot(out, axis, best, values)
}

// markHot adds a step that fills out with the first of two values, and puts the
// second at each index along an axis. An index outside the axis marks nothing.
func (c *Call) markHot(out *tensor.Tensor, axis int, indices, values *tensor.Tensor) {
	outer, n, inner := around(out.Shape, axis)
	size := out.DType.Size()
	c.charge(priceRun, indices.Len())
	c.then(func() {
		fill(out.Data, values.Data[:size])
		for o := range outer {
			for i, index := range tensor.View[int64](indices)[o*inner:][:inner] {
				if index < 0 {
					index += int64(n)
				}
				if index >= 0 && index < int64(n) {
					copy(out.Data[((o*n+int(index))*inner+i)*size:], values.Data[size:])
				}
			}
		}
	})
}
