package ops

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// index reads an index into an axis of n. One that is outside fails the run.
func (c *Call) index(indices *tensor.Tensor, i, n int) (int, bool) {
	index := int(indexAt(indices, i))
	if index < -n || index >= n {
		c.err = fmt.Errorf("index %d is outside an axis of %d", index, n)
		return 0, false
	}
	if index < 0 {
		index += n
	}
	return index, true
}

// gathered declares a gather's output.
func (c *Call) gathered(shape []int) *tensor.Tensor {
	checkIndices(c.In[1])
	c.charge(priceSmooth, c.In[1].Len())
	c.Fallible = true
	return c.output(c.In[0].DType, shape...)
}

func gather(c *Call) {
	in, indices := c.In[0], c.In[1]
	axis := axisOf(c.int("axis", 0), len(in.Shape))
	out := c.gathered(slices.Concat(in.Shape[:axis], indices.Shape, in.Shape[axis+1:]))
	outer, n, inner := around(in.Shape, axis)
	size, count := inner*in.DType.Size(), indices.Len()
	c.surcharge(surchargeElement, outer, count)
	c.then(func() {
		dst := out.Data
		for o := range outer {
			for i := range count {
				index, ok := c.index(indices, i, n)
				if !ok {
					return
				}
				dst = dst[copy(dst, in.Data[(o*n+index)*size:][:size]):]
			}
		}
	})

	const fewIndices = 1024
	if !known(indices) || len(indices.Shape) != 1 || count > fewIndices {
		return
	}
	for i := range count {
		if _, ok := c.index(indices, i, n); !ok {
			return
		}
	}
	maps := make([]func(int) int, len(in.Shape))
	maps[axis] = func(i int) int { return (int(indexAt(indices, i)) + n) % n }
	c.Form, c.Fallible = Remap{maps}, false
}

func gatherElements(c *Call) {
	in, visit := c.In[0], c.indexedElements()
	out, size := c.gathered(c.In[1].Shape), in.DType.Size()
	move := func(i, offset int) { copy(out.Data[i*size:], in.Data[offset*size:][:size]) }
	c.then(func() { visit(move) })
}

// indexedElements returns a function that visits each index in the second input,
// with the offset of the element that it names in the first.
func (c *Call) indexedElements() func(each func(i, offset int)) {
	in, indices := c.In[0], c.In[1]
	rank := len(in.Shape)
	axis := axisOf(c.int("axis", 0), rank)
	needRank(indices, rank, rank)
	for i, size := range indices.Shape {
		if i != axis && size > in.Shape[i] {
			refuse("indices %v do not fit %v", indices, in)
		}
	}
	steps := stepsOf(in.Shape, rank)
	step := steps[axis]
	steps[axis] = 0
	w := newWalk(indices.Shape, steps)
	return func(each func(i, offset int)) {
		for start, at := range w.rows {
			for i := range w.n {
				index, ok := c.index(indices, start+i, in.Shape[axis])
				if !ok {
					return
				}
				each(start+i, at[0]+i*w.step[0]+index*step)
			}
		}
	}
}

func gatherND(c *Call) {
	in, indices, batch := c.In[0], c.In[1], c.int("batch_dims", 0)
	last := len(indices.Shape) - 1
	if batch < 0 || batch > last || indices.Shape[last] < 1 || batch+indices.Shape[last] > len(in.Shape) ||
		!slices.Equal(in.Shape[:batch], indices.Shape[:batch]) {
		refuse("indices %v do not fit %v with %d batch axes", indices, in, batch)
	}
	indexed, rest := in.Shape[batch:batch+indices.Shape[last]], in.Shape[batch+indices.Shape[last]:]
	out := c.gathered(slices.Concat(indices.Shape[:last], rest))
	size, perBatch := tensor.Product(rest)*in.DType.Size(), tensor.Product(indices.Shape[batch:last])
	c.then(func() {
		for i := range tensor.Product(indices.Shape[:last]) {
			offset, ok := c.indexedBlock(i/perBatch, i, indexed)
			if !ok {
				return
			}
			copy(out.Data[i*size:], in.Data[offset*size:][:size])
		}
	})
}

// indexedBlock reads tuple i of the second input, which has an index for each of
// some axes. It returns the number of the block that they name, in an outer one.
func (c *Call) indexedBlock(outer, i int, axes []int) (int, bool) {
	for axis, n := range axes {
		index, ok := c.index(c.In[1], i*len(axes)+axis, n)
		if !ok {
			return 0, false
		}
		outer = outer*n + index
	}
	return outer, true
}
