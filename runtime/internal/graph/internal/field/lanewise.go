package field

import (
	"math/bits"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// maxPoolTaps is the largest window that is worth a view for each position.
const maxPoolTaps = 16

// Lanewise is a chain of ops.Lanewise, of views that broadcast to shape.
func (p *Program) Lanewise(views []*View, shape []int, funcs ...ops.Lanewise) *View {
	for i, v := range views {
		views[i] = p.stretched(v, shape[2], shape[3])
	}
	return p.combine(views, shape[1], funcs)
}

func (p *Program) stretched(v *View, rows, cols int) *View {
	if v == nil || !p.afford(len(v.parts), rows+cols) {
		return nil
	}
	return v.moved(rows, cols, func(i int) int { return i % v.rows }, func(i int) int { return i % v.cols })
}

// Pool is ops.Pool.
func (p *Program) Pool(v *View, pool ops.Pool) *View {
	down, across := pool.Window[1], pool.Window[2]
	if v == nil || pool.Taps() > maxPoolTaps || !p.afford(pool.Taps()*len(v.parts), down.Out+across.Out) {
		return nil
	}
	var views []*View
	for tap := range pool.Taps() {
		row := func(i int) int { return down.Source(i, tap/across.Size) }
		col := func(i int) int { return across.Source(i, tap%across.Size) }
		views = append(views, v.moved(down.Out, across.Out, row, col))
	}
	if !pool.Average {
		return p.combine(views, v.channels, slices.Repeat([]ops.Lanewise{{Func: kernel.Max, Binary: true}}, len(views)-1))
	}
	count := p.Import(tensor.Of(tensor.F32, []float32{float32(len(views))}))
	funcs := append(slices.Repeat([]ops.Lanewise{{Func: kernel.Add, Binary: true}}, len(views)-1), ops.Lanewise{Func: kernel.Div, Binary: true})
	return p.combine(append(views, p.stretched(count, down.Out, across.Out)), v.channels, funcs)
}

// combine starts from the first view and applies each function in turn; a binary
// one takes the next view. A view of one channel stands for all.
func (p *Program) combine(views []*View, channels int, funcs []ops.Lanewise) *View {
	return p.cellwise(views, nil, channels, channels, func(dst []float32, readers []*reader, row, from, to int) {
		sofar := readers[0].read(row, from, to)
		if len(funcs) == 0 {
			copy(dst, sofar)
		}
		for _, f := range funcs {
			var next []float32
			if f.Binary {
				readers = readers[1:]
				next = readers[0].read(row, from, to)
			}
			p.kernels.Map(f.Func, f.Params, dst, sofar, next)
			sofar = dst
		}
	})
}

// runFunc computes a row's cells from one column up to another. dst is whole strides.
type runFunc func(dst []float32, readers []*reader, row, from, to int)

// cellwise makes a store of so many channels, each cell of which is computed from
// the same cell of the views, read at the given width, and perhaps from a tensor also.
func (p *Program) cellwise(views []*View, also *tensor.Tensor, width, channels int, compute runFunc) *View {
	var sources []source
	for _, v := range views {
		if v == nil || !p.afford(len(v.parts), v.rows+v.cols) {
			return nil
		}
		for _, part := range v.parts {
			sources = append(sources, source{part.store, [][]int32{part.rows}, [][]int32{part.cols}})
		}
	}
	out := p.derive(channels, sources)
	s := out.parts[0].store
	step := Step{Reads: []*tensor.Tensor{also}, Writes: []*tensor.Tensor{s.data}}
	var readers []*reader
	for _, v := range views {
		kept := &View{parts: slices.Clone(v.parts), channels: v.channels, rows: s.rows, cols: s.cols}
		for i := range kept.parts {
			kept.parts[i].rows, kept.parts[i].cols = sources[i].rows[0], sources[i].cols[0]
		}
		r := newReader(kept, width)
		sources, readers = sources[len(kept.parts):], append(readers, r)
		step.Reads, step.Writes = append(step.Reads, v.tensors()...), append(step.Writes, r.buffer)
	}
	step.Run = func() {
		if s.demand.some {
			s.computeDemanded(readers, compute)
			s.finish()
		}
	}
	p.emit(step)
	return out
}

// computeDemanded also computes the cells between those demanded, from whatever
// their sources hold: long runs cost less than finding short ones.
func (s *store) computeDemanded(readers []*reader, compute runFunc) {
	for _, r := range readers {
		r.begin()
	}
	for row := range s.rows {
		for i := range s.demand.words {
			word := s.word(row, i)
			if word == 0 {
				continue
			}
			from, to := 64*i+bits.TrailingZeros64(word), 64*i+bits.Len64(word)
			n := ((to-from)*s.channels + kernel.Stride - 1) &^ (kernel.Stride - 1)
			compute(s.floats()[row*s.rowStep()+from*s.channels:][:n], readers, row, from, to)
		}
	}
}
