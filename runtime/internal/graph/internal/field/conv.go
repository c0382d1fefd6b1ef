package field

import (
	"math/bits"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Convolve is ops.Convolution up to its sums, with weights that are kept, and then Relu if asked.
// One of integers reads a view from Words.
func (p *Program) Convolve(v *View, c *ops.Convolution, relu bool) *View {
	if v != nil && c.Depthwise && len(v.parts) > 1 {
		v = p.combine(Chain{Views: []*View{v}}, v.channels)
	}
	if v == nil || c.Groups > maxParts {
		return nil
	}
	var groups []*View
	for g := range c.Groups {
		n := c.GroupChannels() / max(1, c.Terms)
		job := &kernel.Job{Weights: c.Packed()[g*c.PackedLen():], Outputs: c.Outputs, Depthwise: c.Depthwise, Integer: c.Terms > 0, Relu: relu}
		groups = append(groups, p.convolve(v.picked(n, func(i int) int { return g*n + i }), c.Window, job))
	}
	return p.Join(groups, 1)
}

func (p *Program) convolve(v *View, w *ops.Window, job *kernel.Job) *View {
	down, across := w[1], w[2]
	if v == nil || !p.afford(len(v.parts)*(down.Size+across.Size), max(down.Out, across.Out)) || !p.afford(len(v.parts)*w.Taps(), 8) {
		return nil
	}
	sources := make([]source, len(v.parts))
	for i, part := range v.parts {
		s := &sources[i]
		s.store = part.store
		for k := range down.Size {
			s.rows = append(s.rows, part.mapRows(down.Out, func(i int) int { return down.Source(i, k) }))
		}
		for k := range across.Size {
			s.cols = append(s.cols, part.mapCols(across.Out, func(i int) int { return across.Source(i, k) }))
		}
	}
	out := p.derive(job.Outputs, sources)
	s := out.parts[0].store

	job.Taps = make([]kernel.Tap, w.Taps()*len(v.parts))
	for i, part := range v.parts {
		rows, cols := scaled(sources[i].rows, part.store.rowStep(), 0), scaled(sources[i].cols, part.store.channels, part.first)
		for tap := range w.Taps() {
			job.Taps[tap*len(v.parts)+i] = kernel.Tap{Rows: rows[tap/across.Size], Cols: cols[tap%across.Size], Channels: part.channels}
		}
	}
	job.RowStep, job.ColStep = s.rowStep(), s.channels
	p.emit(Step{Reads: v.tensors(), Writes: []*tensor.Tensor{s.data}, Run: func() {
		if job.Out == nil {
			job.Out = s.floats()
			for i := range job.Taps {
				job.Taps[i].X = v.parts[i%len(v.parts)].store.floats()
			}
		}
		if s.demand.some {
			job.Guard = p.Guard
			p.convolveDemanded(job, s)
			s.finish()
		}
	}})
	return out
}

// scaled turns tables of indices into tables of offsets.
func scaled(tables [][]int32, step, first int) (offsets [][]int32) {
	for _, table := range tables {
		row := make([]int32, len(table))
		for i, index := range table {
			row[i] = index*int32(step) + int32(first)
		}
		offsets = append(offsets, row)
	}
	return offsets
}

func (p *Program) convolveDemanded(job *kernel.Job, s *store) {
	n := 0
	for row := range s.rows {
		for i := range s.demand.words {
			for word := s.word(row, i); word != 0; word &= word - 1 {
				p.batch[n] = kernel.Cell{Row: int32(row), Col: int32(64*i + bits.TrailingZeros64(word))}
				if n++; n == len(p.batch) {
					p.kernels.Convolve(job, p.batch[:])
					n = 0
				}
			}
		}
	}
	p.kernels.Convolve(job, p.batch[:n])
}
