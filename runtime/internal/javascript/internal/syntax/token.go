package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind int

const (
	end kind = iota
	word
	mark // punctuation
	quoted
	number
	unreadable // text says why
)

// A token is not yet a template or a regular expression: only the parser knows
// where those start. Each ">" is a token of its own, since it may close a type.
type token struct {
	kind       kind
	text       string
	start, end int
	// onNewLine says that a line break comes before it.
	onNewLine bool
}

// longMarks has every mark of more than one character, before any that it starts with.
var longMarks = strings.Fields(`... === !== **= <<= &&= ||= ??= => == != <= << ++ -- ** && || ?? ?. += -= *= /= %= &= |= ^=`)

// scan returns the first token from an offset on.
func scan(source string, from int) token {
	start := skipSpace(source, from)
	t := token{start: start, onNewLine: strings.ContainsAny(source[from:start], "\n\r\u2028\u2029")}
	rest := source[start:]
	var n int
	switch {
	case rest == "":
	case strings.HasPrefix(rest, "/*"):
		t.kind, t.text, t.end = unreadable, "this comment is never closed", len(source)
		return t
	case isDigit(rest[0]), rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		t.kind, n = number, numberLength(rest)
	case rest[0] == '"' || rest[0] == '\'':
		var closed bool
		if n, closed = quotedLength(rest); !closed {
			t.kind, t.text, t.end = unreadable, "this string is not closed on its line", start+n
			return t
		}
		t.kind = quoted
	default:
		if t.kind, n = word, wordLength(rest); n == 0 {
			t.kind, n = mark, markLength(rest)
		}
	}
	t.text, t.end = rest[:n], start+n
	return t
}

// skipSpace passes comments too, but stops at one that is never closed.
func skipSpace(source string, at int) int {
	for at < len(source) {
		rest := source[at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r) || r == '\ufeff':
		case strings.HasPrefix(rest, "//"):
			if size = strings.IndexAny(rest, "\n\r"); size < 0 {
				return len(source)
			}
		case strings.HasPrefix(rest, "/*"):
			if size = strings.Index(rest[2:], "*/") + 4; size < 4 {
				return at
			}
		default:
			return at
		}
		at += size
	}
	return at
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func wordLength(text string) (n int) {
	for n < len(text) {
		r, size := utf8.DecodeRuneInString(text[n:])
		switch {
		case strings.HasPrefix(text[n:], `\u{`):
			size = len(text[n:]) - len(strings.TrimPrefix(strings.TrimLeft(text[n+3:], "0123456789abcdefABCDEF"), "}"))
		case r == '_', r == '$', r == '\\', r == '#' && n == 0, unicode.IsLetter(r), unicode.IsDigit(r):
		case r < utf8.RuneSelf, !unicode.In(r, unicode.Mark, unicode.Nl, unicode.Pc, unicode.Join_Control, unicode.Other_ID_Start, unicode.Other_ID_Continue):
			return n
		}
		n += size
	}
	return n
}

func numberLength(text string) int {
	const digits = "0123456789_"
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, digits), "."), digits)
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') && (rest[1] == '+' || rest[1] == '-') {
		rest = rest[2:]
	}
	return len(text) - len(rest) + wordLength(rest)
}

func quotedLength(text string) (n int, closed bool) {
	for n = 1; n < len(text) && text[n] != '\n'; n++ {
		switch {
		case text[n] == text[0]:
			return n + 1, true
		case strings.HasPrefix(text[n:], "\\\r\n"):
			n += 2
		case text[n] == '\\':
			n++
		}
	}
	return min(n, len(text)), false
}

func markLength(text string) int {
	if strings.HasPrefix(text, "?.") && len(text) > 2 && isDigit(text[2]) {
		return 1
	}
	for _, long := range longMarks {
		if text[0] == long[0] && strings.HasPrefix(text, long) {
			return len(long)
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}

// regexpLength is 0 for a regular expression that is not closed on its line.
func regexpLength(text string) int {
	inClass := false
	for n := 1; n < len(text) && text[n] != '\n'; n++ {
		switch c := text[n]; {
		case c == '\\':
			n++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return n + 1 + wordLength(text[n+1:])
		}
	}
	return 0
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

// reserved words cannot name a variable.
var reserved = setOf(`break case catch class const continue debugger default delete do else enum export extends false finally
	for function if import in instanceof new null return super switch this throw true try typeof var void while with`)

// startsValue has the marks and reserved words that an expression may start with.
var startsValue = setOf("( [ { + - ~ ! ++ -- / /= < ` class delete false function import new null super this true typeof void")

func (t token) isName() bool { return t.kind == word && !reserved[t.text] }

func (t token) startsExpression() bool {
	return t.isName() || t.kind == quoted || t.kind == number || startsValue[t.text]
}
