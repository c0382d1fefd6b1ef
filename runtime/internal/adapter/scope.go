package adapter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// frame is the root document, or the document of a body.
type frame struct {
	document value.Value
	// index and key say where an iterator is. They are null for other frames.
	index, key value.Value
	// escaped says that the program has had the document itself as a value.
	escaped bool
}

// step is one part of a path. It has an index, from 0 up, if it can enter a list.
type step struct {
	key   string
	index int
}

func textStep(key string) step {
	const longestIndex = 9
	if key == "" || len(key) > longestIndex || strings.ContainsFunc(key, func(r rune) bool { return r < '0' || r > '9' }) {
		return step{key, -1}
	}
	index, _ := strconv.Atoi(key)
	return step{key, index}
}

// stepOf takes a string or a whole number from 0 up.
func stepOf(v value.Value) (step, bool) {
	if v.Kind() == value.String {
		return textStep(v.Text()), len(v.Text()) <= maxKey
	}
	index, ok := v.Whole()
	return step{index: int(index)}, ok && index >= 0
}

func (m *Machine) enter(v value.Value, s step) (value.Value, bool) {
	if v.Kind() == value.Array {
		if items := v.Items(); uint(s.index) < uint(len(items)) {
			return items[s.index], true
		}
		return value.Value{}, false
	}
	if s.key == "" && s.index >= 0 {
		s.key = strconv.Itoa(s.index)
	}
	return m.get(v, s.key)
}

func (m *Machine) get(object value.Value, key string) (value.Value, bool) {
	m.chargeBulk(len(object.Members()) / 4) // Most keys differ in length, which is quick to see.
	return object.Get(key)
}

func constantVar(args []*node) []step {
	if len(args) == 0 || args[0].op != nil {
		return nil
	}
	path := args[0].constant
	if path.Kind() != value.String {
		return constantVal(args[:1])
	}
	if path.Text() == "" || len(path.Text()) > maxKey {
		return nil
	}
	var steps []step
	for key := range strings.SplitSeq(path.Text(), ".") {
		steps = append(steps, textStep(key))
	}
	return steps
}

func constantVal(args []*node) []step {
	var steps []step
	for _, arg := range args {
		s, ok := stepOf(arg.constant)
		if !ok || arg.op != nil || s == textStep("") {
			return nil
		}
		steps = append(steps, s)
	}
	return steps
}

// follow takes a constant path from the current document.
func (m *Machine) follow(steps []step) (v value.Value, ok bool) {
	m.chargeBulk(len(steps))
	v = m.frames[len(m.frames)-1].document
	for _, s := range steps {
		if v, ok = m.enter(v, s); !ok {
			break
		}
	}
	return v, ok
}

// document returns the document that many frames out, or the root.
func (m *Machine) document(out int, whole bool) value.Value {
	f := &m.frames[max(len(m.frames)-1-out, 0)]
	f.escaped = f.escaped || whole
	return f.document
}

func (m *Machine) variable(n *node) value.Value {
	var v value.Value
	var ok bool
	switch {
	case n.lookup != nil:
		v, ok = m.follow(n.lookup)
	case len(n.args) > 0 && n.args[0].list:
		return m.val(n)
	default:
		v, ok = m.dotted(m.evalOr(n, 0, value.Value{}))
	}
	if !ok {
		return m.evalOr(n, 1, value.Value{})
	}
	return v
}

// dotted follows a path as var reads it.
func (m *Machine) dotted(path value.Value) (v value.Value, ok bool) {
	if path.Kind() == value.Null || path.Kind() == value.String && path.Text() == "" {
		return m.document(0, true), true
	}
	v = m.document(0, false)
	if path.Kind() != value.String {
		return m.walk(v, path)
	}
	m.chargeBulk(len(path.Text()))
	for key := range strings.SplitSeq(path.Text(), ".") {
		if v, ok = m.walk(v, value.OfString(key)); !ok {
			break
		}
	}
	return v, ok
}

func (m *Machine) walk(v value.Value, path ...value.Value) (value.Value, bool) {
	m.chargeBulk(len(path))
	for _, part := range path {
		s, ok := stepOf(part)
		if ok {
			v, ok = m.enter(v, s)
		}
		if !ok {
			return value.Value{}, false
		}
	}
	return v, true
}

func (m *Machine) val(n *node) value.Value {
	if n.lookup != nil {
		v, _ := m.follow(n.lookup)
		return v
	}
	base := len(m.stack)
	path := m.push(n.args)
	m.stack = m.stack[:base] // Nothing more is evaluated.

	if len(path) > 0 && len(path[0].Items()) == 1 && path[0].Items()[0].Number() {
		level, _ := path[0].Items()[0].Whole()
		return m.climb(int(min(uint64(max(level, -level)), 2*value.MaxDepth+2)), path[1:])
	}
	if len(path) == 1 && path[0].Kind() == value.Array {
		path = path[0].Items()
	} else if len(path) == 1 && (path[0].Kind() == value.Null || path[0].Kind() == value.String && path[0].Text() == "") {
		path = nil
	}
	return m.climb(0, path)
}

// climb follows a path from an outer frame. Each frame is two levels: an odd
// level holds the iterator's index and key, and otherwise the document beyond.
func (m *Machine) climb(level int, path []value.Value) value.Value {
	if at := len(m.frames) - 1 - level/2; level%2 == 1 && len(path) == 1 {
		switch f := &m.frames[max(at, 0)]; {
		case path[0].Text() == "index" && f.index.Kind() != value.Null:
			return f.index
		case path[0].Text() == "key" && f.key.Kind() != value.Null:
			return f.key
		}
	}
	v, _ := m.walk(m.document((level+1)/2, len(path) == 0), path...)
	return v
}

func (m *Machine) exists(path []value.Value) value.Value {
	if len(path) == 1 && len(path[0].Items()) > 0 {
		path = path[0].Items()
	}
	m.chargeBulk(len(path))
	v, ok := m.document(0, false), true
	for _, key := range path {
		if ok = key.Kind() == value.String && len(key.Text()) <= maxKey; ok {
			v, ok = m.get(v, key.Text())
		}
		if !ok {
			break
		}
	}
	return value.OfBool(ok)
}

func (m *Machine) missing(args []value.Value) value.Value {
	absent, _ := m.absent(m.merge(args).Items())
	return absent
}

func (m *Machine) missingSome(args []value.Value) value.Value {
	m.chargeEach(len(args[1].Items()))
	need, ok := args[0].Whole()
	if !ok {
		need = 1
	}
	absent, found := m.absent(args[1].Items())
	if found >= need {
		return value.OfArray(nil)
	}
	return absent
}

// absent lists the strings among paths that lead nowhere, and counts the others.
func (m *Machine) absent(paths []value.Value) (_ value.Value, found int64) {
	absent := slices.DeleteFunc(append(m.list(len(paths)), paths...), func(path value.Value) bool {
		if path.Kind() != value.String {
			return true
		}
		_, ok := m.dotted(path)
		if ok {
			found++
		}
		return ok
	})
	return value.OfArray(absent), found
}
