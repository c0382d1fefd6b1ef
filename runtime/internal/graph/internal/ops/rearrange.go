package ops

import (
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// permuted returns a walk that takes the axes of a row-major shape in another order.
func permuted(shape []int, order ...int) *walk {
	var sizes, steps []int
	for _, axis := range order {
		sizes, steps = append(sizes, shape[axis]), append(steps, tensor.Product(shape[axis+1:]))
	}
	return newWalk(sizes, steps)
}

// blocks returns the input's four axes and the side of a block. depthFirst says
// that among the channels, the place in a block changes slowest.
func (c *Call) blocks() (batch, channels, rows, cols, side int, depthFirst bool) {
	needRank(c.In[0], 4, 4)
	if side = c.requiredInt("blocksize"); side < 1 {
		refuse(`attribute "blocksize" cannot be %d`, side)
	}
	shape := c.In[0].Shape
	return shape[0], shape[1], shape[2], shape[3], side, c.choice("mode", "DCR", "CRD") == "DCR"
}

func depthToSpace(c *Call) {
	in := c.In[0]
	batch, channels, rows, cols, side, depthFirst := c.blocks()
	if channels%(side*side) != 0 {
		refuse("the channels of %v do not make blocks of %d by %[2]d", in, side)
	}
	channels /= side * side
	out := c.output(in.DType, batch, channels, rows*side, cols*side)
	if depthFirst {
		c.strideBy(out, in, permuted([]int{batch, side, side, channels, rows, cols}, 0, 3, 4, 1, 5, 2))
	} else {
		c.strideBy(out, in, permuted([]int{batch, channels, side, side, rows, cols}, 0, 1, 4, 2, 5, 3))
	}
}

func spaceToDepth(c *Call) {
	in := c.In[0]
	batch, channels, rows, cols, side, depthFirst := c.blocks()
	if rows%side != 0 || cols%side != 0 {
		refuse("the rows and columns of %v do not make blocks of %d by %[2]d", in, side)
	}
	checkShape([]int{channels, side, side})
	out := c.output(in.DType, batch, channels*side*side, rows/side, cols/side)
	shape := []int{batch, channels, rows / side, side, cols / side, side}
	if depthFirst {
		c.strideBy(out, in, permuted(shape, 0, 3, 5, 1, 2, 4))
	} else {
		c.strideBy(out, in, permuted(shape, 0, 1, 3, 5, 2, 4))
	}
}

func reverseSequence(c *Call) {
	in, lengths := c.In[0], c.In[1]
	needRank(in, 2, onnx.MaxRank)
	batchAxis, timeAxis := c.int("batch_axis", 1), c.int("time_axis", 0)
	if min(batchAxis, timeAxis) != 0 || max(batchAxis, timeAxis) != 1 {
		refuse("the batch and time axes must be 0 and 1, in either order")
	}
	checkIndices(lengths)
	needLength(in.Shape[batchAxis], lengths)
	out, size := c.output(in.DType, in.Shape...), tensor.Product(in.Shape[2:])*in.DType.Size()
	steps, strides := in.Shape[timeAxis], [2]int{in.Shape[1] * size, size}
	c.charge(priceRun, lengths.Len(), steps)
	c.Fallible = true
	c.then(func() {
		for b := range lengths.Len() {
			n, first := bounded(indexAt(lengths, b)), b*strides[batchAxis]
			if n < 0 || n > steps {
				c.err = fmt.Errorf("sequence %d has the length %d, of %d steps", b, n, steps)
				return
			}
			for to := range steps {
				from := to
				if to < n {
					from = n - 1 - to
				}
				copy(out.Data[first+to*strides[timeAxis]:], in.Data[first+from*strides[timeAxis]:][:size])
			}
		}
	})
}
