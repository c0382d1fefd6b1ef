package adapter

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

const (
	maxNodes    = 1 << 16 // a list of plain data counts as one
	maxKey      = 256     // bytes of an object's key
	maxWarnings = 20
	// foldBudget is for working out constants. Past it they are left to run time.
	foldBudget = 1 << 18
)

// Compiler compiles the programs of one manifest or head, which share its
// limits. The zero Compiler is ready.
type Compiler struct {
	machine Machine // never reset: it holds the constants
	nodes   int
	folded  int64
	reads   []string

	program    *Program
	identities map[string]int
	firsts     map[int]*node // of each identity, outside any body
}

// Compile reads a program's JSON. Messages give places as paths from name.
func (c *Compiler) Compile(name string, source []byte) (*Program, error) {
	document, err := c.machine.Arena.Parse(slices.Clone(source))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	c.program, c.identities, c.firsts = new(Program), map[string]int{}, map[int]*node{}
	if f := c.machine.attempt(func() { c.program.root = c.compile(document, &place{key: name}, false) }); f != nil {
		return nil, f.err
	}
	return c.program, nil
}

func (c *Compiler) refuse(at *place, format string, args ...any) {
	panic(&failure{err: fmt.Errorf("%v: %s", at, fmt.Sprintf(format, args...))})
}

func (c *Compiler) warn(at *place, format string, args ...any) {
	if len(c.program.Warnings) < maxWarnings {
		c.program.Warnings = append(c.program.Warnings, fmt.Sprintf("%v: %s", at, fmt.Sprintf(format, args...)))
	}
}

func (c *Compiler) compile(source value.Value, at *place, inBody bool) *node {
	if c.nodes++; c.nodes > maxNodes {
		c.refuse(at, "more than %d calls and arguments", maxNodes)
	}
	n := &node{place: at, list: source.Kind() == value.Array}
	name := source.Kind().String()
	switch members := source.Members(); {
	case plainData(source):
		n.constant = source
	case n.list:
		n.op = listOperator
		for i, item := range source.Items() {
			n.args = append(n.args, c.compile(item, &place{parent: at, index: i}, inBody))
		}
	case len(members) == 1 && operators[members[0].Key.Text()] != nil:
		name = members[0].Key.Text()
		c.call(n, name, members[0].Value, inBody)
	default:
		c.object(n, members, inBody)
	}
	n.cost = int64(1 + len(n.args)/bulk)
	c.identify(n, name)
	c.fold(n)
	if !inBody {
		c.share(n)
	}
	return n
}

// plainData reports whether v holds no object, and so no call.
func plainData(v value.Value) bool {
	return v.Kind() != value.Object && !slices.ContainsFunc(v.Items(), func(item value.Value) bool { return !plainData(item) })
}

func (c *Compiler) object(n *node, members []value.Member, inBody bool) {
	n.op = objectOperator
	seen := map[string]bool{}
	for _, member := range members {
		written := member.Key.Text()
		key, escaped := strings.CutPrefix(written, "$")
		switch {
		case len(key) > maxKey:
			c.refuse(n.place, "a key is longer than %d bytes", maxKey)
		case seen[key]:
			c.refuse(n.place, "the key %.32q is given twice", key)
		case len(members) == 1 && slices.Contains(refused, written):
			c.refuse(n.place, "the operator %q is not allowed", written)
		case len(members) == 1 && !escaped:
			c.warn(n.place, "%.32q is not an operator, so this is a plain object; if that is meant, write a $ before the key", key)
		}
		seen[key] = true
		at := &place{parent: n.place, key: written}
		n.args = append(n.args, c.compile(value.OfString(key), at, inBody), c.compile(member.Value, at, inBody))
	}
}

