package guest

import "math/bits"

// Bits is a set of small numbers, such as the squares of a board in row-major
// order. Number i is bit i%64 of word i/64.
type Bits []uint64

// NewBits returns an empty set with room for the numbers below n.
func NewBits(n int) Bits {
	return make(Bits, (n+63)/64)
}

// Has reports whether i is in the set.
func (b Bits) Has(i int) bool {
	return b[i>>6]>>(i&63)&1 != 0
}

// Add puts i into the set.
func (b Bits) Add(i int) {
	b[i>>6] |= 1 << (i & 63)
}

// Remove takes i out of the set.
func (b Bits) Remove(i int) {
	b[i>>6] &^= 1 << (i & 63)
}

// Count returns how many numbers the set holds.
func (b Bits) Count() int {
	count := 0
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// All yields the set's numbers in ascending order.
func (b Bits) All(yield func(int) bool) {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// The compiler turns each of these into one little-endian load or store.

func load64(b []byte) uint64 {
	_ = b[7]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func loadText64(b string) uint64 {
	_ = b[7]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func store64(b []byte, v uint64) {
	_ = b[7]
	b[0], b[1], b[2], b[3] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24)
	b[4], b[5], b[6], b[7] = byte(v>>32), byte(v>>40), byte(v>>48), byte(v>>56)
}

func store32(b []byte, v uint32) {
	_ = b[3]
	b[0], b[1], b[2], b[3] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24)
}

// Multiplying a byte by lanes repeats it in each byte of a word, and tops is
// the top bit of each.
const (
	lanes = 0x0101010101010101
	tops  = 0x80 * lanes
)
