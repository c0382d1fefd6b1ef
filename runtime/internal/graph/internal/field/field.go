// Package field runs the convolutional part of a graph: tensors of the shape
// [1, channels, rows, cols], and the operators that act on them locally. Every
// element takes an f32's place: an 8-bit integer as its value, an i32 as its bits.
//
// A store keeps a cell's channels side by side, as the kernels want them. A view
// reads stores through a map of rows and a map of columns, so slices, pads, wraps
// and joins move nothing. Rows or columns that would be computed from the same
// sources, as those of a wrapped margin are, are computed once. And a store
// computes only the cells that its readers demand in that run.
//
// None of this changes a bit: each value has the operations, in the order, that
// package ops gives it. Every constructor returns nil if given nil, or if fields
// cannot do the job within the program's budget.
package field

import (
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	maxSide     = 1 << 10
	maxChannels = 1 << 12
	maxParts    = 64
)

// Step is a piece of work. Its tensors need buffers before it runs.
type Step struct {
	Run           func()
	Reads, Writes []*tensor.Tensor
	// Export is set if the step fills a plain tensor, which is the last of Writes.
	Export *Export
}

// Program builds the steps of one plan's fields, and tells them what to compute.
type Program struct {
	// Guard watches the next run.
	Guard *guard.Guard

	kernels      *kernel.Set
	emit         func(Step)
	bytes, limit int

	stores  []*store
	exports []*Export
	// cells is what this run needs of the sparse exports.
	cells []kernel.Cell
	batch [192]kernel.Cell
}

// NewProgram hands each step to emit, in order. Its tables take about limit bytes at most.
func NewProgram(kernels *kernel.Set, limit int, emit func(Step)) *Program {
	return &Program{kernels: kernels, limit: limit, emit: emit}
}

// Bytes is the size of the program's tables.
func (p *Program) Bytes() int { return p.bytes }

// afford counts tables of so many entries against the budget.
func (p *Program) afford(tables, entries int) bool {
	bytes := tables * (64 + 8*entries)
	if p.bytes+bytes > p.limit {
		return false
	}
	p.bytes += bytes
	return true
}

// Holds reports whether t has the type and shape of a field.
func Holds(t *tensor.Tensor) bool { return len(t.Shape) == 4 && Imports(t) }

// Imports reports whether Import takes t: a field, or one that lacks leading axes.
func Imports(t *tensor.Tensor) bool {
	channels, rows, cols := extentOf(t.Shape)
	return (t.DType == tensor.F32 || t.DType == tensor.I32 || isByte(t)) && len(t.Shape) <= 4 && t.Len() > 0 &&
		t.Len() == channels*rows*cols && channels <= maxChannels && max(rows, cols) <= maxSide
}

func isByte(t *tensor.Tensor) bool { return t.DType == tensor.I8 || t.DType == tensor.U8 }

func extentOf(shape []int) (channels, rows, cols int) {
	all := append([]int{1, 1, 1}, shape...)
	return all[len(all)-3], all[len(all)-2], all[len(all)-1]
}

// store is computed cells. One more row and one more column, which hold zeros if
// the store is padded, are where maps send what lies outside.
type store struct {
	data                 *tensor.Tensor
	channels, rows, cols int
	padded               bool
	// sources is what a cell reads. An import has none, and is all or nothing.
	sources []source
	demand  demand
}

func (p *Program) newStore(channels, rows, cols int) *store {
	s := &store{channels: channels, rows: rows, cols: cols}
	s.data = scratch((rows + 1) * s.rowStep())
	p.stores = append(p.stores, s)
	return s
}

// scratch describes a buffer that kernels may run over the end of.
func scratch(n int) *tensor.Tensor {
	return &tensor.Tensor{DType: tensor.F32, Shape: []int{n + kernel.Slack}}
}

func (s *store) rowStep() int      { return (s.cols + 1) * s.channels }
func (s *store) floats() []float32 { return tensor.View[float32](s.data) }

// finish zeroes the extra row and column, which computing may have run over.
func (s *store) finish() {
	if !s.padded {
		return
	}
	data := s.floats()
	for row := range s.rows {
		clear(data[row*s.rowStep()+s.cols*s.channels:][:s.channels])
	}
	clear(data[s.rows*s.rowStep():])
}
