package guest

import "unicode/utf16"

// A Value is a piece of parsed JSON, or is absent, as the zero Value is. Any
// method may be called on any Value: asking for what it is not gives an absent
// Value, no items, or false.
type Value struct {
	doc   *document
	index uint32
}

// first returns the first byte of the value's text, which tells its type.
func (v Value) first() byte {
	if v.doc == nil {
		return 0
	}
	return v.doc.text[v.doc.nodes[v.index].start]
}

// Exists reports whether the value is present. A null is.
func (v Value) Exists() bool { return v.doc != nil }

// IsNull reports whether the value is null or absent.
func (v Value) IsNull() bool { return v.doc == nil || v.first() == 'n' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// Raw returns the value's JSON text as it was written, or "" if it is absent.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	self := &v.doc.nodes[v.index]
	return v.doc.text[self.start:self.end]
}

// Get returns an object's member. Of several with one name it is the last.
func (v Value) Get(key string) (member Value) {
	if !v.IsObject() {
		return Value{}
	}
	nodes := v.doc.nodes
	for i := v.index + 1; i < nodes[v.index].after; i = nodes[i+1].after {
		if name, _ := (Value{v.doc, i}).Text(); name == key {
			member = Value{v.doc, i + 1}
		}
	}
	return member
}

// Items yields an array's items with their positions.
//
//	for i, item := range list.Items { ... }
func (v Value) Items(yield func(int, Value) bool) {
	if !v.IsArray() {
		return
	}
	nodes := v.doc.nodes
	for n, i := 0, v.index+1; i < nodes[v.index].after; n, i = n+1, nodes[i].after {
		if !yield(n, Value{v.doc, i}) {
			return
		}
	}
}

// Len returns the number of an array's items. It takes time in proportion.
func (v Value) Len() int {
	count := 0
	for range v.Items {
		count++
	}
	return count
}

// At returns an array's item. It takes time in proportion to the position.
func (v Value) At(position int) Value {
	for i, item := range v.Items {
		if i == position {
			return item
		}
	}
	return Value{}
}

// Bool returns the value of true or false.
func (v Value) Bool() (value, ok bool) {
	first := v.first()
	return first == 't', first == 't' || first == 'f'
}

// Uint64 returns a number that is written as digits alone and fits 64 bits.
func (v Value) Uint64() (value uint64, ok bool) {
	return parseDigits(v.Raw())
}

// Int returns a number from low to high that has no fraction or exponent.
func (v Value) Int(low, high int) (value int, ok bool) {
	digits, sign := v.Raw(), 1
	if v.first() == '-' {
		digits, sign = digits[1:], -1
	}
	size, ok := parseDigits(digits)
	value = sign * int(size)
	if !ok || size != 0 && (value < 0) != (sign < 0) || value < low || value > high {
		return 0, false
	}
	return value, true
}

func parseDigits(digits string) (value uint64, ok bool) {
	const largest = "18446744073709551615"
	if digits == "" || len(digits) > len(largest) || len(digits) == len(largest) && digits > largest {
		return 0, false
	}
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + uint64(digit)
	}
	return value, true
}

// Text returns the contents of a string.
func (v Value) Text() (text string, ok bool) {
	if v.doc == nil {
		return "", false
	}
	self := &v.doc.nodes[v.index]
	if v.doc.text[self.start] != '"' {
		return "", false
	}
	text = v.doc.text[self.start+1 : self.end-1]
	if self.escaped {
		text = unescapeAll(text)
	}
	return text, true
}

func unescapeAll(text string) string {
	plain := make([]byte, 0, len(text))
	for text != "" {
		if text[0] != '\\' {
			plain, text = append(plain, text[0]), text[1:]
			continue
		}
		char, size := unescape(text)
		text = text[size:]
		if utf16.IsSurrogate(char) && byteIs(text, 0, '\\') {
			low, size := unescape(text)
			if pair := utf16.DecodeRune(char, low); pair != '\uFFFD' {
				char, text = pair, text[size:]
			}
		}
		plain = append(plain, string(char)...)
	}
	return string(plain)
}

// Letters shortens an array to a byte for each item: the item itself if it is a
// string of one of the allowed ASCII letters, and otherwise the fallback.
func (v Value) Letters(allowed string, fallback byte) string {
	if !v.IsArray() {
		return ""
	}
	var set [4]uint64
	for i := range len(allowed) {
		Bits(set[:]).Add(int(allowed[i]))
	}
	text, nodes := v.doc.text, v.doc.nodes
	end := nodes[v.index].after
	letters := make([]byte, 0, end-v.index)
	for i := v.index + 1; i < end; i = nodes[i].after {
		item, letter := &nodes[i], fallback
		if item.end-item.start == uint32(len(`"N"`)) && text[item.start] == '"' {
			letter = text[item.start+1]
		} else if plain, _ := (Value{v.doc, i}).Text(); len(plain) == 1 {
			letter = plain[0]
		}
		if set[letter>>6]>>(letter&63)&1 == 0 {
			letter = fallback
		}
		letters = append(letters, letter)
	}
	return string(letters)
}
