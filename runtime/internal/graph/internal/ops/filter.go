package ops

import (
	"bytes"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// countNonZero reads a whole input while the call is prepared, because the count
// is the size of an axis. The charge covers reading it again when the call runs.
func (c *Call) countNonZero(t *tensor.Tensor) (count int) {
	var block [1024]byte
	c.charge(priceSmooth, t.Len())
	for rest, size := t.Data, t.DType.Size(); len(rest) > 0; {
		n := min(len(rest)/size, len(block))
		convert(block[:n], tensor.Bool, rest[:n*size], t.DType)
		count, rest = count+n-bytes.Count(block[:n], []byte{0}), rest[n*size:]
		c.env.Guard.Did(n * priceWindow)
	}
	return count
}

func nonZero(c *Call) {
	shape, count := c.In[0].Shape, c.countNonZero(c.In[0])
	out, flags := c.output(tensor.I64, len(shape), count), c.converted(c.In[0], tensor.Bool)
	c.charge(priceRun, out.Len())
	c.then(func() {
		dst, found := tensor.View[int64](out), 0
		for offset, flag := range flags.Data {
			if flag == 0 {
				continue
			}
			for axis, size := range slices.Backward(shape) {
				dst[axis*count+found], offset = int64(offset%size), offset/size
			}
			found++
		}
	})
}

func compress(c *Call) {
	in, condition := c.In[0], c.In[1]
	boolType(condition)
	needRank(condition, 1, 1)
	shape, axis := []int{in.Len()}, 0
	if c.attribute("axis", onnx.KindInt) != nil {
		shape, axis = slices.Clone(in.Shape), axisOf(c.int("axis", 0), len(in.Shape))
	}
	outer, n, inner := around(shape, axis)
	if shape[axis] = c.countNonZero(condition); bytes.LastIndexByte(condition.Data, 1) >= n {
		refuse("the condition keeps an index outside an axis of %d", n)
	}
	out, size, used := c.output(in.DType, shape...), inner*in.DType.Size(), min(n, condition.Len())
	c.charge(priceRun, outer, used)
	c.then(func() {
		dst := out.Data
		for o := range outer {
			for i, keep := range condition.Data[:used] {
				if keep != 0 {
					dst = dst[copy(dst, in.Data[(o*n+i)*size:][:size]):]
				}
			}
		}
	})
}
