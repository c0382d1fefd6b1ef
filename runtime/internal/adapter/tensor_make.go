package adapter

import (
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func (m *Machine) toTensor(args []value.Value) value.Value {
	switch v := args[0]; {
	case v.Kind() == value.Tensor:
		m.chargeEach(v.Tensor().Len())
		return v
	case len(v.Members()) == 1:
		return value.OfTensor(m.tensor(v))
	case v.Kind() == value.Object:
		return value.OfTensor(m.decode(v))
	case len(args) == 1:
		m.fail("needs a dtype to make a tensor of %s", v.Brief())
	}
	return value.OfTensor(m.fromLists(args[0], m.numeric(m.dtype(args[1]))))
}

func (m *Machine) fromLists(v value.Value, dtype tensor.DType) *tensor.Tensor {
	shape := m.shape(maxRank)[:0]
	for inner := v; inner.Kind() == value.Array; inner = optional(inner.Items(), 0) {
		if len(shape) == maxRank {
			m.fail("a tensor has at most %d axes", maxRank)
		}
		shape = append(shape, len(inner.Items()))
	}
	t := m.blank(dtype, shape, emptyLists(shape, m.count))
	m.flatten(t, 0, v, shape)
	return t
}

// emptyLists is how many innermost lists an empty tensor has as JSON.
func emptyLists(shape []int, count func([]int) int) int {
	for axis, size := range shape {
		if size == 0 && axis > 0 {
			return count(shape[:axis])
		}
	}
	return 0
}

// flatten stores v's numbers from index i on, and returns the index after them.
func (m *Machine) flatten(t *tensor.Tensor, i int, v value.Value, shape []int) int {
	if len(shape) == 0 {
		store(t, i, m.exact(t.DType, v))
		return i + 1
	}
	if v.Kind() != value.Array || len(v.Items()) != shape[0] {
		m.fail("the lists are ragged: expected %d items, not %s", shape[0], v.Brief())
	}
	for _, item := range v.Items() {
		i = m.flatten(t, i, item, shape[1:])
	}
	return i
}

func (m *Machine) zeros(args []value.Value) value.Value {
	return value.OfTensor(m.blank(m.dtype(args[1]), m.sizes(args[0]), 0))
}

func (m *Machine) full(args []value.Value) value.Value {
	t := m.blank(m.dtype(args[1]), m.sizes(args[0]), 0)
	fill(t, 0, t.Len(), m.exact(t.DType, args[2]))
	return value.OfTensor(t)
}

func (m *Machine) scatter(args []value.Value) value.Value {
	points := m.items(args[0], "a list of points")
	t := m.blank(m.dtype(args[2]), m.sizes(args[1]), len(points))
	usual := value.OfInt(1)
	if len(args) > 3 {
		usual = args[3]
	}
	usualBits, rank := m.exact(t.DType, usual), len(t.Shape)
	for _, point := range points {
		numbers, bits := m.items(point, "a point"), usualBits
		if len(numbers) == rank+1 {
			bits = m.exact(t.DType, numbers[rank])
		} else if len(numbers) != rank {
			m.fail("a point of %v has %d coordinates and perhaps a value, unlike %s", t, rank, point.Brief())
		}
		if at, inside := m.locate(t.Shape, numbers); inside {
			store(t, at, bits)
		}
	}
	return value.OfTensor(t)
}

func (m *Machine) locate(shape []int, point []value.Value) (at int, inside bool) {
	for axis, size := range shape {
		i := m.integer(point[axis])
		if i < 0 || i >= size {
			return 0, false
		}
		at = at*size + i
	}
	return at, true
}

func (m *Machine) rleExpand(args []value.Value) value.Value {
	runs := m.items(args[0], "a list of values and counts")
	t := m.blank(m.numeric(m.dtype(args[2])), m.sizes(args[1]), len(runs))
	if len(runs)%2 != 0 {
		m.fail("the runs must be pairs of a value and a count, but there are %d numbers", len(runs))
	}
	at, total, one := 0, t.Len(), m.exact(t.DType, value.OfInt(1))
	for i := 0; i < len(runs); i += 2 {
		var bits uint64
		if v := runs[i]; v.Kind() == value.Int && uint64(v.Int()) <= 1 { // A mask needs no checks.
			bits = one * uint64(v.Int())
		} else {
			bits = m.exact(t.DType, v)
		}
		n := m.integer(runs[i+1])
		if n < 0 || n > total-at {
			m.fail("run %d, of %d, does not fit the %d elements of %v", i/2, n, total, t)
		}
		fill(t, at, n, bits)
		at += n
	}
	if at != total {
		m.fail("the runs cover %d of the %d elements of %v", at, total, t)
	}
	return value.OfTensor(t)
}

func (m *Machine) oneHot(args []value.Value) value.Value {
	indices, depth := m.items(args[0], "a list of indices"), m.size(args[1])
	t := m.blank(m.dtype(args[2]), append(m.shape(2)[:0], len(indices), depth), len(indices))
	one := m.exact(t.DType, value.OfInt(1))
	for row, index := range indices {
		if i := m.integer(index); i >= 0 && i < depth {
			store(t, row*depth+i, one)
		}
	}
	return value.OfTensor(t)
}
