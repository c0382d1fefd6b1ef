package value

import (
	"unsafe"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Arena lends memory until its next Reset. Once it has seen its largest round
// of use it allocates nothing. The zero Arena is ready.
type Arena struct {
	values  slab[Value]
	members slab[Member]
	ints    slab[int]
	bytes   slab[byte]
	tensors slab[tensor.Tensor]
	pending []Value // the parser's unfinished arrays and objects
}

// Reset takes back everything that was lent.
func (a *Arena) Reset() {
	a.values.reset()
	a.members.reset()
	a.ints.reset()
	a.bytes.reset()
	a.tensors.reset()
}

// Values lends n values, which hold anything.
func (a *Arena) Values(n int) []Value { return a.values.take(n)[:n:n] }

// Members lends n members, which hold anything.
func (a *Arena) Members(n int) []Member { return a.members.take(n)[:n:n] }

// Ints lends n integers, which hold anything.
func (a *Arena) Ints(n int) []int { return a.ints.take(n)[:n:n] }

// Bytes lends n bytes, which hold anything.
func (a *Arena) Bytes(n int) []byte { return a.bytes.take(n)[:n:n] }

// Data lends room for n elements of dtype, which hold anything. Buffers that
// are lent in a row usually lie in a row, and Join can then make them one.
func (a *Arena) Data(dtype tensor.DType, n int) []byte {
	// A block is a whole number of words, so what is left of it tells the alignment.
	a.bytes.take(len(a.bytes.free) % dtype.Size())
	return a.bytes.take(n * dtype.Size())
}

// Join returns first followed by second, if they already lie that way.
func Join(first, second []byte) ([]byte, bool) {
	n := len(first) + len(second)
	if len(second) == 0 {
		return first, true
	}
	if n > cap(first) || &first[:n][len(first)] != &second[0] {
		return nil, false
	}
	return first[:n], true
}

// Tensor lends a tensor that shares shape and data.
func (a *Arena) Tensor(dtype tensor.DType, shape []int, data []byte) *tensor.Tensor {
	t := &a.tensors.take(1)[0]
	*t = tensor.Tensor{DType: dtype, Shape: shape, Data: data}
	return t
}

// With returns object with more members, which hide any of the same keys. A
// value of another kind counts as an empty object.
func (a *Arena) With(object Value, more []Member) Value {
	if len(more) == 0 {
		return object
	}
	members := append(a.Members(len(more) + len(object.Members()))[:0], more...)
	for _, member := range object.Members() {
		if _, hidden := OfObject(more).Get(member.Key.Text()); !hidden {
			members = append(members, member)
		}
	}
	return OfObject(members)
}

type slab[T any] struct {
	block, free []T
	lent        int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.grow(max(n, s.lent/2))
	}
	taken := s.free[:n]
	s.free = s.free[n:]
	s.lent += n
	return taken
}

func (s *slab[T]) reset() {
	if s.lent > len(s.block) {
		s.grow(s.lent + s.lent/4)
	}
	s.free, s.lent = s.block, 0
}

// grow starts a block of a multiple of 64 elements, which Go aligns to a word.
func (s *slab[T]) grow(n int) {
	s.block = make([]T, n&^63+64)
	s.free = s.block
}

// HeldBytes is about what the arena keeps in memory until it is dropped.
func (a *Arena) HeldBytes() int {
	return a.values.heldBytes() + a.members.heldBytes() + a.ints.heldBytes() + a.bytes.heldBytes() + a.tensors.heldBytes()
}

func (s *slab[T]) heldBytes() int {
	var item T
	return max(len(s.block), s.lent) * int(unsafe.Sizeof(item))
}
