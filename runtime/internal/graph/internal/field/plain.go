package field

import "github.com/rung-ladder/rung/runtime/internal/tensor"

// Import makes a field of a plain tensor that Imports accepts.
func (p *Program) Import(t *tensor.Tensor) *View {
	channels, rows, cols := extentOf(t.Shape)
	if !p.afford(1, rows+cols) {
		return nil
	}
	s := p.newStore(channels, rows, cols)
	p.emit(Step{Reads: []*tensor.Tensor{t}, Writes: []*tensor.Tensor{s.data}, Run: func() {
		if !s.demand.some {
			return
		}
		for row := range rows {
			if cells := s.floats()[row*s.rowStep():]; t.DType == tensor.I8 {
				p.kernels.InterleaveI8(cells, tensor.View[int8](t)[row*cols:], channels, rows*cols, cols)
			} else {
				p.kernels.Interleave(cells, tensor.View[float32](t)[row*cols:], channels, rows*cols, cols)
			}
		}
		s.finish()
	}})
	return viewOf(s, identity(rows), identity(cols))
}

// Export is a view that is written out as a plain tensor.
type Export struct {
	// Sparse, if set before the first run, writes only the cells given to Demand.
	Sparse bool
	view   *View
}

// Export adds the step that writes v to t.
func (p *Program) Export(v *View, t *tensor.Tensor) {
	e, r := &Export{view: v}, newReader(v, v.channels)
	p.exports = append(p.exports, e)
	p.emit(Step{Export: e, Reads: v.tensors(), Writes: []*tensor.Tensor{r.buffer, t}, Run: func() {
		planes, step := tensor.View[float32](t), v.rows*v.cols
		if r.begin(); !e.Sparse {
			for row := range v.rows {
				p.kernels.Deinterleave(planes[row*v.cols:], r.read(row, 0, v.cols), v.channels, step, v.cols)
			}
			return
		}
		for _, c := range p.cells {
			row, col := int(c.Row), int(c.Col)
			for channel, x := range r.read(row, col, col+1)[:v.channels] {
				planes[channel*step+row*v.cols+col] = x
			}
		}
	}})
}
