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

// longestRun is the most cells that are computed at a time.
const longestRun = 64

// Chain starts from its first view and applies each function in turn; a binary
// one takes the next view. The views broadcast.
type Chain struct {
	Views []*View
	Funcs []ops.Lanewise
	// Reads are the tensors that varying parameters come from.
	Reads []*tensor.Tensor
}

// Lanewise computes a chain whose result has the given shape.
func (p *Program) Lanewise(ch Chain, shape []int) *View {
	if len(ch.Funcs) == 0 {
		return ch.Views[0]
	}
	return p.combine(p.spread(ch, shape), shape[1])
}

// spread gives each of a chain's views the rows and columns of shape.
func (p *Program) spread(ch Chain, shape []int) Chain {
	for i, v := range ch.Views {
		ch.Views[i] = p.stretched(v, shape[2], shape[3])
	}
	return ch
}

// Rearranges reports whether one output of an ops.Remap only moves whole cells, and adds no zeros.
func Rearranges(shape []int, axes []func(int) int) bool {
	for axis, source := range axes {
		for i := 0; source != nil && i < shape[axis]; i++ {
			if axis < 2 || source(i) < 0 {
				return false
			}
		}
	}
	return true
}

// Rearrange is Remap of a chain's result, from one shape to another, for axes that Rearranges accepts.
func (p *Program) Rearrange(ch Chain, from, to []int, axes []func(int) int) Chain {
	for i, v := range p.spread(ch, from).Views {
		ch.Views[i] = p.Remap(v, to, axes)
	}
	return ch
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
		return p.combine(Chain{Views: views, Funcs: slices.Repeat([]ops.Lanewise{{Func: kernel.Max, Binary: true}}, len(views)-1)}, v.channels)
	}
	count := p.Import(tensor.Of(tensor.F32, []float32{float32(len(views))}))
	funcs := append(slices.Repeat([]ops.Lanewise{{Func: kernel.Add, Binary: true}}, len(views)-1), ops.Lanewise{Func: kernel.Div, Binary: true})
	return p.combine(Chain{Views: append(views, p.stretched(count, down.Out, across.Out)), Funcs: funcs}, v.channels)
}

// combine computes a chain whose views have the same cells. A view of one channel stands for all.
func (p *Program) combine(ch Chain, channels int) *View {
	return p.cellwise(ch.Views, Step{Reads: ch.Reads}, channels, channels, func(dst []float32, readers []*reader, row, from, to int) {
		if result := p.apply(ch.Funcs, dst, readers, row, from, to); len(ch.Funcs) == 0 {
			copy(dst, result)
		}
	})
}

// apply returns a chain's result for a run of cells. It is in dst, if there are any functions.
func (p *Program) apply(funcs []ops.Lanewise, dst []float32, readers []*reader, row, from, to int) []float32 {
	sofar := readers[0].read(row, from, to)
	for i := range funcs {
		var next []float32
		f := &funcs[i]
		if f.Binary {
			readers = readers[1:]
			next = readers[0].read(row, from, to)
		}
		params := f.Params
		if f.Varying != nil {
			params = f.Varying()
		}
		p.kernels.Map(f.Func, params, dst, sofar, next)
		sofar = dst
	}
	return sofar[:len(dst)]
}

// inStrides rounds a number of elements up to what the kernels take at a time.
func inStrides(n int) int { return (n + kernel.Stride - 1) &^ (kernel.Stride - 1) }

// runFunc computes a row's cells from one column up to another. dst is whole strides.
type runFunc func(dst []float32, readers []*reader, row, from, to int)

// cellwise makes a store of so many channels, each cell of which is computed from
// the same cell of the views, read at the given width. step lists any other tensors that it uses.
func (p *Program) cellwise(views []*View, step Step, width, channels int, compute runFunc) *View {
	var sources []source
	for _, v := range views {
		if v == nil || !p.afford(len(v.parts), v.rows+v.cols) {
			return nil
		}
		for _, part := range v.parts {
			sources = append(sources, source{store: part.store, rows: [][]int32{part.rows}, cols: [][]int32{part.cols}})
		}
	}
	out := p.derive(channels, sources)
	s := out.parts[0].store
	step.Reads, step.Writes = slices.Clip(step.Reads), append(step.Writes, s.data)
	var readers []*reader
	for _, v := range views {
		kept := &View{parts: slices.Clone(v.parts), channels: v.channels, rows: s.rows, cols: s.cols}
		for i := range kept.parts {
			kept.parts[i].rows, kept.parts[i].cols = sources[i].rows[0], sources[i].cols[0]
		}
		r := newReader(kept, width)
		r.aligned = r.runs != nil && sources[0].aligned
		sources, readers = sources[len(kept.parts):], append(readers, r)
		step.Reads, step.Writes = append(step.Reads, v.tensors()...), append(step.Writes, r.buffer)
	}
	narrow := 2*(s.cols+1) <= longestRun && !slices.ContainsFunc(readers, func(r *reader) bool { return !r.aligned && !r.uniform })
	step.Run = func() {
		switch {
		case !s.demand.some:
			return
		case s.demand.all && narrow:
			s.computeAcrossRows(readers, compute)
		default:
			s.computeDemanded(readers, compute)
		}
		s.finish()
	}
	p.emit(step)
	return out
}

// computeAcrossRows computes every cell of a narrow store, in runs that go on
// through the extra column to the next row. Its readers are aligned or uniform.
func (s *store) computeAcrossRows(readers []*reader, compute runFunc) {
	rows := min(s.rows, longestRun/(s.cols+1))
	for _, r := range readers {
		r.begin(rows * (s.cols + 1))
	}
	for row := 0; row < s.rows; row += rows {
		cells := min(rows, s.rows-row)*(s.cols+1) - 1
		compute(s.floats()[row*s.rowStep():][:inStrides(cells*s.channels)], readers, row, 0, cells)
	}
}

// computeDemanded also computes short gaps between the cells demanded, from whatever
// their sources hold: that costs less than starting another run.
func (s *store) computeDemanded(readers []*reader, compute runFunc) {
	for _, r := range readers {
		r.begin(s.cols)
	}
	data := s.floats()
	for row := range s.rows {
		for i := range s.demand.words {
			for word := s.word(row, i); word != 0; {
				from, to := firstRun(word)
				word &= ^uint64(0) << to
				from, to = from+64*i, to+64*i
				compute(data[row*s.rowStep()+from*s.channels:][:inStrides((to-from)*s.channels)], readers, row, from, to)
			}
		}
	}
}

// firstRun returns the span of a word's lowest bits, up to the first gap of eight.
func firstRun(word uint64) (from, to int) {
	from = bits.TrailingZeros64(word)
	ahead := word | word>>1
	ahead |= ahead >> 2
	ahead |= ahead >> 4
	return from, from + bits.TrailingZeros64(^(ahead >> from))
}
