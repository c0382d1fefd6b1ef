package adapter

import (
	"encoding/base64"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	maxRank = 16
	// tensorBytes is the price of a tensor beside its shape and data.
	tensorBytes = 56
)

// tensor reads an argument that is a tensor or its JSON form.
func (m *Machine) tensor(v value.Value) *tensor.Tensor {
	if v.Kind() == value.Tensor {
		return v.Tensor()
	}
	body, ok := m.get(v, "tensor")
	if !ok || len(v.Members()) != 1 {
		m.expected("a tensor", v)
	}
	return m.decode(body)
}

// decode reads {"dtype", "shape", "data"}.
func (m *Machine) decode(body value.Value) *tensor.Tensor {
	dtype, _ := m.get(body, "dtype")
	shape, _ := m.get(body, "shape")
	data, _ := m.get(body, "data")
	if data.Kind() != value.String || shape.Kind() != value.Array || len(body.Members()) != 3 {
		m.expected(`a tensor as {"dtype", "shape", "data"}`, body)
	}
	t := m.blank(m.dtype(dtype), m.sizes(shape), 0)
	text := m.textOf(data)
	m.text = append(m.text[:0], text...)
	decoded, err := base64.StdEncoding.AppendDecode(t.Data[:0:len(t.Data)], m.text)
	if err != nil || len(decoded) != len(t.Data) {
		m.fail("data must be the base64 of the %d bytes of %v", len(t.Data), t)
	}
	if t.DType == tensor.Bool && slices.ContainsFunc(t.Data, func(b byte) bool { return b > 1 }) {
		m.fail("the bytes of a bool tensor must be 0 or 1")
	}
	return t
}

func (m *Machine) dtype(v value.Value) tensor.DType {
	const longest = len("bool")
	if len(v.Text()) <= longest {
		if dtype, err := tensor.ParseDType(v.Text()); err == nil {
			return dtype
		}
	}
	m.expected(`a dtype such as "i8" or "f32"`, v)
	return 0
}

// integer reads an index, count or coordinate.
func (m *Machine) integer(v value.Value) int {
	n, ok := v.Whole()
	if !ok {
		m.expected("a whole number", v)
	}
	return int(n)
}

func (m *Machine) size(v value.Value) int {
	n := m.integer(v)
	if n < 0 || n > tensor.MaxElements {
		m.expected("a size from 0 up", v)
	}
	return n
}

// sizes reads a shape, or another list with a number for each axis.
func (m *Machine) sizes(v value.Value) []int {
	if v.Number() {
		return append(m.ints(1)[:0], m.size(v))
	}
	items := m.items(v, "a list of sizes")
	sizes := m.shape(len(items))
	for i, item := range items {
		sizes[i] = m.size(item)
	}
	return sizes
}

func (m *Machine) shape(rank int) []int {
	if rank > maxRank {
		m.fail("a tensor has at most %d axes, not %d", maxRank, rank)
	}
	return m.ints(rank)
}

// axis reads one of rank axes, which counts from the end if it is negative.
func (m *Machine) axis(v value.Value, rank int) int {
	axis := m.integer(v)
	if axis < -rank || axis >= rank {
		m.fail("there is no axis %d among %d", axis, rank)
	}
	return (axis + rank) % rank
}

func (m *Machine) count(shape []int) int {
	n, ok := tensor.Count(shape)
	if !ok {
		m.fail("the shape %v is too large", shape)
	}
	return n
}

// price charges for a result's elements, or least if that is more.
func (m *Machine) price(dtype tensor.DType, shape []int, least int) int {
	n := m.count(shape)
	m.chargeEach(max(n, least))
	m.reserve(n, dtype.Size())
	return n
}

// blank charges for a result and returns it full of zeros.
func (m *Machine) blank(dtype tensor.DType, shape []int, least int) *tensor.Tensor {
	data := m.Arena.Data(dtype, m.price(dtype, shape, least))
	clear(data)
	return m.view(dtype, shape, data)
}

// view returns a tensor that shares data.
func (m *Machine) view(dtype tensor.DType, shape []int, data []byte) *tensor.Tensor {
	m.reserve(1, tensorBytes)
	return m.Arena.Tensor(dtype, shape, data)
}
