package adapter

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

func (m *Machine) in(args []value.Value) value.Value {
	needle, haystack := optional(args, 0), optional(args, 1)
	if needle.Kind() == value.String && haystack.Kind() == value.String {
		return value.OfBool(strings.Contains(m.textOf(haystack), m.textOf(needle)))
	}
	m.chargeEach(len(haystack.Items()))
	return value.OfBool(slices.ContainsFunc(haystack.Items(), func(item value.Value) bool { return m.equal(needle, item) }))
}

func (m *Machine) merge(args []value.Value) value.Value {
	n := 0
	for _, arg := range args {
		n += max(len(arg.Items()), 1)
	}
	m.chargeEach(n)
	merged := m.list(n)
	for _, arg := range args {
		if arg.Kind() == value.Array {
			merged = append(merged, arg.Items()...)
		} else {
			merged = append(merged, arg)
		}
	}
	return value.OfArray(slices.DeleteFunc(merged, func(v value.Value) bool { return v.Kind() == value.Null }))
}

func (m *Machine) length(args []value.Value) value.Value {
	if args[0].Kind() == value.String {
		return value.OfInt(int64(utf8.RuneCountInString(m.textOf(args[0]))))
	}
	return value.OfInt(int64(len(m.items(args[0], "a list or a string"))))
}

// items returns the items of what must be a list.
func (m *Machine) items(v value.Value, what string) []value.Value {
	if v.Kind() != value.Array {
		m.expected(what, v)
	}
	return v.Items()
}

func (m *Machine) slice(args []value.Value) value.Value {
	switch args[0].Kind() {
	case value.Null:
		return args[0]
	case value.String:
		text := m.textOf(args[0])
		m.reserve(len(text), utf8.UTFMax)
		runes := []rune(text)
		start, n, stride := m.span(args, len(runes))
		m.text = m.text[:0]
		for i := range n {
			m.text = utf8.AppendRune(m.text, runes[start+i*stride])
		}
		return m.keep(m.text)
	}
	items := m.items(args[0], "a list or a string")
	start, n, stride := m.span(args, len(items))
	if stride == 1 {
		return value.OfArray(items[start : start+n])
	}
	m.charge(n)
	picked := m.list(int(n))
	for i := range n {
		picked = append(picked, items[start+i*stride])
	}
	return value.OfArray(picked)
}

// span reads slice's start, end and step as the first index and a count.
func (m *Machine) span(args []value.Value, length int) (start, n, stride int64) {
	argument := func(i int, otherwise int64) int64 {
		v := optional(args, i)
		whole, ok := v.Whole()
		if v.Kind() == value.Null {
			return otherwise
		} else if !ok {
			m.failNumber(v.Brief() + " is not a whole number")
		}
		return max(min(whole, maxBytes), -maxBytes) // Nothing is longer.
	}
	size := int64(length)
	switch stride = argument(3, 1); {
	case stride > 0:
		start = position(argument(1, 0), size)
		n = (position(argument(2, size), size) - start + stride - 1) / stride
	case stride < 0:
		if start = position(argument(1, size-1), size); start == size {
			start += stride
		}
		end := position(argument(2, 0), size)
		if optional(args, 2).Kind() == value.Null || argument(2, 0) < -size {
			end = -1
		}
		n = (start - end - stride - 1) / -stride
	default:
		m.fail("the step is 0")
	}
	return start, max(n, 0), stride
}

// listing makes a list with an item for each member of an object.
func listing(item func(*Machine, value.Member) value.Value) func(*Machine, []value.Value) value.Value {
	return func(m *Machine, args []value.Value) value.Value {
		if args[0].Kind() != value.Object && args[0].Kind() != value.Null {
			m.expected("an object", args[0])
		}
		members := args[0].Members()
		m.chargeEach(len(members))
		items := m.list(len(members))
		for _, member := range members {
			items = append(items, item(m, member))
		}
		return value.OfArray(items)
	}
}

func (m *Machine) entry(member value.Member) value.Value {
	return m.pair("key", member.Key, "value", member.Value)
}
