package graph

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Load folds constant nodes within these; any past them run with the rest.
const (
	foldWork  = 2_000_000_000
	foldBytes = 256 << 20
)

// absent stands for an optional input that is left out.
const absent = -1

type node struct {
	*ops.Node
	name, op string
	in, out  []int
	// last lists the results of nodes that nothing after this one uses.
	last []int
	// shaping says that a later shape depends on this node's values.
	shaping bool
	// folded is set if Load ran the node, which is charged for all the same.
	folded *cost
}

func (n *node) fail(err error) error { return fmt.Errorf("node %q (%s): %w", n.name, n.op, err) }

func unparsed(format string, args ...any) error {
	return refusal.Invalid.New(inference.ParseFailed, format, args...)
}

// Load reads and checks a file. set forces a set of kernels, unless it is empty.
// An error is a refusal, unless set names none that runs here.
func Load(file []byte, set string) (*Graph, error) {
	kernels, err := kernel.Choose(set)
	if err != nil {
		return nil, fmt.Errorf("RUNG_KERNEL: %w", err)
	}
	model, err := onnx.Decode(file)
	if err != nil {
		return nil, unparsed("%v", err)
	}
	g, operators := &Graph{kernels: kernels}, censusOf(model).Operators
	if model.Opset < inference.MinOpset || model.Opset > inference.MaxOpset {
		return nil, refusal.Invalid.New(inference.OpsetUnsupported, "the model is opset %d; export it as %d to %d", model.Opset, inference.MinOpset, inference.MaxOpset)
	}
	for _, op := range slices.Sorted(maps.Keys(operators)) {
		if name := operators[op]; !ops.Known(op) {
			return nil, refusal.Invalid.New(inference.OpNotAllowed, "node %q uses %.80s; see `rung check --operators`", name, op)
		}
	}
	if err := (&linker{g, map[string]int{}}).link(model.Graph); err != nil {
		return nil, err
	}
	g.markLastUses()
	g.markShaping()
	// Folding changes no result or charge. So if it is too slow, the rest is left
	// to each turn, where the seat answers for it.
	watch := guard.New(0, Slowness(kernels.Name))
	_ = watch.Run(context.Background(), TimeOf(foldWork), func() { g.fold(watch) })
	g.weights = ops.NewWeights(slices.DeleteFunc(slices.Clone(g.constants), func(t *tensor.Tensor) bool { return t == nil }))
	return g, nil
}

// linker turns names into numbers.
type linker struct {
	*Graph
	numbers map[string]int
}

func (l *linker) define(name string, constant *tensor.Tensor) (int, error) {
	if _, taken := l.numbers[name]; taken {
		return 0, unparsed("tensor %q is defined twice", name)
	}
	if name != "" {
		l.numbers[name] = len(l.constants)
	}
	l.constants = append(l.constants, constant)
	return len(l.constants) - 1, nil
}

func (l *linker) link(source *onnx.Graph) error {
	initialized := map[string]bool{}
	for _, t := range source.Initializers {
		initialized[t.Name] = true
	}
	for _, p := range source.Inputs {
		if initialized[p.Name] {
			continue
		}
		if p.DType == 0 {
			return unparsed("input %q is not a tensor of numbers or bools", p.Name)
		}
		if _, err := l.define(p.Name, nil); err != nil {
			return err
		}
		l.Inputs = append(l.Inputs, p)
	}
	for _, t := range source.Initializers {
		if t.Unusable != nil {
			return unparsed("%v", t.Unusable)
		}
		if _, err := l.define(t.Name, t.Value); err != nil {
			return err
		}
	}
	for _, n := range source.Nodes {
		if err := l.linkNode(n); err != nil {
			return err
		}
	}
	for _, p := range source.Outputs {
		number, ok := l.numbers[p.Name]
		if !ok {
			return unparsed("nothing gives the output %q", p.Name)
		}
		if slices.Contains(l.results, number) || len(l.results) == maxOutputs {
			return unparsed("output %q is listed twice, or is one more than the %d allowed", p.Name, maxOutputs)
		}
		l.Outputs, l.results = append(l.Outputs, p), append(l.results, number)
	}
	if len(l.Outputs) == 0 {
		return unparsed("the graph has no outputs")
	}
	return nil
}

const maxOutputs = 256

func (l *linker) linkNode(source *onnx.Node) error {
	for len(source.Outputs) > 1 && source.Outputs[len(source.Outputs)-1] == "" {
		source.Outputs = source.Outputs[:len(source.Outputs)-1]
	}
	n := node{name: nameOf(source), op: source.Op}
	refuse := func(err error) error { return unparsed("%v", n.fail(err)) }
	var err error
	if n.Node, err = ops.NewNode(source); err != nil {
		return refuse(err)
	}
	for _, name := range source.Inputs {
		number, ok := l.numbers[name]
		if name == "" {
			number = absent
		} else if !ok {
			return refuse(fmt.Errorf("nothing before it gives its input %q", name))
		}
		n.in = append(n.in, number)
	}
	for _, name := range source.Outputs {
		number, err := l.define(name, nil)
		if err != nil {
			return err
		}
		n.out = append(n.out, number)
	}
	l.nodes = append(l.nodes, n)
	return nil
}

func (g *Graph) markLastUses() {
	used := make([]bool, len(g.constants))
	for number, t := range g.constants {
		used[number] = t != nil || number < len(g.Inputs)
	}
	for _, number := range g.results {
		used[number] = true
	}
	for i := len(g.nodes) - 1; i >= 0; i-- {
		n := &g.nodes[i]
		for _, number := range slices.Concat(n.in, n.out) {
			if number != absent && !used[number] {
				used[number], n.last = true, append(n.last, number)
			}
		}
	}
}

func (g *Graph) markShaping() {
	shapes := make([]bool, len(g.constants))
	for i := len(g.nodes) - 1; i >= 0; i-- {
		n := &g.nodes[i]
		n.shaping = slices.ContainsFunc(n.out, func(number int) bool { return shapes[number] })
		for input, number := range n.in {
			if number != absent && (n.Shapes(input) || n.shaping && n.Reads(input)) {
				shapes[number] = true
			}
		}
	}
	g.dynamic = slices.Contains(shapes[:len(g.Inputs)], true)
}

// fold runs the nodes whose inputs are all constant, such as casts of weights.
// One that fails is left to fail in its turn.
func (g *Graph) fold(watch *guard.Guard) {
	env := &ops.Env{Kernels: g.kernels, Guard: watch}
	var spent cost
	for i := range g.nodes {
		n := &g.nodes[i]
		if slices.ContainsFunc(n.in, func(number int) bool { return number != absent && g.constants[number] == nil }) {
			continue
		}
		call, err := n.Prepare(env, n.inputs(g.constants))
		if err != nil {
			continue
		}
		c := costOf(call)
		if spent.work+c.work > foldWork || spent.bytes+c.bytes > foldBytes {
			continue
		}
		if spent.work, spent.bytes = spent.work+c.work, spent.bytes+c.bytes; evaluate(call) != nil {
			continue
		}
		n.folded = &c
		for i, number := range n.out {
			g.constants[number] = call.Out[i]
		}
	}
}
