package rawjson

import "encoding/binary"

// Most of a view is lists of small integers, whose lengths no branch predictor
// can guess. So they get a state machine that does not branch. A state is an
// offset into a word of next states, so a step is one shift.
const (
	failed uint64 = 6 * iota
	opened
	afterComma
	afterMinus
	inNumber
	afterValue // a list, or the number 0

	stateMask = 63
)

// mostNested bounds the depth of the lists that the machine takes.
const mostNested = 8

// stretch is how many bytes the machine takes before it tries for a flat list again.
const stretch = 24

var transitions, listNesting = func() (next [256]uint64, nest [256]int) {
	for c := range nest {
		nest[c] = mostNested // Any other byte stops the machine.
	}
	on := func(bytes string, to uint64, from ...uint64) {
		for _, c := range []byte(bytes) {
			nest[c] = 0
			for _, state := range from {
				next[c] |= to << state
			}
		}
	}
	on("[", opened, opened, afterComma)
	on("]", afterValue, opened, inNumber, afterValue)
	on(",", afterComma, inNumber, afterValue)
	on("-", afterMinus, opened, afterComma)
	on("0", afterValue, opened, afterComma, afterMinus)
	on("0", inNumber, inNumber)
	on("123456789", inNumber, opened, afterComma, afterMinus, inNumber)
	nest['['], nest[']'] = 1, -1
	return next, nest
}()

// integers passes nested lists of integers with no spaces, whose first bracket
// is behind. If they are anything else, it says how far it read.
func integers(text []byte, at int) (end int, ok bool) {
	state, depth := opened, 0
	for at < len(text) {
		stop := min(at+stretch, len(text))
		for i, c := range text[at:stop] {
			state = transitions[c] >> (state & stateMask)
			if depth += listNesting[c]; uint(depth) >= mostNested {
				return at + i + 1, depth < 0 && state&stateMask != failed
			}
		}
		if at = pastFlat(text, stop); at > stop && state&stateMask != failed {
			before := inNumber
			if text[at-2] == ',' {
				before = afterComma
			}
			state = transitions[text[at-1]] >> before
		}
	}
	return len(text), false
}

// pastFlat passes digits and commas that are in order, six at a time. Each word
// starts two bytes back, which is all that a doubled comma or a leading zero needs.
func pastFlat(text []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+6 <= len(text); at += 6 {
		word := binary.LittleEndian.Uint64(text[at-2:])
		// Each has the high bit of the bytes that are of its kind, if all are ASCII.
		digit := (word + (0x80-'0')*ones) &^ (word + (0x7f-'9')*ones) & highs
		comma := ^((word ^ ','*ones) + 0x7f*ones) & highs
		zero := ^((word ^ '0'*ones) + 0x7f*ones) & highs
		if word&highs != 0 || digit|comma != highs || comma&(comma<<8)|digit&(zero<<8)&(comma<<16) != 0 {
			break
		}
	}
	return at
}
