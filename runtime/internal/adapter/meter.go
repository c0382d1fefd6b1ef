package adapter

import (
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// failure ends an evaluation, unless `try` catches it.
type failure struct {
	at  *node
	err error
	// thrown is the document of try's next argument. It is null for a failure
	// that cannot be caught.
	thrown value.Value
}

// What `try` sees of the two kinds of failure that programs do not throw themselves.
var (
	notANumber   = typed(value.OfString("NaN"))
	badArguments = typed(value.OfString("Invalid Arguments"))
)

func typed(name value.Value) value.Value {
	return value.OfObject([]value.Member{{Key: value.OfString("type"), Value: name}})
}

func (m *Machine) fail(format string, args ...any) {
	panic(&failure{m.at, fmt.Errorf(format, args...), badArguments})
}

// failNumber reports arithmetic that has no answer.
func (m *Machine) failNumber(cause string) {
	panic(&failure{m.at, errors.New(cause), notANumber})
}

// expected reports a value of the wrong kind.
func (m *Machine) expected(what string, got value.Value) {
	m.fail("expected %s, not %s", what, got.Brief())
}

// attempt runs f. If it fails, the machine is left where it was.
func (m *Machine) attempt(f func()) (failed *failure) {
	at, stack, frames := m.at, len(m.stack), len(m.frames)
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if failed, ours = r.(*failure); !ours {
				panic(r)
			}
			m.at, m.stack, m.frames = at, m.stack[:stack], m.frames[:frames]
		}
	}()
	f()
	return nil
}

func (m *Machine) charge(ops int64) {
	if m.left -= ops; m.left < m.nextLook {
		m.look()
	}
}

func (m *Machine) look() {
	if m.left < 0 {
		m.overBudget()
	}
	m.Guard.Look()
	m.nextLook = max(0, m.left-opsBetweenLooks)
}

func (m *Machine) overBudget() {
	panic(&failure{at: m.at, err: fmt.Errorf("%w of %d operations: it needs at least %d", ErrOverBudget, m.budget, m.spent())})
}

func (m *Machine) spent() int64 { return max(m.budget-m.left, m.surcharged) }

// surcharge adds to the second tally.
func (m *Machine) surcharge(ops int) {
	if !m.Surcharges {
		return
	}
	if m.surcharged += int64(ops); m.surcharged > m.budget {
		m.overBudget()
	}
}

func (m *Machine) chargeEach(items int) { m.charge(int64(items)) }

// chargeBulk prices arguments, keys and text, of which a few are free.
func (m *Machine) chargeBulk(n int) { m.charge(int64(n / bulk)) }

// reserve counts what a result needs, whether or not it shares memory with
// another, so that the count depends on the program and its document alone.
func (m *Machine) reserve(n, width int) {
	if m.bytes += int64(n) * int64(width); m.bytes > maxBytes {
		panic(&failure{at: m.at, err: fmt.Errorf("%w of %d MiB for one turn's values", ErrOverBudget, maxBytes>>20)})
	}
}

// valueBytes is the price of a value in a list.
const valueBytes = 24

// list returns an empty list with room for n.
func (m *Machine) list(n int) []value.Value {
	m.reserve(n, valueBytes)
	return m.Arena.Values(n)[:0]
}

// members returns an empty object with room for n.
func (m *Machine) members(n int) []value.Member {
	m.reserve(n, 2*valueBytes)
	return m.Arena.Members(n)[:0]
}

func (m *Machine) ints(n int) []int {
	m.reserve(n, 8)
	return m.Arena.Ints(n)
}

// keep copies text into a string.
func (m *Machine) keep(text []byte) value.Value {
	m.chargeBulk(len(text))
	m.reserve(len(text), 1)
	return value.OfText(append(m.Arena.Bytes(len(text))[:0], text...))
}

// pop moves the stack above base into a list.
func (m *Machine) pop(base int) value.Value {
	items := append(m.list(len(m.stack)-base), m.stack[base:]...)
	m.stack = m.stack[:base]
	return value.OfArray(items)
}

// deeper guards a walk down a value, since a program can nest one without end.
func (m *Machine) deeper(depth int) int {
	if depth > value.MaxDepth {
		m.fail("a value is nested more than %d deep", value.MaxDepth)
	}
	return depth + 1
}
