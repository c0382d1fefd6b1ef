// Package rawjson checks JSON and takes it apart without decoding or copying it, for
// text that the host only passes on.
package rawjson

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
)

// A Cursor walks forward through valid JSON, reading each byte once. On a
// value of the wrong kind, or on text that is not JSON, it sets Failed and
// yields nothing more.
type Cursor struct {
	text   []byte
	at     int
	Failed bool
}

// New returns a cursor at the start of text.
func New(text []byte) *Cursor { return &Cursor{text: text} }

// Object yields each key of the object at the cursor, with the cursor at its
// value. A value that the loop's body leaves unread is skipped. Keys are as
// written, so one with an escape equals no plain name.
func (c *Cursor) Object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := c.open('{', '}'); more; more = c.next('}') {
			key := c.String()
			if !c.take(':') {
				c.fail()
				return
			}
			start := c.valueStart()
			if !yield(key[1 : len(key)-1]) {
				return
			}
			if c.at == start {
				c.Value()
			}
		}
	}
}

// Array yields each index of the array at the cursor, as Object yields keys.
func (c *Cursor) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		i := 0
		for more := c.open('[', ']'); more; more = c.next(']') {
			start := c.valueStart()
			if !yield(i) {
				return
			}
			if c.at == start {
				c.Value()
			}
			i++
		}
	}
}

// Value returns the text of the value at the cursor. It shares the cursor's
// memory, but appending to it copies.
func (c *Cursor) Value() []byte {
	first := c.Peek()
	start := c.at
	switch first {
	case '"':
		c.skipString()
	case '{', '[':
		c.skipNested()
	default:
		for c.at < len(c.text) && !endsScalar[c.text[c.at]] {
			c.at++
		}
	}
	if c.at == start {
		c.fail()
	}
	return c.text[start:c.at:c.at]
}

// String returns the text of the string at the cursor, quotes included.
func (c *Cursor) String() []byte {
	if c.Peek() != '"' {
		c.fail()
		return nil
	}
	return c.Value()
}

// Text returns the string at the cursor, decoded.
func (c *Cursor) Text() (text string) {
	if json.Unmarshal(c.String(), &text) != nil {
		c.fail()
	}
	return text
}

// AtNull reports whether the value at the cursor is null, and passes it if so.
func (c *Cursor) AtNull() bool { return c.Peek() == 'n' && c.Value() != nil }

// Ints returns the array of integers at the cursor.
func Ints[T int | int64](c *Cursor) []T {
	list := make([]T, 0, 8)
	for range c.Array() {
		list = append(list, T(c.Int()))
	}
	return list
}

// Int returns the integer at the cursor.
func (c *Cursor) Int() int {
	n, err := strconv.Atoi(string(c.Value()))
	if err != nil {
		c.fail()
	}
	return n
}

// Bool returns the boolean at the cursor.
func (c *Cursor) Bool() bool {
	text := string(c.Value())
	if text != "true" && text != "false" {
		c.fail()
	}
	return text == "true"
}

func (c *Cursor) open(opener, closer byte) (more bool) {
	if !c.take(opener) {
		c.fail()
		return false
	}
	return !c.take(closer)
}

func (c *Cursor) next(closer byte) (more bool) {
	if c.take(',') {
		return true
	}
	if !c.take(closer) {
		c.fail()
	}
	return false
}

// valueStart passes white space, so that looking at a value is not taken for reading it.
func (c *Cursor) valueStart() int {
	c.Peek()
	return c.at
}

func (c *Cursor) take(b byte) bool {
	if c.Peek() != b {
		return false
	}
	c.at++
	return true
}

// Peek passes white space and returns the next byte, or 0 at the end.
func (c *Cursor) Peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' {
			return b
		}
	}
	return 0
}

func (c *Cursor) skipString() {
	for c.at++; ; {
		length := bytes.IndexByte(c.text[c.at:], '"')
		if length < 0 {
			c.fail()
			return
		}
		body := c.text[c.at : c.at+length]
		c.at += length + 1
		if backslashes := len(body) - len(bytes.TrimRight(body, `\`)); backslashes%2 == 0 {
			return
		}
	}
}

// skipNested adds up a table and does not branch on brackets, which come
// every few bytes in a list of positions.
func (c *Cursor) skipNested() {
	text, depth := c.text, 0
	for i := c.at; i < len(text); i++ {
		b := text[i]
		if b == '"' {
			c.at = i
			c.skipString()
			i = c.at - 1
			continue
		}
		if depth += int(nesting[b]); depth == 0 {
			c.at = i + 1
			return
		}
	}
	c.fail()
}

func (c *Cursor) fail() {
	c.Failed, c.at = true, len(c.text)
}

var (
	nesting    = [256]int8{'{': 1, '[': 1, '}': -1, ']': -1}
	endsScalar = [256]bool{',': true, '}': true, ']': true, ' ': true, '\t': true, '\r': true, '\n': true}
)

// Decode returns text as maps, slices and json.Numbers, so that no integer
// passes through a float.
func Decode(text []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	var value any
	err := dec.Decode(&value)
	return value, err
}

// Encode returns value as compact JSON with sorted map keys and without
// escapes for HTML.
func Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	err := enc.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Member returns the text of an object's member, or nil. It takes no time to
// speak of when the key is nowhere in the text.
func Member(object []byte, key string) []byte {
	if !bytes.Contains(object, []byte(key)) {
		return nil
	}
	c := New(object)
	for name := range c.Object() {
		if string(name) == key {
			return c.Value()
		}
	}
	return nil
}

// OneLine returns valid JSON without line breaks: text itself if it has none.
func OneLine(text []byte) []byte {
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	var line bytes.Buffer
	if json.Compact(&line, text) != nil {
		return text
	}
	return line.Bytes()
}

// Of is [json.Marshal] for a value whose raw parts are known to be JSON. For any other it gives null.
func Of(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		return json.RawMessage("null")
	}
	return text
}

// Rows decodes each text that a query returned, unless the query failed.
func Rows[T any](texts [][]byte, err error) ([]T, error) {
	values := make([]T, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		err = json.Unmarshal(texts[i], &values[i])
	}
	return values, err
}
