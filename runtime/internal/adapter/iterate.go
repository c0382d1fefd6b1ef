package adapter

import (
	"math"
	"math/bits"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// begin charges for the items of a list or the members of an object, and opens
// a frame for them, which leave closes.
func (m *Machine) begin(source value.Value) int {
	n := len(source.Items()) + len(source.Members())
	m.chargeEach(n)
	m.frames = append(m.frames, frame{})
	return n
}

func (m *Machine) leave() { m.frames = m.frames[:len(m.frames)-1] }

func itemOf(source value.Value, i int) value.Member {
	if source.Kind() == value.Object {
		return source.Members()[i]
	}
	return value.Member{Value: source.Items()[i]}
}

// visit evaluates body on one item of source.
func (m *Machine) visit(body *node, source value.Value, i int) value.Value {
	item := itemOf(source, i)
	m.frames[len(m.frames)-1] = frame{document: item.Value, index: value.OfInt(int64(i)), key: item.Key}
	return m.eval(body)
}

func (m *Machine) mapItems(n *node) value.Value {
	source := m.eval(n.args[0])
	if kind := source.Kind(); kind != value.Array && kind != value.Object && kind != value.Null {
		source = value.OfArray(append(m.list(1), source))
	}
	return value.OfArray(m.collect(n.args[1], source))
}

func (m *Machine) collect(body *node, source value.Value) []value.Value {
	count := m.begin(source)
	results := m.list(count)
	for i := range count {
		results = append(results, m.visit(body, source, i))
	}
	m.leave()
	return results
}

func (m *Machine) filter(n *node) value.Value {
	source := m.eval(n.args[0])
	if source.Kind() != value.Object && source.Kind() != value.Null {
		m.items(source, "a list")
	}
	count, base := m.begin(source), len(m.stack)
	var members []value.Member
	if source.Kind() == value.Object {
		members = m.members(count)
	}
	for i := range count {
		switch {
		case !m.visit(n.args[1], source, i).Truthy():
		case source.Kind() == value.Object:
			members = append(members, source.Members()[i])
		default:
			m.reserve(1, valueBytes)
			m.stack = append(m.stack, source.Items()[i])
		}
	}
	m.leave()
	if source.Kind() == value.Object {
		return value.OfObject(members)
	}
	return m.pop(base)
}

func (m *Machine) reduce(n *node) value.Value {
	source, total := m.eval(n.args[0]), m.evalOr(n, 2, value.Value{})
	count := m.begin(source)
	top := len(m.frames) - 1
	for i := range count {
		// One document serves every item, unless the body has kept it.
		if f := &m.frames[top]; i == 0 || f.escaped {
			*f = frame{document: m.pair("current", value.Value{}, "accumulator", value.Value{})}
		}
		members := m.frames[top].document.Members()
		members[0].Value, members[1].Value = itemOf(source, i).Value, total
		total = m.eval(n.args[1])
	}
	m.leave()
	return total
}

// search reports whether the body's truthiness is want for any item.
func (m *Machine) search(n *node, want bool) (found, empty bool) {
	source := m.eval(n.args[0])
	count := m.begin(source)
	for i := 0; i < count && !found; i++ {
		found = m.visit(n.args[1], source, i).Truthy() == want
	}
	m.leave()
	return found, count == 0
}

func (m *Machine) all(n *node) value.Value {
	failed, empty := m.search(n, false)
	return value.OfBool(!failed && !empty)
}

func anyIs(want bool) func(*Machine, *node) value.Value {
	return func(m *Machine, n *node) value.Value {
		found, _ := m.search(n, true)
		return value.OfBool(found == want)
	}
}

// keyed returns the items of a list or of null, and what the node's body makes of each.
func (m *Machine) keyed(n *node, source value.Value) (items, keys []value.Value) {
	if source.Kind() != value.Null {
		items = m.items(source, "a list")
	}
	if n.op.body < len(n.args) {
		return items, m.collect(n.args[n.op.body], source)
	}
	m.chargeEach(len(items))
	return items, items
}

func (m *Machine) sort(n *node) value.Value {
	source := m.eval(n.args[0])
	if source.Kind() == value.Null || len(m.items(source, "a list")) == 0 {
		return source
	}
	direction := 1
	if ascending := m.evalOr(n, 1, value.Value{}); ascending.Kind() == value.Bool && !ascending.Truthy() {
		direction = -1
	}
	items, keys := m.keyed(n, source)

	// The price is fixed beforehand, so that it does not depend on the algorithm.
	order, weight := m.ints(len(items)), len(items)
	for i, key := range keys {
		order[i] = i
		if weight += len(key.Text()) / bulk; key.Kind() == value.Tensor {
			weight += len(key.Tensor().Data) / bulk
		}
	}
	m.chargeEach(weight * bits.Len(uint(len(items)-1)))
	slices.SortStableFunc(order, func(i, j int) int { return direction * sortOrder(keys[i], keys[j]) })
	return m.pick(items, order)
}

func (m *Machine) pick(items []value.Value, indices []int) value.Value {
	picked := m.list(len(indices))
	for _, i := range indices {
		picked = append(picked, items[i])
	}
	return value.OfArray(picked)
}

// classify numbers the classes of equal keys in order of appearance. It
// returns the class of each key, and the first key of each class.
func (m *Machine) classify(keys []value.Value) (classes, firsts []int) {
	classes, firsts = m.ints(len(keys)), m.ints(len(keys))[:0]
	width := bits.Len(uint(len(keys))) + 1
	table := m.ints(1 << width) // Each slot holds a class plus 1.
	clear(table)
	for i, key := range keys {
		slot := int(m.hash(key, 0) >> (64 - width))
		for table[slot] != 0 && !m.equal(key, keys[firsts[table[slot]-1]]) {
			m.charge(1)
			slot = (slot + 1) % len(table)
		}
		if table[slot] == 0 {
			firsts = append(firsts, i)
			table[slot] = len(firsts)
		}
		classes[i] = table[slot] - 1
	}
	return classes, firsts
}

// hash is the same for values that are equal, on every machine.
func (m *Machine) hash(v value.Value, depth int) uint64 {
	mix := func(h uint64) uint64 { return (h ^ h>>32) * 0x9e3779b97f4a7c15 }
	var h uint64
	if v.Number() && v.Truthy() {
		h = math.Float64bits(v.Float())
	}
	m.chargeBulk(len(v.Text()))
	for i := range len(v.Text()) {
		h = mix(h + uint64(v.Text()[i]))
	}
	m.chargeEach(len(v.Items()) + len(v.Members()))
	for _, item := range v.Items() {
		h = mix(h + 1 + m.hash(item, m.deeper(depth)))
	}
	for _, member := range v.Members() { // in any order
		h += mix(m.hash(member.Key, depth) + 3*m.hash(member.Value, m.deeper(depth)))
	}
	return mix(mix(h))
}

func (m *Machine) distinct(n *node) value.Value {
	items, keys := m.keyed(n, m.eval(n.args[0]))
	_, firsts := m.classify(keys)
	return m.pick(items, firsts)
}

func (m *Machine) groupBy(n *node) value.Value {
	items, keys := m.keyed(n, m.eval(n.args[0]))
	classes, firsts := m.classify(keys)
	order := m.ints(len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return classes[i] - classes[j] })
	groups := m.list(len(firsts))
	for class, first := range firsts {
		size := 1
		for size < len(order) && classes[order[size]] == class {
			size++
		}
		groups = append(groups, m.pair("key", keys[first], "items", m.pick(items, order[:size])))
		order = order[size:]
	}
	return value.OfArray(groups)
}
