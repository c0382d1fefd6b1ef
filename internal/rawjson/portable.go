package rawjson

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// portableDepth bounds the nesting of boards and actions, which guests parse.
const portableDepth = 32

// Portable checks that text is one JSON value that any parser reads: UTF-8,
// at most portableDepth deep, with numbers that a float64 holds and no half of a
// surrogate pair. Rust's serde_json refuses a whole document for any of those.
func Portable(text []byte) error {
	if !utf8.Valid(text) {
		return errors.New("is not UTF-8")
	}
	if !Valid(text) {
		return errors.New("is not JSON")
	}
	c, depth := New(text), 0
	for b := c.Peek(); b != 0; b = c.Peek() {
		switch {
		case b == '"':
			if hasLoneSurrogate(c.Value()) {
				return errors.New("has half of a surrogate pair")
			}
		case b == '-' || (b >= '0' && b <= '9'):
			if _, err := strconv.ParseFloat(string(c.Value()), 64); err != nil {
				return errors.New("has a number out of range")
			}
		default:
			if depth += int(nesting[b]); depth > portableDepth {
				return fmt.Errorf("is nested more than %d deep", portableDepth)
			}
			c.at++
		}
	}
	return nil
}

func hasLoneSurrogate(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		if first := escapedUnit(text[i:]); utf16.IsSurrogate(first) {
			i += len(`\u0000`)
			if utf16.DecodeRune(first, escapedUnit(text[i:])) == utf8.RuneError {
				return true
			}
		}
		i++
	}
	return false
}

// escapedUnit returns the code unit of the \uXXXX that opens text, or 0.
func escapedUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // Valid JSON has four hex digits here.
	return rune(unit)
}
