package arcade

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// Hash returns the digest of a JSON text's canonical form.
func Hash(text []byte) (string, error) {
	canonical, err := Canonical(text)
	if err != nil {
		return "", err
	}
	return digest.Of(canonical), nil
}

// Canonical rewrites a JSON text as JavaScript's JSON.stringify would after
// sorting the keys of every object: array indices first, in numeric order, and
// then the rest by UTF-16 code unit.
func Canonical(text []byte) ([]byte, error) {
	if !rawjson.Valid(text) {
		return nil, errors.New("the text is not JSON")
	}
	c := canonicalizer{Cursor: rawjson.New(text)}
	value := c.read()
	return value.append(make([]byte, 0, len(text))), c.err
}

// A canonicalizer reads valid JSON. encoding/json will not do: it replaces the
// lone surrogates that JavaScript keeps.
type canonicalizer struct {
	*rawjson.Cursor
	err error
}

// A node is a scalar in its final spelling, or the parts of an array or object.
type node struct {
	open   byte
	scalar []byte
	key    []uint16
	parts  []node
}

func (c *canonicalizer) read() node {
	switch first := c.Peek(); first {
	case '{':
		return node{open: first, parts: c.members()}
	case '[':
		return node{open: first, parts: c.items()}
	case '"':
		quoted := c.Value()
		return node{scalar: appendString(nil, unescape(quoted[1:len(quoted)-1]))}
	case 't', 'f', 'n':
		return node{scalar: c.Value()}
	default:
		return node{scalar: c.number(c.Value())}
	}
}

func (c *canonicalizer) items() (parts []node) {
	for range c.Array() {
		parts = append(parts, c.read())
	}
	return parts
}

func (c *canonicalizer) members() (parts []node) {
	for key := range c.Object() {
		part := c.read()
		part.key = unescape(key)
		parts = append(parts, part)
	}
	slices.Reverse(parts) // Of equal keys, the last one stays.
	slices.SortStableFunc(parts, func(a, b node) int { return compareKeys(a.key, b.key) })
	return slices.CompactFunc(parts, func(a, b node) bool { return slices.Equal(a.key, b.key) })
}

func closer(open byte) byte { return open + ']' - '[' }

func (c *canonicalizer) number(word []byte) []byte {
	if len(word) < 16 && !bytes.ContainsAny(word, "-.eE") {
		return word
	}
	value, _ := strconv.ParseFloat(string(word), 64)
	if math.IsInf(value, 0) {
		c.err = fmt.Errorf("the number %.32s is too large", word)
	}
	if value == 0 {
		return []byte("0")
	}
	spelt, _ := json.Marshal(value) // Go spells finite floats as ECMAScript does.
	return spelt
}

const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

// unescape returns the code units of what stands between a valid string's quotes.
func unescape(rest []byte) []uint16 {
	units := make([]uint16, 0, len(rest))
	for len(rest) > 0 {
		switch {
		case rest[0] != '\\':
			r, size := utf8.DecodeRune(rest)
			units = utf16.AppendRune(units, r)
			rest = rest[size:]
		case rest[1] == 'u':
			unit, _ := strconv.ParseUint(string(rest[2:6]), 16, 16)
			units = append(units, uint16(unit))
			rest = rest[6:]
		default:
			units = append(units, uint16(escapedBytes[bytes.IndexByte([]byte(escapeLetters), rest[1])]))
			rest = rest[2:]
		}
	}
	return units
}

func (n node) append(out []byte) []byte {
	if n.open == 0 {
		return append(out, n.scalar...)
	}
	out = append(out, n.open)
	for i, part := range n.parts {
		if i > 0 {
			out = append(out, ',')
		}
		if n.open == '{' {
			out = append(appendString(out, part.key), ':')
		}
		out = part.append(out)
	}
	return append(out, closer(n.open))
}

func appendString(out []byte, units []uint16) []byte {
	out = append(out, '"')
	for i := 0; i < len(units); i++ {
		r := rune(units[i])
		if utf16.IsSurrogate(r) && i+1 < len(units) {
			if pair := utf16.DecodeRune(r, rune(units[i+1])); pair != utf8.RuneError {
				r = pair
				i++
			}
		}
		if r >= ' ' && r != '"' && r != '\\' && !utf16.IsSurrogate(r) {
			out = utf8.AppendRune(out, r)
		} else if short := bytes.IndexRune([]byte(escapedBytes), r); short >= 0 {
			out = append(out, '\\', escapeLetters[short])
		} else {
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return append(out, '"')
}

func compareKeys(a, b []uint16) int {
	return cmp.Or(cmp.Compare(arrayIndex(a), arrayIndex(b)), slices.Compare(a, b))
}

// arrayIndex returns the index that a key spells, or a number above all indices.
func arrayIndex(key []uint16) uint64 {
	const none = math.MaxUint32
	if len(key) == 0 || len(key) > 10 || len(key) > 1 && key[0] == '0' {
		return none
	}
	var index uint64
	for _, unit := range key {
		if unit < '0' || unit > '9' {
			return none
		}
		index = 10*index + uint64(unit-'0')
	}
	return min(index, none)
}
