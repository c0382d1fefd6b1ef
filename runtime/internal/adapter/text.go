package adapter

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// appendText adds v to m.text: a string as it is, null as nothing, and
// anything else as JSON.
func (m *Machine) appendText(v value.Value) {
	room := int(min(min(m.left+1, maxBytes)*bulk, maxBytes-m.bytes))
	size := len(m.text) + len(v.Text())
	switch {
	case v.Kind() == value.String && size <= room:
		m.text = append(m.text, v.Text()...)
	case v.Kind() != value.String && v.Kind() != value.Null:
		var err error
		m.text, err = value.Append(m.text, v, room)
		m.surcharge((len(m.text) - size) / 2)
		if size = len(m.text); err != nil {
			m.chargeBulk(size)
			m.fail("%v", err)
		}
	}
	if size > room { // One of these two fails.
		m.chargeBulk(size)
		m.reserve(size, 1)
	}
}

// textOf returns v as text, and charges for reading it.
func (m *Machine) textOf(v value.Value) string {
	if v.Kind() == value.String {
		m.chargeBulk(len(v.Text()))
		return v.Text()
	}
	m.text = m.text[:0]
	m.appendText(v)
	return m.keep(m.text).Text()
}

func (m *Machine) cat(args []value.Value) value.Value {
	m.text = m.text[:0]
	for _, arg := range args {
		if arg.Kind() != value.Array {
			m.appendText(arg)
		}
		m.chargeEach(len(arg.Items()))
		for _, item := range arg.Items() {
			m.appendText(item)
		}
	}
	return m.keep(m.text)
}

func (m *Machine) substr(args []value.Value) value.Value {
	text := m.textOf(args[0])
	size := int64(utf8.RuneCountInString(text))
	start, _ := optional(args, 1).Whole()
	start = position(start, size)
	end := size
	if n, ok := optional(args, 2).Whole(); ok && n < 0 {
		end = max(size+n, start)
	} else if ok {
		end = start + min(n, size-start)
	}
	text = text[offset(text, start):]
	return value.OfString(text[:offset(text, end-start)])
}

// offset is where the character at index n starts.
func offset(text string, n int64) int {
	for at := range text {
		if n--; n < 0 {
			return at
		}
	}
	return len(text)
}

// position counts a negative index from the end, and keeps it from 0 to size.
func position(index, size int64) int64 {
	if index < 0 {
		index += size
	}
	return max(min(index, size), 0)
}

func textTest(test func(text, part string) bool) func(*Machine, []value.Value) value.Value {
	return func(m *Machine, args []value.Value) value.Value {
		return value.OfBool(test(m.textOf(args[0]), m.textOf(args[1])))
	}
}

func textChange(change func(string) string) func(*Machine, []value.Value) value.Value {
	return func(m *Machine, args []value.Value) value.Value {
		changed := change(m.textOf(args[0]))
		m.reserve(len(changed), 1)
		return value.OfString(changed)
	}
}

// caseChange is a textChange that goes through Unicode's tables.
func caseChange(change func(string) string) func(*Machine, []value.Value) value.Value {
	const surchargeTables = 8
	return func(m *Machine, args []value.Value) value.Value {
		changed := textChange(change)(m, args)
		m.surcharge(surchargeTables + len(changed.Text())/2)
		return changed
	}
}

func upper(text string) string { return cases.Upper(language.Und).String(text) }

func lower(text string) string { return cases.Lower(language.Und).String(text) }

func (m *Machine) split(args []value.Value) value.Value {
	text, separator := m.textOf(args[0]), m.textOf(args[1])
	n := strings.Count(text, separator) + 1
	m.chargeEach(n)
	parts := m.list(n)
	if text == "" {
		return value.OfArray(append(parts, value.OfString("")))
	}
	for part := range strings.SplitSeq(text, separator) {
		parts = append(parts, value.OfString(part))
	}
	return value.OfArray(parts)
}
