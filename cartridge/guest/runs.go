package guest

import "math/bits"

// Runs writes which of the numbers below n are in a set, as the array [value,
// length, value, length, ...] that the adapter language's rle_expand reads.
// Values alternate between 0 and 1, and no length is 0. The set must hold no
// number from n up.
func (w *Writer) Runs(set Bits, n int) {
	w.BeginArray()
	r := runner{value: set[0] & 1, carry: set[0] & 1}
	for r.word < len(set) {
		w.reserve(wordRoom)
		if w.n = r.write(w.buf, w.n, set); r.long > 0 {
			w.Int(int(r.value))
			w.Int(r.long - r.start)
			r.value, r.start, r.long = r.value^1, r.long, 0
		}
	}
	if r.start < n {
		w.Int(int(r.value))
		w.Int(n - r.start)
	}
	w.EndArray()
}

// wordRoom is more than the runs that end in one word can take.
const wordRoom = 512 + 8

// A runner is how far Runs has got.
type runner struct {
	word int
	// carry is the bit before that word.
	carry uint64
	// value and start are those of the run in hand.
	value uint64
	start int
	// long is where that run ends, once it is found too long for the numerals.
	long int
}

// write goes on until the set ends, the buffer is nearly full or a run is long.
// It calls nothing: in WebAssembly, a loop with a call in it is much slower.
func (r *runner) write(buf []byte, at int, set Bits) int {
	i, carry, start := r.word, r.carry, r.start
	value := '0' | ','<<8 | r.value
words:
	for ; i < len(set) && at+wordRoom <= len(buf); i++ {
		word := set[i]
		edges := word ^ (word<<1 | carry)
		if start >= i<<6 { // A long run ended in this word.
			edges &= ^uint64(1) << (start & 63)
		}
		room, used := (*[wordRoom]byte)(buf[at:]), 0
		for ; edges != 0; edges &= edges - 1 {
			edge := i<<6 + bits.TrailingZeros64(edges)
			if uint(edge-start) >= uint(len(numerals)) {
				r.long = edge // It is the word's first, so nothing is used yet.
				break words
			}
			run := uint64(numerals[edge-start])<<16 | value
			store64(room[used&511:][:8], run)
			used += (bits.Len64(run) + 7) >> 3
			value, start = value^1, edge
		}
		at, carry = at+used, word>>63
	}
	r.word, r.carry, r.value, r.start = i, carry, value&1, start
	return at
}

// Runs reads the array [value, length, value, length, ...] that [Writer.Runs]
// writes, as a set of the numbers below n. Only the value 1 marks members. It
// is not ok unless all are whole numbers from 0 up and the lengths total n.
func (v Value) Runs(n int) (set Bits, ok bool) {
	set = NewBits(n)
	at, value, paired := 0, uint64(0), true
	for i, item := range v.Items {
		number, ok := item.Uint64()
		if paired = i%2 == 1; !ok || paired && number > uint64(n-at) {
			return nil, false
		}
		if !paired {
			value = number
			continue
		}
		end := at + int(number)
		for ; value == 1 && at < end; at++ {
			set.Add(at)
		}
		at = end
	}
	return set, v.IsArray() && paired && at == n
}
