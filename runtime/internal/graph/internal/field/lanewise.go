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

// Lanewise is ops.Lanewise of views that broadcast to shape.
func (p *Program) Lanewise(views []*View, shape []int, f ops.Lanewise) *View {
	for i, v := range views {
		views[i] = p.stretched(v, shape[2], shape[3])
	}
	return p.combine(views, shape[1], []ops.Lanewise{f})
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
	step := Step{Writes: []*tensor.Tensor{s.data}}
	var readers []*reader
	for _, v := range views {
		kept := &View{parts: slices.Clone(v.parts), channels: v.channels, rows: s.rows, cols: s.cols}
		for i := range kept.parts {
			kept.parts[i].rows, kept.parts[i].cols = sources[i].rows[0], sources[i].cols[0]
		}
		r := newReader(kept, channels)
		sources, readers = sources[len(kept.parts):], append(readers, r)
		step.Reads, step.Writes = append(step.Reads, v.tensors()...), append(step.Writes, r.buffer)
	}
	step.Run = func() {
		if s.demand.some {
			p.combineDemanded(s, readers, funcs)
			s.finish()
		}
	}
	p.emit(step)
	return out
}

// combineDemanded also computes the cells between those demanded, from whatever
// their sources hold: long runs cost less than finding short ones.
func (p *Program) combineDemanded(s *store, readers []*reader, funcs []ops.Lanewise) {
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
			dst, sofar := s.floats()[row*s.rowStep()+from*s.channels:][:n], readers[0].read(row, from, to)
			if len(funcs) == 0 {
				copy(dst, sofar)
			}
			for k, f := range funcs {
				var next []float32
				if f.Binary {
					next = readers[k+1].read(row, from, to)
				}
				p.kernels.Map(f.Func, f.Params, dst, sofar, next)
				sofar = dst
			}
		}
	}
}
