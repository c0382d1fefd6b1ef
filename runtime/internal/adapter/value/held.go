package value

import "unsafe"

// HeldBytes is about what the arena keeps in memory until it is dropped.
func (a *Arena) HeldBytes() int {
	return a.values.heldBytes() + a.members.heldBytes() + a.ints.heldBytes() + a.bytes.heldBytes() + a.tensors.heldBytes()
}

func (s *slab[T]) heldBytes() int {
	var item T
	return max(len(s.block), s.lent) * int(unsafe.Sizeof(item))
}
