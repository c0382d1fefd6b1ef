package field

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Words computes a chain that gives the input of a convolution of integers, in the form that it reads.
func (p *Program) Words(ch Chain, c *ops.Convolution) *View {
	shape := c.Input.Shape
	if !Holds(c.Input) {
		return nil
	}
	values := scratch(longestRun * shape[1])
	step := Step{Reads: append(slices.Clip(ch.Reads), c.Zero), Writes: []*tensor.Tensor{values}}
	return p.cellwise(p.spread(ch, shape).Views, step, shape[1], shape[1]/c.Terms, func(dst []float32, readers []*reader, row, from, to int) {
		run := tensor.View[float32](values)[:inStrides((to-from)*shape[1])]
		p.kernels.Words(dst, p.apply(ch.Funcs, run, readers, row, from, to), ops.ZeroPoint(c.Zero), c.Terms)
	})
}

// Fit adds the step that sets the scale and zero point of an ops.Ranged. It reads every cell of v.
func (p *Program) Fit(v *View, f ops.Ranged) {
	n := v.cols * v.channels
	r, extremes := newReader(v, v.channels), scratch(2*n)
	p.exports = append(p.exports, &Export{view: v})
	p.emit(Step{Reads: v.tensors(), Writes: []*tensor.Tensor{r.buffer, extremes, f.Scale, f.Zero}, Run: func() {
		lows, highs := tensor.View[float32](extremes)[:n], tensor.View[float32](extremes)[n:2*n]
		clear(extremes.Data)
		r.begin(v.cols)
		for row := range v.rows {
			cells := r.read(row, 0, v.cols)
			p.kernels.Map(kernel.Min, kernel.Params{}, lows, lows, cells)
			p.kernels.Map(kernel.Max, kernel.Params{}, highs, highs, cells)
		}
		f.Fit(lows, highs)
	}})
}
