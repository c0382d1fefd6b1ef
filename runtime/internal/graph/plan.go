package graph

import (
	"slices"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/field"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// plan runs a graph at one set of shapes, without allocating.
type plan struct {
	usage Usage
	// eager is set in place of the rest if the buffers do not pack well enough.
	eager bool

	steps   []step
	fields  *field.Program
	buffers []*buffer
	inputs  []*buffer
	outputs []*tensor.Tensor
	extents []extent
	// rows and cols are those of the output that is read at some cells, if any.
	rows, cols            int
	arenaBytes, heldBytes int
}

type step struct {
	run           func() error
	reads, writes []*tensor.Tensor
	// cellwise is as in ops.Call. An export can be told to give only some cells.
	cellwise bool
	export   *field.Export
}

// buffer is the bytes of one or more tensors that differ only in shape.
type buffer struct {
	tensors      []*tensor.Tensor
	size, offset int
	// first and last are the steps between which it is in use.
	first, last int
	// whole says that something reads more of it than the cells needed.
	whole bool
}

func (b *buffer) bind(data []byte) {
	for _, t := range b.tensors {
		t.Data = data
	}
}

func (p *plan) bind(arena []byte) {
	for _, b := range p.buffers {
		b.bind(arena[b.offset:][:b.size:b.size])
	}
}

func (p *plan) run(inputs []*tensor.Tensor, cells []kernel.Cell, watch *guard.Guard) error {
	for i, b := range p.inputs {
		b.bind(inputs[i].Data)
	}
	p.fields.Guard = watch
	p.fields.Demand(cells)
	for i := range p.steps {
		watch.Look()
		if err := p.steps[i].run(); err != nil {
			return err
		}
	}
	for i, out := range p.outputs {
		switch size := out.DType.Size(); p.extents[i] {
		case everything:
			quietNaNs(out.DType, out.Data)
		case someCells:
			for _, c := range cells {
				for at := int(c.Row)*p.cols + int(c.Col); at*size < len(out.Data); at += p.rows * p.cols {
					quietNaNs(out.DType, out.Data[at*size:][:size])
				}
			}
		}
	}
	return nil
}

// place gives each buffer the lowest offset that is free while it is in use.
// The buffers are in the order of their first steps.
func (p *plan) place() {
	const line = 64
	var live []*buffer // by offset
	for _, b := range p.buffers {
		live = slices.DeleteFunc(live, func(other *buffer) bool { return other.last < b.first })
		at := 0
		for ; at < len(live) && live[at].offset < b.offset+b.size; at++ {
			b.offset = (live[at].offset + live[at].size + line - 1) &^ (line - 1)
		}
		live = slices.Insert(live, at, b)
		p.arenaBytes = max(p.arenaBytes, (b.offset+b.size+line-1)&^(line-1))
	}
}
