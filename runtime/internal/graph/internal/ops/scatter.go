package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// scattered declares a scatter's output, which starts as a copy of the first input.
// The function writes block i of the updates over a block of the output. Updates
// are written in row-major order, which settles what repeated indices give.
func (c *Call) scattered(blockLen int) func(i, block int) {
	in, indices, updates := c.In[0], c.In[1], c.In[2]
	checkIndices(indices)
	out, size := c.output(sameType(in, updates), in.Shape...), blockLen*in.DType.Size()
	c.charge(2*priceRun, indices.Len())
	c.charge(priceElement, updates.Len())
	c.Fallible = true
	c.then(func() { copy(out.Data, in.Data) })

	name := c.choice("reduction", "none", "add", "mul", "max", "min")
	if name == "none" {
		return func(i, block int) { copy(out.Data[block*size:], updates.Data[i*size:][:size]) }
	}
	f := map[string]function{"add": add, "mul": multiply, "max": greatest, "min": least}[name]
	if f == add && in.DType == tensor.Bool {
		f = greatest
	}
	c.charge(priceSmooth, updates.Len())
	c.chargeRunningProduct(f, updates)
	combine := elementsOf(in.DType).function(f)
	return func(i, block int) {
		dst := out.Data[block*size:][:size]
		combine(dst, dst, updates.Data[i*size:][:size], nil)
	}
}

func scatterElements(c *Call) {
	if indices, updates := c.In[1], c.In[2]; !slices.Equal(indices.Shape, updates.Shape) {
		refuse("indices %v and updates %v must have one shape", indices, updates)
	}
	visit, write := c.indexedElements(), c.scattered(1)
	c.then(func() { visit(write) })
}

func scatterND(c *Call) {
	in, indices, updates := c.In[0], c.In[1], c.In[2]
	last := len(indices.Shape) - 1
	if last < 0 || indices.Shape[last] < 1 || indices.Shape[last] > len(in.Shape) {
		refuse("indices %v do not fit %v", indices, in)
	}
	indexed, rest := in.Shape[:indices.Shape[last]], in.Shape[indices.Shape[last]:]
	if want := slices.Concat(indices.Shape[:last], rest); !slices.Equal(updates.Shape, want) {
		refuse("updates %v must have the shape %v", updates, want)
	}
	write := c.scattered(tensor.Product(rest))
	c.then(func() {
		for i := range tensor.Product(indices.Shape[:last]) {
			block, ok := c.indexedBlock(0, i, indexed)
			if !ok {
				return
			}
			write(i, block)
		}
	})
}
