package userfile

import (
	"bytes"
	"regexp"
)

// The TOML decoder copies a key's whole path for each key and each level, so a
// few kilobytes of nesting can take it gigabytes. A path's weight is its bytes
// and levelWeight for each table or array on it.
const (
	maxPathWeight = 1024
	levelWeight   = 16
)

// tomlToken is a comment, a string, a run of plain text, or one other byte.
var tomlToken = regexp.MustCompile(`^(?s:#[^\n]*|"""(?:\\.|[^\\])*?(?:"{3,5}|\\?$)|'''.*?(?:'{3,5}|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|[^#"'\[\]{}=,.\n]+|.)`)

// tooDeep returns where a path first weighs too much, or -1. It leaves all other
// mistakes to the decoder.
func tooDeep(text []byte) int {
	var outer []int // the weights of the brackets that are open
	base, key, pending, inHeader := 0, 0, 0, false
	for at := 0; at < len(text); {
		token := tomlToken.Find(text[at:])
		switch token[0] {
		case '#':
		case '=':
			key, pending = pending+levelWeight, 0
		case '[', '{':
			if inHeader = inHeader || len(outer) == 0 && key == 0; inHeader {
				base = 0
			} else {
				outer, base, key, pending = append(outer, base), base+key+levelWeight, 0, 0
			}
		case ']', '}':
			if inHeader {
				base, pending, inHeader = pending+levelWeight, 0, false
			} else if len(outer) > 0 {
				outer, base, key = outer[:len(outer)-1], outer[len(outer)-1], 0
			}
		case ',', '\n':
			key, pending = 0, 0
		case '.':
			pending += levelWeight
		default:
			pending += len(bytes.TrimSpace(token))
		}
		if base+key > maxPathWeight {
			return at
		}
		at += len(token)
	}
	return -1
}
