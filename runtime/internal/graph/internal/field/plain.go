package field

import (
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Import makes a field of a plain tensor that Imports accepts.
func (p *Program) Import(t *tensor.Tensor) *View {
	channels, rows, cols := extentOf(t.Shape)
	if !p.afford(1, rows+cols) {
		return nil
	}
	s, planes := p.newStore(channels, rows, cols), t
	writes := []*tensor.Tensor{s.data}
	if t.DType == tensor.U8 {
		planes = scratch(t.Len())
		writes = append(writes, planes)
	}
	p.emit(Step{Reads: []*tensor.Tensor{t}, Writes: writes, Run: func() {
		if !s.demand.some {
			return
		}
		if planes != t {
			p.kernels.Widen(tensor.View[float32](planes)[:t.Len()], ops.BytesOf(t), 0, 1)
		}
		for row := range rows {
			if cells := s.floats()[row*s.rowStep():]; t.DType == tensor.I8 {
				p.kernels.InterleaveI8(cells, tensor.View[int8](t)[row*cols:], channels, rows*cols, cols)
			} else {
				p.kernels.Interleave(cells, tensor.View[float32](planes)[row*cols:], channels, rows*cols, cols)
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
	wide, writes := t, []*tensor.Tensor{r.buffer}
	if isByte(t) {
		wide = scratch(t.Len())
		writes = append(writes, wide)
	}
	p.emit(Step{Export: e, Reads: v.tensors(), Writes: append(writes, t), Run: func() {
		planes, step := tensor.View[float32](wide), v.rows*v.cols
		if r.begin(v.cols); !e.Sparse {
			for row := range v.rows {
				p.kernels.Deinterleave(planes[row*v.cols:], r.read(row, 0, v.cols), v.channels, step, v.cols)
			}
			if wide != t {
				p.kernels.Narrow(t.Data, planes)
			}
			return
		}
		for _, c := range p.cells {
			row, col := int(c.Row), int(c.Col)
			for channel, x := range r.read(row, col, col+1)[:v.channels] {
				if at := channel*step + row*v.cols + col; wide == t {
					planes[at] = x
				} else {
					t.Data[at] = byte(int32(x))
				}
			}
		}
	}})
}