func (c *Compiler) call(n *node, name string, written value.Value, inBody bool) {
	op := operators[name]
	n.op, n.place = op, &place{parent: n.place, key: name}
	args, bare := written.Items(), written.Kind() != value.Array
	if bare {
		args = []value.Value{written}
	}
	for i, arg := range args {
		at := n.place
		if !bare {
			at = &place{parent: n.place, index: i}
		}
		if op == switchOperator && i == 1 && arg.Kind() == value.Array {
			n.args = append(n.args, c.cases(arg.Items(), at, inBody))
			continue
		}
		body := i > 0 && (i == op.body || op.traits&laterBodies != 0)
		n.args = append(n.args, c.compile(arg, at, inBody || body))
	}

	// A call that cannot work fails only if it is reached, as in datalogic.
	switch {
	case bare && op.traits&listed != 0:
		c.broken(n, "its arguments must be written as a list")
	case len(args) < op.least || len(args) > op.most && op.traits&tensors != 0:
		c.broken(n, fmt.Sprintf("takes %s, not %d", arity(op), len(args)))
	case len(args) > op.most:
		c.warn(n.place, "takes %s; the rest are ignored", arity(op))
		n.args = n.args[:op.most]
	case name == "var":
		n.lookup = constantVar(n.args)
	case name == "val":
		n.lookup = constantVal(n.args)
	}
	if n.lookup != nil && !inBody && n.lookup[0].key != "" {
		c.reads = append(c.reads, n.lookup[0].key)
	}
}

// Reads lists, sorted, the members of the document that its programs name by a constant path.
func (c *Compiler) Reads() []string { return slices.Compact(slices.Sorted(slices.Values(c.reads))) }

// cases compiles switch's [case, result] pairs as the arguments of one node,
// which is never evaluated itself.
func (c *Compiler) cases(pairs []value.Value, at *place, inBody bool) *node {
	n := &node{op: casesOperator, place: at}
	for i, pair := range pairs {
		at := &place{parent: at, index: i}
		if len(pair.Items()) < 2 {
			c.warn(at, "is not a [case, result] pair, and is ignored")
			continue
		}
		for j, item := range pair.Items()[:2] {
			n.args = append(n.args, c.compile(item, &place{parent: at, index: j}, inBody))
		}
	}
	c.identify(n, "cases")
	return n
}

func (c *Compiler) broken(n *node, cause string) {
	c.warn(n.place, "%s", cause)
	n.op, n.args, n.constant = brokenOperator, nil, value.OfString(cause)
}

func arity(op *operator) string {
	switch {
	case op.most == many:
		return fmt.Sprintf("at least %d arguments", op.least)
	case op.least < op.most:
		return fmt.Sprintf("%d to %d arguments", op.least, op.most)
	case op.most == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", op.most)
}

func (c *Compiler) identify(n *node, name string) {
	key, _ := value.Append([]byte(name+":"), n.constant, maxBytes) // It was parsed, so it is shallow enough.
	for _, arg := range n.args {
		key = binary.AppendUvarint(append(key, 0), uint64(arg.identity))
	}
	if n.identity = c.identities[string(key)]; n.identity == 0 {
		n.identity = len(c.identities) + 1
		c.identities[string(key)] = n.identity
	}
}

// fold replaces a call on constants by its value. One that fails is left to
// fail when it is reached.
func (c *Compiler) fold(n *node) {
	if n.op == nil || n.op.traits&(reads|tensors) != 0 || c.folded >= foldBudget ||
		slices.ContainsFunc(n.args, func(arg *node) bool { return arg.op != nil }) {
		return
	}
	v, ops, err := c.machine.Run(&Program{root: n}, value.Value{}, foldBudget-c.folded)
	if c.folded += ops; err == nil {
		n.op, n.args, n.constant = nil, nil, v
	}
}

// share lets a call that occurs more than once outside any body, and so has
// one value in a run, be evaluated and charged once.
func (c *Compiler) share(n *node) {
	if n.op == nil || n.lookup != nil {
		return
	}
	first := c.firsts[n.identity]
	if first == nil {
		c.firsts[n.identity] = n
		return
	}
	if first.repeat == 0 {
		c.program.repeats++
		first.repeat = c.program.repeats
	}
	n.repeat = first.repeat
}
