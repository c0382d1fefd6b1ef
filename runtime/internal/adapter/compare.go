package adapter

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// chain is true if test gives want for each argument and the next.
func chain(test func(m *Machine, a, b value.Value) bool, want bool) func(*Machine, *node) value.Value {
	return func(m *Machine, n *node) value.Value {
		a := m.eval(n.args[0])
		for _, arg := range n.args[1:] {
			b := m.eval(arg)
			if test(m, a, b) != want {
				return value.OfBool(false)
			}
			a = b
		}
		return value.OfBool(true)
	}
}

// ordering is a chain whose comparisons must lie from low to high.
func ordering(low, high int) func(*Machine, *node) value.Value {
	return chain(func(m *Machine, a, b value.Value) bool {
		var order int
		switch {
		case a.Kind() == value.String && b.Kind() == value.String:
			m.chargeBulk(min(len(a.Text()), len(b.Text())))
			order = strings.Compare(a.Text(), b.Text())
		case m.unordered(a, b) || m.unordered(b, a):
			return false
		default:
			a, b = m.number(a), m.number(b)
			if isNaN(a) || isNaN(b) {
				return false
			}
			order = compareNumbers(a, b)
		}
		return low <= order && order <= high
	}, true)
}

// unordered is true where a comparison is false and not an error: for a tensor
// with a scalar, and for a word with null or a boolean.
func (m *Machine) unordered(a, b value.Value) bool {
	if a.Text() != "" && b.Kind() <= value.Bool {
		_, numeric := m.parseNumber(a.Text())
		return !numeric
	}
	return a.Kind() == value.Tensor && b.Kind() != value.Array && b.Kind() != value.Object
}

func isNaN(v value.Value) bool { return v.Float() != v.Float() }

func compareNumbers(a, b value.Value) int {
	if a.Kind() != value.Float && b.Kind() != value.Float {
		return cmp.Compare(a.Int(), b.Int())
	}
	if x, y, ok := wholes(a, b); ok {
		return cmp.Compare(x, y)
	}
	if a.Float() == 0x1p63 && b.Float() == 0x1p63 { // An Int rounded up to it, and is less.
		return cmp.Compare(a.Kind(), b.Kind())
	}
	return cmp.Compare(a.Float(), b.Float())
}

// equal is ===.
func (m *Machine) equal(a, b value.Value) bool { return m.equalAt(a, b, 0) }

func (m *Machine) equalAt(a, b value.Value, depth int) bool {
	if a.Number() && b.Number() {
		return compareNumbers(a, b) == 0 && !isNaN(a)
	}
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case value.String:
		m.chargeBulk(min(len(a.Text()), len(b.Text())))
		return a.Text() == b.Text()
	case value.Array:
		return slices.EqualFunc(a.Items(), b.Items(), func(a, b value.Value) bool {
			m.charge(1)
			return m.equalAt(a, b, m.deeper(depth))
		})
	case value.Object:
		return len(a.Members()) == len(b.Members()) && !slices.ContainsFunc(a.Members(), func(member value.Member) bool {
			m.charge(1)
			other, ok := m.get(b, member.Key.Text())
			return !ok || !m.equalAt(member.Value, other, m.deeper(depth))
		})
	case value.Tensor:
		s, t := a.Tensor(), b.Tensor()
		m.chargeBulk(min(len(s.Data), len(t.Data)))
		return s.DType == t.DType && slices.Equal(s.Shape, t.Shape) && bytes.Equal(s.Data, t.Data)
	}
	return a.Truthy() == b.Truthy()
}

// looselyEqual is ==.
func (m *Machine) looselyEqual(a, b value.Value) bool {
	if a.Kind() > b.Kind() {
		a, b = b, a
	}
	switch {
	case a.Kind() == value.Object && b.Kind() == value.Object:
		return false
	case a.Kind() == value.Array && b.Kind() == value.Array && m.equal(a, b):
		return true
	case a.Kind() == value.Tensor, a.Kind() == value.String && b.Kind() == value.String:
		return m.equal(a, b)
	case b.Kind() > value.String:
	case a.Kind() == value.Null:
		return !b.Truthy()
	case b.Kind() != value.String:
		return compareNumbers(a, b) == 0 && !isNaN(a)
	case a.Kind() == value.Bool:
		return b.Text() == strconv.FormatBool(a.Truthy())
	default:
		if number, ok := m.parseNumber(b.Text()); ok {
			return a.Float() == number.Float()
		}
	}
	m.failNumber("cannot compare " + a.Brief() + " with " + b.Brief() + "; === compares any two values")
	return false
}

// sortOrder orders by kind, and then scalars and tensors by value. Lists tie, and so do objects.
func sortOrder(a, b value.Value) int {
	switch {
	case a.Number() && b.Number(), a.Kind() == value.Bool && b.Kind() == value.Bool:
		return compareNumbers(a, b)
	case a.Kind() != b.Kind():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.Kind() == value.Tensor:
		s, t := a.Tensor(), b.Tensor()
		return cmp.Or(cmp.Compare(s.DType, t.DType), slices.Compare(s.Shape, t.Shape), bytes.Compare(s.Data, t.Data))
	}
	return strings.Compare(a.Text(), b.Text())
}
