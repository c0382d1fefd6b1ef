package value

import (
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 128

// Parse reads one JSON value, whose strings share text.
func (a *Arena) Parse(text []byte) (Value, error) {
	p := a.parser(text)
	v := p.value(0)
	if p.next(); p.at < len(text) {
		p.fail("text follows the value")
	}
	return v, p.err
}

// ParseMember returns one member of the object in text, or null, and reads no
// further than that member.
func (a *Arena) ParseMember(text []byte, key string) (Value, error) {
	p := a.parser(text)
	if p.next() != '{' {
		return Value{}, nil
	}
	for more := p.open('}'); more; more = p.more('}') {
		if name, member := p.key(), p.value(1); name.Text() == key {
			return member, p.err
		}
	}
	return Value{}, p.err
}

type parser struct {
	*Arena
	text []byte
	at   int
	err  error
}

func (a *Arena) parser(text []byte) parser {
	a.pending = a.pending[:0]
	return parser{Arena: a, text: text}
}

// fail keeps the first error and moves to the end, which stops every loop.
func (p *parser) fail(cause string) Value {
	if p.err == nil {
		p.err = fmt.Errorf("byte %d: %s", p.at, cause)
	}
	p.at = len(p.text)
	return Value{}
}

// next skips white space and returns the byte after it, or 0 at the end.
func (p *parser) next() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) value(depth int) Value {
	switch c := p.next(); {
	case c == '-' || c-'0' < 10:
		return p.number()
	case c == '"':
		return p.string()
	case (c == '[' || c == '{') && depth >= MaxDepth:
		return p.fail("nested more than " + strconv.Itoa(MaxDepth) + " deep")
	case c == '[':
		return p.array(depth + 1)
	case c == '{':
		return p.object(depth + 1)
	case p.word("true"):
		return OfBool(true)
	case p.word("false"):
		return OfBool(false)
	case p.word("null"):
		return Value{}
	}
	return p.fail("expected a value")
}

func (p *parser) word(word string) bool {
	end := p.at + len(word)
	if end > len(p.text) || string(p.text[p.at:end]) != word {
		return false
	}
	p.at = end
	return true
}

// open steps over an opening bracket and reports whether anything is inside.
func (p *parser) open(closing byte) bool {
	p.at++
	if p.next() == closing {
		p.at++
		return false
	}
	return true
}

// more steps over a comma or a closing bracket and reports which it was.
func (p *parser) more(closing byte) bool {
	c := p.next()
	if c != ',' && c != closing {
		p.fail("expected a comma or " + string(closing))
		return false
	}
	p.at++
	return c == ','
}

func (p *parser) array(depth int) Value {
	start := len(p.pending)
	for more := p.open(']'); more; more = p.more(']') {
		p.smallIntegers()
		item := p.value(depth)
		p.pending = append(p.pending, item)
	}
	items := p.Values(len(p.pending) - start)
	copy(items, p.pending[start:])
	p.pending = p.pending[:start]
	return OfArray(items)
}

// smallIntegers reads a run of plain integers that each end in a comma, which
// is most of a view.
func (p *parser) smallIntegers() {
	text, pending, start, n := p.text, p.pending, p.at, uint64(0)
	for i := start; i < len(text); i++ {
		c := text[i]
		if c-'0' < 10 {
			n = n*10 + uint64(c-'0')
			continue
		}
		if digits := i - start; c != ',' || uint(digits-1) > 17 || text[start] == '0' && digits > 1 {
			break
		}
		pending = append(pending, Value{kind: Int, bits: n})
		start, n = i+1, 0
	}
	p.at, p.pending = start, pending
}

func (p *parser) object(depth int) Value {
	start := len(p.pending)
	for more := p.open('}'); more; more = p.more('}') {
		key, member := p.key(), p.value(depth)
		p.pending = append(p.pending, key, member)
	}
	members := p.Members((len(p.pending) - start) / 2)
	for i := range members {
		members[i] = Member{p.pending[start+2*i], p.pending[start+2*i+1]}
	}
	p.pending = p.pending[:start]
	return OfObject(members)
}

func (p *parser) key() Value {
	if p.next() != '"' {
		return p.fail("expected a key")
	}
	key := p.string()
	if p.next() != ':' {
		return p.fail("expected a colon")
	}
	p.at++
	return key
}

func (p *parser) string() Value {
	plain := true
	for i := p.at + 1; i < len(p.text); i++ {
		switch c := p.text[i]; {
		case c == '"':
			quoted := p.text[p.at : i+1]
			if plain && utf8.Valid(quoted) {
				p.at = i + 1
				return OfText(quoted[1 : len(quoted)-1])
			}
			var text string
			if json.Unmarshal(quoted, &text) != nil {
				return p.fail("a string has a bad escape or a control character")
			}
			p.at = i + 1
			return OfString(text)
		case c == '\\':
			plain = false
			i++
		case c < ' ':
			plain = false
		}
	}
	return p.fail("a string has no end")
}

func (p *parser) number() Value {
	start := p.at
	negative := p.word("-")
	first := p.at
	n, digits := p.digits()
	valid := digits == 1 || digits > 1 && p.text[first] != '0'
	end := p.at
	if p.word(".") {
		_, fraction := p.digits()
		valid = valid && fraction > 0
	}
	if p.word("e") || p.word("E") {
		_ = p.word("+") || p.word("-")
		p.digits()
	}
	if valid && p.at == end && digits <= 19 {
		if negative && n <= 1<<63 {
			return OfInt(int64(-n))
		} else if n < 1<<63 {
			return OfInt(int64(n))
		}
	}
	x, err := strconv.ParseFloat(OfText(p.text[start:p.at]).Text(), 64)
	if !valid || err != nil {
		p.at = start
		return p.fail("a number is malformed or too large")
	}
	return OfFloat(x)
}

func (p *parser) digits() (n uint64, count int) {
	for ; p.at < len(p.text) && p.text[p.at]-'0' < 10; p.at++ {
		n = n*10 + uint64(p.text[p.at]-'0')
		count++
	}
	return n, count
}
