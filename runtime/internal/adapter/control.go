package adapter

import (
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// catchCost is the price of a failure that `try` catches.
const catchCost = 64

func (m *Machine) makeList(n *node) value.Value {
	items := m.list(len(n.args))
	for _, arg := range n.args {
		items = append(items, m.eval(arg))
	}
	return value.OfArray(items)
}

func (m *Machine) makeObject(n *node) value.Value {
	members := m.members(len(n.args) / 2)
	for i := 0; i < len(n.args); i += 2 {
		members = append(members, value.Member{Key: n.args[i].constant, Value: m.eval(n.args[i+1])})
	}
	return value.OfObject(members)
}

// pair makes an object of two members.
func (m *Machine) pair(key1 string, value1 value.Value, key2 string, value2 value.Value) value.Value {
	return value.OfObject(append(m.members(2),
		value.Member{Key: value.OfString(key1), Value: value1},
		value.Member{Key: value.OfString(key2), Value: value2}))
}

func (m *Machine) branch(n *node) value.Value {
	i := 0
	for ; i+1 < len(n.args); i += 2 {
		if m.eval(n.args[i]).Truthy() {
			return m.eval(n.args[i+1])
		}
	}
	return m.evalOr(n, i, value.Value{})
}

// first gives the first argument that decides, or else the last.
func first(decides func(value.Value) bool) func(*Machine, *node) value.Value {
	return func(m *Machine, n *node) (v value.Value) {
		for _, arg := range n.args {
			if v = m.eval(arg); decides(v) {
				break
			}
		}
		return v
	}
}

func truth(want bool) func(*Machine, []value.Value) value.Value {
	return func(_ *Machine, args []value.Value) value.Value {
		return value.OfBool(optional(args, 0).Truthy() == want)
	}
}

func (m *Machine) choose(n *node) value.Value {
	subject := m.eval(n.args[0])
	if len(n.args) > 1 && n.args[1].op == casesOperator {
		cases := n.args[1].args
		m.chargeBulk(len(cases))
		for i := 0; i < len(cases); i += 2 {
			if m.equal(subject, m.eval(cases[i])) {
				return m.eval(cases[i+1])
			}
		}
	}
	return m.evalOr(n, 2, value.Value{})
}

func (m *Machine) try(n *node) (v value.Value) {
	var failed *failure
	for _, arg := range n.args {
		caught := failed
		failed = m.attempt(func() {
			if caught == nil {
				v = m.eval(arg)
				return
			}
			m.frames = append(m.frames, frame{document: caught.thrown})
			v = m.eval(arg)
			m.leave()
		})
		if failed == nil || failed.thrown.Kind() == value.Null {
			break
		}
		m.charge(catchCost)
	}
	if failed != nil {
		panic(failed)
	}
	return v
}

func (m *Machine) throw(args []value.Value) value.Value {
	given := optional(args, 0)
	thrown := given
	if given.Kind() != value.Object {
		if given.Kind() != value.String {
			thrown = m.typeOf(args)
		}
		thrown = value.OfObject(append(m.members(1), value.Member{Key: value.OfString("type"), Value: thrown}))
	}
	panic(&failure{m.at, fmt.Errorf("threw %s", given.Brief()), thrown})
}

func (m *Machine) typeOf(args []value.Value) value.Value {
	return value.OfString(optional(args, 0).Kind().String())
}
