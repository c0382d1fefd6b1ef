// Package adapter runs the language that turns a view into tensors: JSONLogic
// as datalogic reads it in templating mode, with its tensor operators.
//
// A program is compiled once into a tree. A Machine walks the tree, charging
// each step before taking it, and keeps all it makes in an arena, so that a
// turn allocates nothing. Inside the package a failure is a panic with a
// *failure, which Run turns into an error.
package adapter

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	// DefaultOps is the budget of one program where no terms give another.
	DefaultOps = 1_000_000
	// maxBytes bounds what a Machine makes between two Resets.
	maxBytes = 64 << 20
	// bulk is how many arguments, keys or bytes of text cost one operation.
	bulk = 16
	// opsBetweenLooks is about a tenth of a millisecond's worth.
	opsBetweenLooks = 1 << 12
)

// ErrOverBudget is wrapped by the error of a program that needs more
// operations than its budget, or more than 64 MiB.
var ErrOverBudget = errors.New("over the budget")

// Program is a compiled adapter. It is immutable.
type Program struct {
	// Warnings are about what is legal but probably a mistake.
	Warnings []string
	root     *node
	repeats  int // how many subtrees occur more than once
}

// node is a constant, if it has no operator, or a call.
type node struct {
	op       *operator
	args     []*node
	constant value.Value
	cost     int64
	repeat   int    // its place in Machine.repeats, from 1, if it occurs more than once
	lookup   []step // of var and val, if their path is constant
	list     bool   // whether it was written as a list
	identity int    // equal for subtrees that were written alike
	place    *place
}

// place is where a node is in the manifest.
type place struct {
	parent *place
	key    string
	index  int // if there is no key
}

func (p *place) String() string {
	switch {
	case p.parent == nil:
		return p.key
	case p.key == "":
		return p.parent.String() + "[" + strconv.Itoa(p.index) + "]"
	case len(p.key) > 32 || !strconv.CanBackquote(p.key):
		return fmt.Sprintf("%v.%.32q", p.parent, p.key)
	}
	return p.parent.String() + "." + p.key
}

// Machine runs programs, for one caller at a time. The zero Machine is ready.
type Machine struct {
	// Arena holds the results, and may hold the documents too.
	Arena value.Arena
	// Guard, if set, may abandon a Run, which must then be inside its own.
	Guard *guard.Guard
	// Surcharges keeps a second tally, of what is slow for its price. A Run's
	// operations are then the greater of the two.
	Surcharges bool

	budget, left int64
	surcharged   int64
	nextLook     int64 // the guard looks when less than this is left
	bytes        int64
	at           *node // the innermost call
	stack        []value.Value
	frames       []frame
	repeats      []result
	text         []byte
}

type result struct {
	value value.Value
	known bool
}

// Reset ends the life of every result so far.
func (m *Machine) Reset() {
	m.Arena.Reset()
	m.bytes = 0
}

// Run evaluates p on a document and returns what it was charged. An error
// names the place in the program.
func (m *Machine) Run(p *Program, document value.Value, budget int64) (v value.Value, ops int64, err error) {
	m.start(document, budget)
	m.repeats = append(m.repeats[:0], make([]result, p.repeats)...)
	if f := m.attempt(func() { v = m.eval(p.root) }); f != nil {
		err = fmt.Errorf("%v: %w", f.at.place, f.err)
	}
	return v, m.spent(), err
}

// Tensor returns v as a tensor: itself, what its JSON form holds, or, if dtype
// is not zero, its nested lists.
func (m *Machine) Tensor(v value.Value, dtype tensor.DType) (t *tensor.Tensor, err error) {
	m.start(value.Value{}, maxBytes)
	f := m.attempt(func() {
		if dtype != 0 && v.Kind() != value.Object && v.Kind() != value.Tensor {
			t = m.fromLists(v, dtype)
		} else {
			t = m.tensor(v)
		}
	})
	if f != nil {
		return nil, f.err
	}
	return t, nil
}

func (m *Machine) start(document value.Value, budget int64) {
	m.budget, m.left, m.surcharged, m.at = budget, budget, 0, nil
	m.nextLook = max(0, budget-opsBetweenLooks)
	m.stack = m.stack[:0]
	m.frames = append(m.frames[:0], frame{document: document})
}

func (m *Machine) eval(n *node) value.Value {
	if n.op == nil {
		return n.constant
	}
	if n.repeat > 0 && m.repeats[n.repeat-1].known {
		return m.repeats[n.repeat-1].value
	}
	outer := m.at
	m.at = n
	m.charge(n.cost)
	var v value.Value
	if n.op.lazy != nil {
		v = n.op.lazy(m, n)
	} else {
		base := len(m.stack)
		v = n.op.apply(m, m.push(n.args))
		m.stack = m.stack[:base]
	}
	m.at = outer
	if n.repeat > 0 {
		m.repeats[n.repeat-1] = result{v, true}
	}
	return v
}

// push evaluates nodes onto the stack, which the caller cuts back.
func (m *Machine) push(nodes []*node) []value.Value {
	base := len(m.stack)
	for _, n := range nodes {
		v := m.eval(n)
		m.stack = append(m.stack, v)
	}
	return m.stack[base:]
}

// evalOr evaluates an optional argument.
func (m *Machine) evalOr(n *node, i int, otherwise value.Value) value.Value {
	if i < len(n.args) {
		return m.eval(n.args[i])
	}
	return otherwise
}

// optional returns an argument, or null.
func optional(args []value.Value, i int) value.Value {
	if i < len(args) {
		return args[i]
	}
	return value.Value{}
}
