package adapter

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// readable reads a tensor whose elements can be loaded.
func (m *Machine) readable(v value.Value) *tensor.Tensor {
	t := m.tensor(v)
	m.numeric(t.DType)
	return t
}

func (m *Machine) cast(args []value.Value) value.Value {
	t := m.readable(args[0])
	out := m.blank(m.numeric(m.dtype(args[1])), t.Shape, 0)
	for i := range t.Len() {
		store(out, i, saturated(out.DType, load(t, i).Float()))
	}
	return value.OfTensor(out)
}

func (m *Machine) normalize(args []value.Value) value.Value {
	t := m.readable(args[0])
	for _, arg := range args[1:] {
		if !arg.Number() {
			m.expected("a number", arg)
		}
	}
	mean, scale := args[1].Float(), 1.0
	if len(args) > 2 {
		scale = args[2].Float()
	}
	out := m.blank(tensor.F32, t.Shape, 0)
	for i := range t.Len() {
		store(out, i, saturated(tensor.F32, (load(t, i).Float()-mean)*scale))
	}
	return value.OfTensor(out)
}

func (m *Machine) argmax(args []value.Value) value.Value {
	t := m.readable(args[0])
	axis := m.axis(args[1], len(t.Shape))
	size, inner := t.Shape[axis], tensor.Product(t.Shape[axis+1:])
	if size == 0 {
		m.fail("axis %d of %v is empty", axis, t)
	}
	shape := slices.Delete(m.copyOf(t.Shape), axis, axis+1)
	m.chargeEach(max(t.Len(), emptyLists(shape, tensor.Product)))
	return m.nest(shape, 0, func(i int) value.Value {
		first := i/inner*size*inner + i%inner
		best, top := 0, load(t, first).Float()
		for j := 1; j < size; j++ {
			if x := load(t, first+j*inner).Float(); x > top {
				best, top = j, x
			}
		}
		return value.OfInt(int64(best))
	})
}

func (m *Machine) toList(args []value.Value) value.Value {
	t := m.readable(args[0])
	m.chargeEach(max(t.Len(), emptyLists(t.Shape, tensor.Product)))
	return m.nest(t.Shape, 0, func(i int) value.Value { return load(t, i) })
}

// nest makes the nested lists of a shape, for the block at an index.
func (m *Machine) nest(shape []int, block int, element func(int) value.Value) value.Value {
	if len(shape) == 0 {
		return element(block)
	}
	items := m.list(shape[0])
	for i := range shape[0] {
		items = append(items, m.nest(shape[1:], block*shape[0]+i, element))
	}
	return value.OfArray(items)
}

func (m *Machine) shapeOf(args []value.Value) value.Value {
	shape := m.tensor(args[0]).Shape
	m.charge(1)
	return m.nest([]int{len(shape)}, 0, func(i int) value.Value { return value.OfInt(int64(shape[i])) })
}

func (m *Machine) dtypeOf(args []value.Value) value.Value {
	m.charge(1)
	return value.OfString(m.tensor(args[0]).DType.String())
}
