package adapter

import (
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// parts reads a list of one or more tensors of one dtype.
func (m *Machine) parts(v value.Value) []value.Value {
	items := m.items(v, "a list of tensors")
	if len(items) == 0 {
		m.fail("needs at least one tensor")
	}
	m.chargeBulk(len(items))
	parts := m.list(len(items))
	for i, item := range items {
		parts = append(parts, value.OfTensor(m.tensor(item)))
		if t, first := parts[i].Tensor(), parts[0].Tensor(); t.DType != first.DType || len(t.Shape) != len(first.Shape) {
			m.mismatch(parts, i)
		}
	}
	return parts
}

func (m *Machine) mismatch(parts []value.Value, i int) {
	m.fail("tensor %d is %v, which does not go with the first, %v", i, parts[i].Tensor(), parts[0].Tensor())
}

func (m *Machine) copyOf(shape []int) []int { return append(m.shape(len(shape))[:0], shape...) }

func (m *Machine) stackTensors(args []value.Value) value.Value {
	parts := m.parts(args[0])
	inner := parts[0].Tensor().Shape
	axis := m.axis(args[1], len(inner)+1)
	for i, part := range parts {
		if !slices.Equal(part.Tensor().Shape, inner) {
			m.mismatch(parts, i)
		}
	}
	shape := append(append(append(m.shape(len(inner) + 1)[:0], inner[:axis]...), len(parts)), inner[axis:]...)
	return m.interleave(parts, shape, axis)
}

func (m *Machine) concat(args []value.Value) value.Value {
	parts := m.parts(args[0])
	shape := m.copyOf(parts[0].Tensor().Shape)
	axis := m.axis(args[1], len(shape))
	shape[axis] = 0
	for i, part := range parts {
		own := part.Tensor().Shape
		if !slices.Equal(own[:axis], shape[:axis]) || !slices.Equal(own[axis+1:], shape[axis+1:]) {
			m.mismatch(parts, i)
		}
		shape[axis] += own[axis]
	}
	return m.interleave(parts, shape, axis)
}

// interleave takes a row of each part in turn, for each index before axis.
func (m *Machine) interleave(parts []value.Value, shape []int, axis int) value.Value {
	dtype := parts[0].Tensor().DType
	n, rows := m.price(dtype, shape, len(parts)), tensor.Product(shape[:axis])
	if rows == 1 {
		// Planes that were made one after another are already the result.
		data, joined := parts[0].Tensor().Data, true
		for i := 1; joined && i < len(parts); i++ {
			data, joined = value.Join(data, parts[i].Tensor().Data)
		}
		if joined {
			return value.OfTensor(m.view(dtype, shape, data))
		}
	}
	data, at := m.Arena.Data(dtype, n), 0
	for _, part := range parts {
		from := part.Tensor().Data
		if len(from) == 0 {
			continue
		}
		width, stride := len(from)/rows, len(data)/rows
		for row := range rows {
			copy(data[at+row*stride:], from[row*width:][:width])
		}
		at += width
	}
	return value.OfTensor(m.view(dtype, shape, data))
}

func (m *Machine) unstack(args []value.Value) value.Value {
	t := m.tensor(args[0])
	axis := m.axis(args[1], len(t.Shape))
	n := t.Shape[axis]
	m.chargeEach(max(t.Len(), n))
	m.reserve(len(t.Data), 1)
	shape := slices.Delete(m.copyOf(t.Shape), axis, axis+1)
	parts := m.list(n)
	for i := range n {
		part := m.view(t.DType, shape, m.Arena.Data(t.DType, t.Len()/n))
		take(part.Data, t, axis, []int{i})
		parts = append(parts, value.OfTensor(part))
	}
	return value.OfArray(parts)
}

func (m *Machine) gather(args []value.Value) value.Value {
	t, items, along := m.tensor(args[0]), m.items(args[1], "a list of indices"), value.OfInt(0)
	if len(args) > 2 {
		along = args[2]
	}
	axis, shape := m.axis(along, len(t.Shape)), m.copyOf(t.Shape)
	shape[axis] = len(items)
	out := m.blank(t.DType, shape, max(t.Len(), len(items)))
	indices, size := m.ints(len(items)), t.Shape[axis]
	for i, item := range items {
		index := m.integer(item)
		if index < -size || index >= size {
			m.fail("index %d is outside axis %d of %v", index, axis, t)
		}
		indices[i] = (index + size) % size
	}
	take(out.Data, t, axis, indices)
	return value.OfTensor(out)
}

// take fills out with t's slices at indices along axis.
func take(out []byte, t *tensor.Tensor, axis int, indices []int) {
	width := tensor.Product(t.Shape[axis+1:]) * t.DType.Size()
	for row := 0; len(out) > 0; row += t.Shape[axis] {
		for _, index := range indices {
			out = out[copy(out, t.Data[(row+index)*width:][:width]):]
		}
	}
}

func (m *Machine) reshape(args []value.Value) value.Value {
	t, shape := m.tensor(args[0]), m.sizes(args[1])
	m.charge(1)
	if n := m.count(shape); n != t.Len() {
		m.fail("%v has %d elements, but the shape %v has %d", t, t.Len(), shape, n)
	}
	return value.OfTensor(m.view(t.DType, shape, t.Data))
}

func (m *Machine) transpose(args []value.Value) value.Value {
	t := m.tensor(args[0])
	rank := len(t.Shape)
	order, shape, steps := m.shape(rank), m.shape(rank), m.shape(rank)
	for i := range order {
		order[i] = rank - 1 - i
	}
	if len(args) > 1 {
		order = m.perAxis(args[1], t)
	}
	strides := m.strides(t)
	for i, axis := range order {
		if axis >= rank || slices.Contains(order[:i], axis) {
			m.fail("%v does not list each of the %d axes once", order, rank)
		}
		shape[i], steps[i] = t.Shape[axis], strides[axis]
	}
	out := m.blank(t.DType, shape, 0)
	if len(out.Data) > 0 {
		copyBox(out.Data, m.strides(out), t.Data, steps, shape, t.DType.Size())
	}
	return value.OfTensor(out)
}

func (m *Machine) pad(args []value.Value) value.Value {
	t := m.tensor(args[0])
	before, after, shape := m.perAxis(args[1], t), m.perAxis(args[2], t), m.copyOf(t.Shape)
	for axis := range shape {
		shape[axis] += before[axis] + after[axis]
	}
	out := m.blank(t.DType, shape, t.Len())
	if len(args) > 3 {
		fill(out, 0, out.Len(), m.exact(t.DType, args[3]))
	}
	if to, from := m.strides(out), m.strides(t); len(t.Data) > 0 {
		copyBox(out.Data[dot(before, to):], to, t.Data, from, t.Shape, t.DType.Size())
	}
	return value.OfTensor(out)
}

func (m *Machine) crop(args []value.Value) value.Value {
	t := m.tensor(args[0])
	start, shape := m.perAxis(args[1], t), m.perAxis(args[2], t)
	for axis, size := range t.Shape {
		if start[axis]+shape[axis] > size {
			m.fail("a window of %v at %v does not lie inside %v", shape, start, t)
		}
	}
	out := m.blank(t.DType, shape, t.Len())
	if to, from := m.strides(out), m.strides(t); len(out.Data) > 0 {
		copyBox(out.Data, to, t.Data[dot(start, from):], from, shape, t.DType.Size())
	}
	return value.OfTensor(out)
}

// perAxis reads a number from 0 up for each axis of t.
func (m *Machine) perAxis(v value.Value, t *tensor.Tensor) []int {
	numbers := m.sizes(v)
	if len(numbers) != len(t.Shape) {
		m.fail("expected a number for each axis of %v, not %s", t, v.Brief())
	}
	return numbers
}

// strides is the distance in bytes between neighbours along each axis.
func (m *Machine) strides(t *tensor.Tensor) []int {
	strides, stride := m.shape(len(t.Shape)), t.DType.Size()
	for axis, size := range slices.Backward(t.Shape) {
		strides[axis] = stride
		stride *= size
	}
	return strides
}

func dot(a, b []int) (sum int) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// copyBox copies a box of elements between two layouts.
func copyBox(to []byte, toStrides []int, from []byte, fromStrides, box []int, width int) {
	switch {
	case len(box) == 0:
		copy(to, from[:width])
	case len(box) == 1 && toStrides[0] == width && fromStrides[0] == width:
		copy(to, from[:box[0]*width])
	default:
		for i := range box[0] {
			copyBox(to[i*toStrides[0]:], toStrides[1:], from[i*fromStrides[0]:], fromStrides[1:], box[1:], width)
		}
	}
}
