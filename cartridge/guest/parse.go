package guest

import "math/bits"

// maxDepth is how deeply arrays and objects may nest.
const maxDepth = 128

// A document is JSON text with an index of its values in the order of their
// first bytes. An object's members are a key's node and then a value's.
type document struct {
	text  string
	nodes []node
}

type node struct {
	start, end uint32 // of the value's text
	after      uint32 // index of the first node that is not inside this one
	escaped    bool   // a string with a backslash in it
}

// Parse checks JSON text and indexes it in one pass. Nothing is decoded until
// it is asked for.
func Parse(text string) (Value, error) {
	doc := &document{text: text, nodes: make([]node, 0, expectedNodes(text))}
	at, ok := doc.value(0, 0)
	if ok {
		at = skipSpace(text, at)
	}
	if !ok || at < len(text) {
		message := appendInt([]byte("the input stops being JSON, or nests too deeply, at byte "), at)
		return Value{}, &Error{Code: "BAD_INPUT_JSON", Message: string(message), Internal: true}
	}
	return Value{doc: doc}, nil
}

// expectedNodes guesses how many values a text holds, so that the index seldom
// grows. Room that is never written costs next to nothing.
func expectedNodes(text string) int { return min(len(text)/16+32, 1<<16) }

// value indexes the value at or after text[at]. Like the scan functions, it
// returns where the value ends, or where it goes wrong.
func (d *document) value(at, depth int) (end int, ok bool) {
	text := d.text
	at = skipSpace(text, at)
	if at == len(text) {
		return at, false
	}

	escaped := false
	switch text[at] {
	case '[':
		return d.container(at, depth, ']')
	case '{':
		return d.container(at, depth, '}')
	case '"':
		end, escaped, ok = scanString(text, at)
	case 't':
		end, ok = scanWord(text, at, "true")
	case 'f':
		end, ok = scanWord(text, at, "false")
	case 'n':
		end, ok = scanWord(text, at, "null")
	default:
		end, ok = scanNumber(text, at)
	}
	d.nodes = append(d.nodes, node{uint32(at), uint32(end), uint32(len(d.nodes) + 1), escaped})
	return end, ok
}

func (d *document) container(at, depth int, closer byte) (end int, ok bool) {
	if depth == maxDepth {
		return at, false
	}
	text, self := d.text, len(d.nodes)
	d.nodes = append(d.nodes, node{start: uint32(at)})

	at = skipSpace(text, at+1)
	for more := !byteIs(text, at, closer); more; {
		if closer == '}' {
			if at, ok = d.key(at); !ok {
				return at, false
			}
		}
		if at, ok = d.value(at, depth+1); !ok {
			return at, false
		}
		at = skipSpace(text, at)
		if more = byteIs(text, at, ','); more {
			at++
		}
	}
	if !byteIs(text, at, closer) {
		return at, false
	}
	d.nodes[self].end = uint32(at + 1)
	d.nodes[self].after = uint32(len(d.nodes))
	return at + 1, true
}

// key indexes a member's name and passes the colon after it.
func (d *document) key(at int) (end int, ok bool) {
	at = skipSpace(d.text, at)
	if !byteIs(d.text, at, '"') {
		return at, false
	}
	if at, ok = d.value(at, 0); !ok {
		return at, false
	}
	at = skipSpace(d.text, at)
	if !byteIs(d.text, at, ':') {
		return at, false
	}
	return at + 1, true
}

func byteIs(text string, at int, want byte) bool {
	return at < len(text) && text[at] == want
}

func skipSpace(text string, at int) int {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\r'
	for at < len(text) && text[at] <= ' ' && spaces>>text[at]&1 != 0 {
		at++
	}
	return at
}

func scanWord(text string, at int, word string) (end int, ok bool) {
	if end = at + len(word); end > len(text) || text[at:end] != word {
		return at, false
	}
	return end, true
}

func scanString(text string, at int) (end int, escaped, ok bool) {
	for at++; ; {
		at = skipPlain(text, at)
		switch {
		case at == len(text) || text[at] < ' ':
			return at, escaped, false
		case text[at] == '"':
			return at + 1, escaped, true
		}
		_, size := unescape(text[at:])
		if size == 0 {
			return at, escaped, false
		}
		at, escaped = at+size, true
	}
}

// skipPlain finds the next quote, backslash or control character, eight bytes
// at a time: most of a request is its wave_state.
func skipPlain(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := loadText64(text[at : at+8])
		quotes, slashes := word^'"'*lanes, word^'\\'*lanes
		// A subtraction borrows first at the lowest byte that is too small for it.
		if found := ((word - ' '*lanes) | (quotes - lanes) | (slashes - lanes)) &^ word & tops; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// unescape reads the escape that text opens with. Its size is 0 if it is none.
// Each half of a surrogate pair is an escape of its own.
func unescape(text string) (char rune, size int) {
	if len(text) < 2 {
		return 0, 0
	}
	const names, chars = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	for i := range len(names) {
		if text[1] == names[i] {
			return rune(chars[i]), 2
		}
	}
	if text[1] != 'u' || len(text) < 6 {
		return 0, 0
	}
	for i := 2; i < 6; i++ {
		switch digit, letter := text[i]-'0', (text[i]|0x20)-'a'; {
		case digit < 10:
			char = char<<4 | rune(digit)
		case letter < 6:
			char = char<<4 | rune(letter+10)
		default:
			return 0, 0
		}
	}
	return char, 6
}

func scanNumber(text string, at int) (end int, ok bool) {
	if text[at] == '-' {
		at++
	}
	if byteIs(text, at, '0') {
		at, ok = at+1, true
	} else {
		at, ok = scanDigits(text, at)
	}
	if ok && byteIs(text, at, '.') {
		at, ok = scanDigits(text, at+1)
	}
	if ok && at < len(text) && text[at]|0x20 == 'e' {
		at++
		if byteIs(text, at, '+') || byteIs(text, at, '-') {
			at++
		}
		at, ok = scanDigits(text, at)
	}
	return at, ok
}

func scanDigits(text string, at int) (end int, ok bool) {
	end = at
	for end < len(text) && text[end]-'0' < 10 {
		end++
	}
	return end, end > at
}
