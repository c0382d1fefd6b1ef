package graph

import (
	"context"
	"fmt"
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

// block is the nodes of a graph or a subgraph, and the tensors that it gives.
type block struct {
	nodes   []node
	results []int
}

// everyNode lists a block's nodes in order, each after those of its subgraphs.
func (b *block) everyNode() (all []*node) {
	for i := range b.nodes {
		if c := b.nodes[i].control; c != nil {
			for _, body := range c.bodies {
				all = append(all, body.everyNode()...)
			}
		}
		all = append(all, &b.nodes[i])
	}
	return all
}

type node struct {
	// Either Node or control is set.
	*ops.Node
	control  *control
	name, op string
	in, out  []int
	// last lists the results of nodes that nothing after this one uses.
	last []int
	// shaping says that a later shape depends on this node's values.
	shaping bool
	// folded is set if Load ran the node, which is charged for all the same.
	folded *cost
}

func (n *node) fail(err error) error { return failure(n.name, n.op, err) }

func failure(name, op string, err error) error {
	return fmt.Errorf("node %.200q (%.100s): %w", name, op, err)
}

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
	if err := checkOperators(model); err != nil {
		return nil, err
	}
	g := &Graph{kernels: kernels}
	if err := link(g, model); err != nil {
		return nil, err
	}
	g.joinDequantized()
	g.markLastUses(&g.block, len(g.Inputs))
	g.markShaping()
	// Folding changes no result or charge. So if it is too slow, the rest is left
	// to each turn, where the seat answers for it.
	watch := guard.New(0, Slowness(kernels.Name))
	_ = watch.Run(context.Background(), TimeOf(foldWork), func() { g.fold(watch) })
	g.weights = ops.NewWeights(slices.DeleteFunc(slices.Clone(g.constants), func(t *tensor.Tensor) bool { return t == nil }))
	return g, nil
}

// markLastUses looks at the tensors that a block's own nodes give, which are numbered from first.
func (g *Graph) markLastUses(b *block, first int) {
	used := map[int]bool{}
	for _, number := range b.results {
		used[number] = true
	}
	for i := len(b.nodes) - 1; i >= 0; i-- {
		n := &b.nodes[i]
		for _, number := range slices.Concat(n.in, n.captured(), n.out) {
			if number >= first && g.constants[number] == nil && !used[number] {
				used[number], n.last = true, append(n.last, number)
			}
		}
	}
}

func (g *Graph) markShaping() {
	shapes := make([]bool, len(g.constants))
	for _, n := range slices.Backward(g.everyNode()) {
		if n.control != nil {
			g.dynamic = g.dynamic || !n.markBranch(shapes)
			continue
		}
		n.shaping = slices.ContainsFunc(n.out, func(number int) bool { return shapes[number] })
		g.dynamic = g.dynamic || n.shaping && n.Random()
		for input, number := range n.in {
			if number != absent && (n.Shapes(input) || n.shaping && n.Reads(input)) {
				shapes[number] = true
			}
		}
	}
	g.dynamic = g.dynamic || slices.Contains(shapes[:len(g.Inputs)], true)
}

// markBranch reports whether the node is an If. A plan holds just the branch that is
// taken, so the condition counts as a shape, and so do the branches' results that give one.
func (n *node) markBranch(shapes []bool) bool {
	if n.op != "If" {
		return false
	}
	shapes[n.in[0]] = true
	for _, branch := range n.control.bodies {
		for i, number := range branch.results {
			shapes[number] = shapes[number] || shapes[n.out[i]]
		}
	}
	return true
}

// fold runs the nodes whose inputs are all constant, such as casts of weights.
// One that fails is left to fail in its turn.
func (g *Graph) fold(watch *guard.Guard) {
	env := &ops.Env{Kernels: g.kernels, Guard: watch}
	spent, scanned := cost{}, 0
	varies := func(number int) bool { return number != absent && g.constants[number] == nil }
	for _, n := range g.everyNode() {
		if n.control != nil || n.Random() || slices.ContainsFunc(n.in, varies) {
			continue
		}
		// Preparing may read a whole input that decides a shape, before its cost is known.
		in := n.inputs(g.constants)
		for i, t := range in {
			if t != nil && n.Shapes(i) {
				scanned += sizeOf(t)
			}
		}
		if scanned > foldBytes {
			return
		}
		call, err := n.Prepare(env, in)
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
