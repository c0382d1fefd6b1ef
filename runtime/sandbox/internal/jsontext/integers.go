package jsontext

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

var transitions, nesting = func() (next [256]uint64, nest [256]int) {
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
	for i, c := range text[at:] {
		state = transitions[c] >> (state & stateMask)
		if depth += nesting[c]; uint(depth) >= mostNested {
			return at + i + 1, depth < 0 && state&stateMask != failed
		}
	}
	return len(text), false
}
