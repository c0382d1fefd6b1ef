package ops

import (
	"cmp"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// rotation turns pairs of elements in a head. The pairs start step apart, and a
// pair's second element is gap after its first.
type rotation struct {
	out, cos, sin    *tensor.Tensor
	pairs, step, gap int
}

func rotaryEmbedding(c *Call) {
	in, positions := c.In[0], c.optional(3)
	shape := c.headShape(in, "num_heads")
	batch, heads, length, size := shape[0], shape[1], shape[2], shape[3]
	r := c.rotation(batch, length, size)
	steps, turn := stepsOf(shape, 4), rotate[float32]
	if len(in.Shape) == 3 {
		steps[1], steps[2] = size, heads*size
	}
	if in.DType == tensor.F64 {
		turn = rotate[float64]
	}
	c.charge(priceWindow, in.Len())
	c.charge(2*priceRun, batch, heads, length)
	c.Fallible = positions != nil
	c.then(func() {
		copy(r.out.Data, in.Data)
		for token := range batch * length {
			row, ok := token, true
			if positions != nil {
				row, ok = c.index(positions, token, r.cos.Shape[0])
			}
			if !ok {
				return
			}
			first := token/length*steps[0] + token%length*steps[2]
			for head := range heads {
				turn(r, first+head*steps[1], row)
			}
		}
	})
}

// rotation checks the tables of cosines and sines, and declares the output.
func (c *Call) rotation(batch, length, size int) *rotation {
	turned := cmp.Or(c.int("rotary_embedding_dim", 0), size)
	if turned < 0 || turned > size || turned%2 != 0 {
		refuse("it cannot turn %d elements of a head of %d in pairs", turned, size)
	}
	r := &rotation{c.output(floatType(c.In[:3]...), c.In[0].Shape...), c.In[1], c.In[2], turned / 2, 1, turned / 2}
	if c.flag("interleaved") {
		r.step, r.gap = 2, 1
	}
	want := []int{batch, length, r.pairs}
	if positions := c.optional(3); positions != nil {
		if checkIndices(positions); !slices.Equal(positions.Shape, want[:2]) {
			refuse("positions %v must have the shape %v", positions, want[:2])
		}
		needRank(r.cos, 2, 2)
		want = []int{r.cos.Shape[0], r.pairs}
	}
	if !slices.Equal(r.cos.Shape, want) || !slices.Equal(r.sin.Shape, want) {
		refuse("cosines %v and sines %v must have the shape %v", r.cos, r.sin, want)
	}
	return r
}

// rotate turns the head at an offset by a row of the tables.
func rotate[T float](r *rotation, offset, row int) {
	head, sines := tensor.View[T](r.out)[offset:], tensor.View[T](r.sin)[row*r.pairs:]
	for i, cos := range tensor.View[T](r.cos)[row*r.pairs:][:r.pairs] {
		pair, sin := head[i*r.step:], sines[i]
		x, y := pair[0], pair[r.gap]
		pair[0], pair[r.gap] = T(cos*x)-T(sin*y), T(sin*x)+T(cos*y)
	}
}
