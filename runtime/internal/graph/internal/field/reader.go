package field

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// reader gives runs of a view's cells side by side: in place if they lie so, and
// otherwise copied to its buffer.
type reader struct {
	*View
	// width is the channels that it gives for a cell. A view of one is repeated.
	width  int
	buffer *tensor.Tensor
	// runs, for a view that is all the channels of one store, says how many cells
	// from each column on are neighbours there.
	runs []int32
	// uniform says that every cell is the same one.
	uniform bool
	// aligned says that it is a whole store, with its cells in their own places.
	aligned bool
	// In a run, inPlace is the first part's store, and gathered the buffer.
	inPlace, gathered []float32
}

func newReader(v *View, width int) *reader {
	r := &reader{View: v, width: width, buffer: scratch(max(v.cols, longestRun) * width), uniform: true}
	for _, p := range v.parts {
		r.uniform = r.uniform && slices.Min(p.rows) == slices.Max(p.rows) && slices.Min(p.cols) == slices.Max(p.cols)
	}
	if p := v.parts[0]; p.channels == width && p.store.channels == width {
		r.runs = make([]int32, v.cols)
		for col := v.cols - 1; col >= 0; col-- {
			if r.runs[col] = 1; col+1 < v.cols && p.cols[col+1] == p.cols[col]+1 {
				r.runs[col] += r.runs[col+1]
			}
		}
	}
	return r
}

// begin comes before a step's reads, which are of at most so many cells.
func (r *reader) begin(most int) {
	r.inPlace, r.gathered = r.parts[0].store.floats(), tensor.View[float32](r.buffer)
	if r.uniform {
		r.gather(0, 0, 1)
		cells := r.gathered[:most*r.width]
		for n := r.width; n < len(cells); n *= 2 {
			copy(cells[n:], cells[:n])
		}
	}
}

// read returns a row's cells from one column up to another, with slack after them.
func (r *reader) read(row, from, to int) []float32 {
	if r.aligned || r.runs != nil && int(r.runs[from]) >= to-from {
		return r.inPlace[r.parts[0].offset(row, from):]
	}
	if !r.uniform {
		r.gather(row, from, to)
	}
	return r.gathered
}

func (p *part) offset(row, col int) int {
	return int(p.rows[row])*p.store.rowStep() + int(p.cols[col])*p.store.channels + p.first
}

func (p *part) cell(row, col int) []float32 { return p.store.floats()[p.offset(row, col):] }

func (r *reader) gather(row, from, to int) {
	dst := r.gathered
	for col, n := from, 1; col < to; col += n {
		switch {
		case r.runs != nil:
			n = min(int(r.runs[col]), to-col)
			copy(dst[:n*r.width], r.parts[0].cell(row, col))
		case r.channels < r.width:
			x := r.parts[0].cell(row, col)[0]
			for i := range r.width {
				dst[i] = x
			}
		default:
			rest := dst
			for i := range r.parts {
				rest = rest[copy(rest[:r.parts[i].channels], r.parts[i].cell(row, col)):]
			}
		}
		dst = dst[n*r.width:]
	}
}
