package adapter

import (
	"math"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor/fmod"
)

// number reads null and "" as 0, a boolean as 0 or 1, and a numeric string.
func (m *Machine) number(v value.Value) value.Value {
	switch v.Kind() {
	case value.Int, value.Float:
		return v
	case value.Null, value.Bool:
		return value.OfInt(v.Int())
	case value.String:
		if number, ok := m.parseNumber(v.Text()); ok || v.Text() == "" {
			return number
		}
	}
	m.failNumber(v.Brief() + " is not a number")
	return v
}

// Reading a number that has an exponent, or more than longNumber bytes, can take
// arithmetic on hundreds of digits.
const longNumber, surchargeLongNumber = 32, 512

// parseNumber takes finite decimal numbers. Otherwise it gives 0 and false.
func (m *Machine) parseNumber(text string) (value.Value, bool) {
	m.chargeBulk(len(text))
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" || strings.ContainsAny(text, "xX_") {
		return value.OfInt(0), false
	}
	m.surcharge(len(text))
	if len(text) > longNumber || strings.ContainsAny(text, "eE") {
		m.surcharge(surchargeLongNumber)
	}
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.OfInt(n), true
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return value.OfInt(0), false
	}
	return computed(x), true
}

// computed makes a whole result an integer.
func computed(x float64) value.Value {
	if n, ok := value.OfFloat(x).Whole(); ok {
		return value.OfInt(n)
	}
	return value.OfFloat(x)
}

// operands returns the items of a sole argument that was computed as a list.
func (m *Machine) operands(args []value.Value) (_ []value.Value, spread bool) {
	if len(args) != 1 || args[0].Kind() != value.Array || m.at.args[0].list {
		return args, false
	}
	m.chargeEach(len(args[0].Items()))
	return args[0].Items(), true
}

// fold combines operands from the left.
func (m *Machine) fold(operands []value.Value, least int, combine func(m *Machine, a, b value.Value) value.Value) value.Value {
	if len(operands) < least {
		m.fail("needs %d or more numbers", least)
	}
	total := m.number(operands[0])
	for _, operand := range operands[1:] {
		total = combine(m, total, operand)
	}
	return total
}

// accumulate is a fold of any number of operands, which gives empty for none.
func accumulate(empty int64, combine func(m *Machine, a, b value.Value) value.Value) func(*Machine, []value.Value) value.Value {
	return func(m *Machine, args []value.Value) value.Value {
		operands, _ := m.operands(args)
		if len(operands) == 0 {
			return value.OfInt(empty)
		}
		return m.fold(operands, 1, combine)
	}
}

func (m *Machine) difference(args []value.Value) value.Value {
	operands, spread := m.operands(args)
	if len(operands) == 1 && !spread {
		return m.subtract(value.OfInt(0), operands[0])
	}
	return m.fold(operands, 1, (*Machine).subtract)
}

func (m *Machine) quotient(args []value.Value) value.Value {
	operands, spread := m.operands(args)
	if len(operands) == 1 && !spread {
		return m.divideAll([]value.Value{value.OfInt(1), m.number(operands[0])}, 2, (*Machine).divide)
	}
	return m.divideAll(operands, 1, (*Machine).divide)
}

func (m *Machine) remainder(args []value.Value) value.Value {
	operands, _ := m.operands(args)
	return m.divideAll(operands, 2, (*Machine).modulo)
}

// divideAll is fold that ends at the first divisor of zero.
func (m *Machine) divideAll(operands []value.Value, least int, combine func(m *Machine, a, b value.Value) value.Value) value.Value {
	for i := 1; i < len(operands); i++ {
		if m.number(operands[i]).Float() != 0 {
			continue
		}
		dividend := operands[0]
		if i > 1 {
			dividend = m.fold(operands[:i], 1, combine)
		}
		if _, _, ok := wholes(dividend, operands[i]); ok {
			m.failNumber("a whole number is divided by zero")
		}
		if dividend = m.number(dividend); !dividend.Truthy() {
			return value.OfInt(0)
		}
		return value.OfFloat(math.Copysign(math.MaxFloat64, dividend.Float()))
	}
	return m.fold(operands, least, combine)
}

// wholes returns two numbers as integers, if both are whole.
func wholes(a, b value.Value) (x, y int64, ok bool) {
	x, xOK := a.Whole()
	y, yOK := b.Whole()
	return x, y, xOK && yOK
}

// In these five, a is a number already. Integers become floats on overflow.

func (m *Machine) add(a, b value.Value) value.Value {
	b = m.number(b)
	if x, y, ok := wholes(a, b); ok && (x+y > x) == (y > 0) {
		return value.OfInt(x + y)
	}
	return computed(a.Float() + b.Float())
}

func (m *Machine) subtract(a, b value.Value) value.Value {
	b = m.number(b)
	if x, y, ok := wholes(a, b); ok && (x-y < x) == (y > 0) {
		return value.OfInt(x - y)
	}
	return computed(a.Float() - b.Float())
}

func (m *Machine) multiply(a, b value.Value) value.Value {
	b = m.number(b)
	if x, y, ok := wholes(a, b); ok && (x == 0 || x*y/x == y && (x != -1 || y != math.MinInt64)) {
		return value.OfInt(x * y)
	}
	return computed(a.Float() * b.Float())
}

func (m *Machine) divide(a, b value.Value) value.Value {
	b = m.number(b)
	if x, y, ok := wholes(a, b); ok && x%y == 0 && y != -1 {
		return value.OfInt(x / y)
	}
	return computed(a.Float() / b.Float())
}

func (m *Machine) modulo(a, b value.Value) value.Value {
	b = m.number(b)
	if x, y, ok := wholes(a, b); ok {
		return value.OfInt(x % y)
	}
	// It is charged by the bits by which the dividend is larger.
	_, high := math.Frexp(a.Float())
	_, low := math.Frexp(b.Float())
	m.chargeBulk(max(high-low, 0))
	return computed(fmod.Mod(a.Float(), b.Float()))
}

func extreme(better func(a, b float64) bool) func(*Machine, []value.Value) value.Value {
	return func(m *Machine, args []value.Value) value.Value {
		operands, _ := m.operands(args)
		if len(operands) == 0 {
			m.fail("needs 1 or more numbers")
		}
		best := operands[0]
		for _, operand := range operands {
			if !operand.Number() {
				m.expected("a number", operand)
			}
			if better(operand.Float(), best.Float()) {
				best = operand
			}
		}
		return best
	}
}

// each applies f to one number, or to several to make a list.
func each(f func(float64) float64) func(*Machine, []value.Value) value.Value {
	return func(m *Machine, args []value.Value) value.Value {
		for i, arg := range args {
			ok := arg.Number()
			if arg.Kind() == value.String {
				arg, ok = m.parseNumber(arg.Text())
			}
			if !ok {
				m.expected("a number", args[i])
			}
			args[i] = computed(f(arg.Float()))
		}
		if len(args) == 1 {
			return args[0]
		}
		return value.OfArray(append(m.list(len(args)), args...))
	}
}
