package ops

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// offsets has an element offset, or a step, for each operand of a walk.
type offsets [3]int

// walk visits a shape in row-major order, a row at a time, keeping an offset in
// each operand. Axes that every operand crosses evenly are merged into longer rows.
type walk struct {
	sizes []int
	steps []offsets
	// A row has n elements, along which the operands move by step.
	n    int
	step offsets
}

// newWalk takes each operand's step along each axis.
func newWalk(shape []int, operands ...[]int) *walk {
	w := &walk{sizes: []int{1}, steps: []offsets{{}}}
	for axis, size := range shape {
		var step, whole offsets
		for i, steps := range operands {
			step[i], whole[i] = steps[axis], steps[axis]*size
		}
		switch last := len(w.sizes) - 1; {
		case size == 1:
		case w.sizes[last] == 1 || w.steps[last] == whole:
			w.sizes[last] *= size
			w.steps[last] = step
		default:
			w.sizes, w.steps = append(w.sizes, size), append(w.steps, step)
		}
	}
	last := len(w.sizes) - 1
	w.sizes, w.steps, w.n, w.step = w.sizes[:last], w.steps[:last], w.sizes[last], w.steps[last]
	return w
}

// rows yields where each row starts in the shape itself and in the operands.
func (w *walk) rows(yield func(int, offsets) bool) {
	var index [onnx.MaxRank]int
	var at offsets
	for start, end := 0, w.n*tensor.Product(w.sizes); start < end && yield(start, at); start += w.n {
		for axis := len(w.sizes) - 1; axis >= 0; axis-- {
			step := &w.steps[axis]
			if index[axis]++; index[axis] < w.sizes[axis] {
				at = offsets{at[0] + step[0], at[1] + step[1], at[2] + step[2]}
				break
			}
			back := index[axis] - 1
			at = offsets{at[0] - back*step[0], at[1] - back*step[1], at[2] - back*step[2]}
			index[axis] = 0
		}
	}
}

// stepsOf returns the steps of a row-major shape that is broadcast to rank axes.
func stepsOf(shape []int, rank int) []int {
	steps, step := make([]int, rank), 1
	for i, size := range slices.Backward(shape) {
		if size != 1 {
			steps[rank-len(shape)+i] = step
		}
		step *= size
	}
	return steps
}

// broadcast returns the shape that both stretch to.
func broadcast(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, size := range b {
		switch have := &shape[len(a)-len(b)+i]; {
		case *have == 1:
			*have = size
		case size != 1 && size != *have:
			refuse("shapes %v and %v do not broadcast", a, b)
		}
	}
	return shape
}

// loop is an elementwise function over runs of equal length. dst may be a.
type loop func(dst, a, b, c []byte)

// apply adds a step that sets out to f of up to three inputs, broadcast to its shape.
func (c *Call) apply(f loop, out *tensor.Tensor, in ...*tensor.Tensor) {
	const block, longestRun = 512, 1 << 12
	var steps [][]int
	for _, t := range in {
		if !slices.Equal(broadcast(out.Shape, t.Shape), out.Shape) {
			refuse("%v does not broadcast to %v", t, out.Shape)
		}
		steps = append(steps, stepsOf(t.Shape, len(out.Shape)))
	}
	w := newWalk(out.Shape, steps...)
	c.charge(priceRun, max(0, tensor.Product(w.sizes)-1))
	c.surcharge(surchargeSetup, max(0, tensor.Product(w.sizes)-1))
	// An input that stands still along a row is repeated into a buffer.
	var repeated [3]*tensor.Tensor
	run := min(w.n, longestRun)
	for i, t := range in {
		if w.step[i] == 0 && w.n > 1 {
			run = min(w.n, block)
			repeated[i] = c.temp(t.DType, run)
		}
	}
	c.then(func() {
		var args [3][]byte
		filled, width := offsets{-1, -1, -1}, out.DType.Size()
		for start, at := range w.rows {
			for done := 0; done < w.n; done += run {
				n := min(run, w.n-done)
				for i, t := range in {
					size := t.DType.Size()
					if repeated[i] == nil {
						args[i] = t.Data[(at[i]+done)*size:][:n*size]
						continue
					}
					if filled[i] != at[i] {
						filled[i] = at[i]
						fill(repeated[i].Data, t.Data[at[i]*size:][:size])
					}
					args[i] = repeated[i].Data[:n*size]
				}
				f(out.Data[(start+done)*width:][:n*width], args[0], args[1], args[2])
				c.env.Guard.Did(n * priceSmooth)
			}
		}
	})
}

// fill repeats an element through dst. An empty element is zero.
func fill(dst, element []byte) {
	if len(element) == 0 {
		clear(dst)
		return
	}
	for n := copy(dst, element); n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

// stride adds a step that fills out by walking in with the given steps.
func (c *Call) stride(out, in *tensor.Tensor, steps []int) {
	c.strideBy(out, in, newWalk(out.Shape, steps))
}

// strideBy is stride for a walk over any shape that has as many elements as out.
func (c *Call) strideBy(out, in *tensor.Tensor, w *walk) {
	c.surcharge(surchargeRow, tensor.Product(w.sizes))
	if w.step[0] > 1 {
		c.surcharge(surchargeElement, out.Len())
	}
	c.then(func() { elementsOf(out.DType).stride(out.Data, in.Data, w) })
}

func (numbers[T, _]) stride(out, in []byte, w *walk) {
	dst, src, step := tensor.As[T](out), tensor.As[T](in), w.step[0]
	for start, at := range w.rows {
		row := dst[start:][:w.n]
		if step == 1 {
			copy(row, src[at[0]:])
			continue
		}
		for i := range row {
			row[i] = src[at[0]+i*step]
		}
	}
}
