package rawjson

import "encoding/binary"

// maxDepth is that of encoding/json, so that it can decode whatever is valid here.
const maxDepth = 10_000

// bad is the position that a scanner returns for text that is not JSON.
const bad = -1

// Valid reports what [encoding/json.Valid] does, several times faster. That one took
// a tenth of a cartridge's call.
func Valid(text []byte) bool {
	closers := make([]byte, 0, 32) // of the arrays and objects that are open
	tried := 0                     // as lists of integers, so that no byte is tried twice
	for at := 0; at != bad; {
		// A value starts here.
		c := peek(text, at)
		if c <= ' ' {
			at = space(text, at)
			c = peek(text, at)
		}
		switch {
		case c-'1' < 9:
			at = digits(text, at+1)
			if c = peek(text, at); c == '.' || c|0x20 == 'e' {
				at = fraction(text, at)
			}
		case c == '[' || c == '{':
			if len(closers) == maxDepth {
				return false
			}
			if c == '[' && at >= tried && len(closers)+mostNested <= maxDepth {
				var ok bool
				if tried, ok = integers(text, at+1); ok {
					at = tried
					break
				}
			}
			closer := c + 2
			if at = space(text, at+1); peek(text, at) != closer {
				if closers = append(closers, closer); c == '{' {
					at = memberName(text, at)
				}
				continue
			}
			at++
		default:
			at = scalar(text, at)
		}

		// A value has ended: close what ends with it, and pass a comma.
		for at != bad {
			if c = peek(text, at); c <= ' ' {
				at = space(text, at)
				c = peek(text, at)
			}
			if len(closers) == 0 {
				return at == len(text)
			}
			closer := closers[len(closers)-1]
			if at++; c == ',' {
				if closer == '}' {
					at = memberName(text, at)
				}
				break
			}
			if c != closer {
				return false
			}
			closers = closers[:len(closers)-1]
		}
	}
	return false
}

// peek returns 0, which is never valid, past the end.
func peek(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func space(text []byte, at int) int {
	for c := peek(text, at); c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'); c = peek(text, at) {
		at++
	}
	return at
}

func digits(text []byte, at int) int {
	for peek(text, at)-'0' < 10 {
		at++
	}
	return at
}

func someDigits(text []byte, at int) int {
	if end := digits(text, at); end > at {
		return end
	}
	return bad
}

// fraction passes what may follow a number's whole part.
func fraction(text []byte, at int) int {
	if peek(text, at) == '.' {
		at = someDigits(text, at+1)
	}
	if peek(text, at)|0x20 != 'e' {
		return at
	}
	if at++; peek(text, at) == '+' || peek(text, at) == '-' {
		at++
	}
	return someDigits(text, at)
}

func scalar(text []byte, at int) int {
	switch peek(text, at) {
	case '"':
		return quoted(text, at+1)
	case 't':
		return word(text, at, "true")
	case 'f':
		return word(text, at, "false")
	case 'n':
		return word(text, at, "null")
	case '-':
		at++
	}
	if peek(text, at) == '0' {
		return fraction(text, at+1)
	}
	return fraction(text, someDigits(text, at))
}

func word(text []byte, at int, want string) int {
	if end := at + len(want); end <= len(text) && string(text[at:end]) == want {
		return end
	}
	return bad
}

// memberName passes a member's name and its colon.
func memberName(text []byte, at int) int {
	if at = space(text, at); peek(text, at) != '"' {
		return bad
	}
	if at = space(text, quoted(text, at+1)); peek(text, at) != ':' {
		return bad
	}
	return at + 1
}

// quoted passes a string whose opening quote is behind.
func quoted(text []byte, at int) int {
	for {
		for at+8 <= len(text) && plain(binary.LittleEndian.Uint64(text[at:])) {
			at += 8
		}
		c := peek(text, at)
		for ; c >= ' ' && c != '"' && c != '\\'; c = peek(text, at) {
			at++
		}
		if c == '"' {
			return at + 1
		}
		if c != '\\' {
			return bad
		}
		if at = escape(text, at+1); at == bad {
			return bad
		}
	}
}

// plain reports whether none of eight bytes is a control character, a quote or a backslash.
func plain(eight uint64) bool {
	const each = 0x0101010101010101
	below := func(bytes, bound uint64) uint64 { return (bytes - bound*each) &^ bytes }
	return (below(eight, ' ')|below(eight^'"'*each, 1)|below(eight^'\\'*each, 1))&(0x80*each) == 0
}

func escape(text []byte, at int) int {
	switch peek(text, at) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 1
	case 'u':
		for range 4 {
			if at++; peek(text, at)-'0' >= 10 && (peek(text, at)|0x20)-'a' >= 6 {
				return bad
			}
		}
		return at + 1
	default:
		return bad
	}
}
