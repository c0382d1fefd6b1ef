package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	// A trace for a plan computes results this small if it can, and those that shapes need.
	smallBytes = 1 << 10
	// maxPlanBytes bounds what a plan holds outside the arena.
	maxPlanBytes = 16 << 20
)

var errUnplanned = errors.New("the graph is too large to plan")

// cost is a node's price and surcharge, and the bytes of its results and scratch.
type cost struct{ work, surcharge, bytes int64 }

func sizeOf(t *tensor.Tensor) int { return t.Len() * t.DType.Size() }

func costOf(call *ops.Call) cost {
	c := cost{work: call.Work, surcharge: call.Surcharge}
	for _, t := range slices.Concat(call.Out, call.Temps) {
		c.bytes = min(c.bytes+int64(sizeOf(t)), ops.Unpayable)
	}
	return c
}

func hasData(t *tensor.Tensor) bool { return len(t.Data) > 0 || t.Len() == 0 }

// evaluate runs a call in buffers of its own.
func evaluate(call *ops.Call) error {
	for _, t := range slices.Concat(call.Out, call.Temps) {
		if !hasData(t) {
			t.Reset(t.DType, t.Shape...)
		}
	}
	return call.Run()
}

func (n *node) inputs(tensors []*tensor.Tensor) []*tensor.Tensor {
	in := make([]*tensor.Tensor, len(n.in))
	for i, number := range n.in {
		if number != absent {
			in[i] = tensors[number]
		}
	}
	return in
}

// pending is a node that a trace has left for a plan to run.
type pending struct {
	node *node
	call *ops.Call
}

// trace goes through the nodes in the file's order, charging each before it runs.
// It defines what a graph costs. An eager trace also defines what it computes.
type trace struct {
	limits Limits
	// eager runs every node. Otherwise the inputs have no data, and the nodes
	// that depend on it are left in calls.
	eager bool

	graph   *Graph
	env     *ops.Env
	tensors []*tensor.Tensor
	calls   []pending
	usage   Usage
	// The two tallies of work.
	prices, surcharges int64
	// live is the bytes of the results still in use, and held of those computed here.
	live, held int64
}

func (t *trace) run(g *Graph, env *ops.Env, inputs []*tensor.Tensor) error {
	t.graph, t.env, env.Round = g, env, 0
	t.tensors = slices.Clone(g.constants)
	for i, in := range inputs {
		if t.tensors[i] = in; !t.eager {
			t.tensors[i] = &tensor.Tensor{DType: in.DType, Shape: slices.Clone(in.Shape)}
		}
	}
	if err := t.walk(&g.block); err != nil {
		return err
	}
	for i, port := range g.Outputs {
		if out := t.tensors[g.results[i]]; port.DType != 0 && out.DType != port.DType {
			return fmt.Errorf("output %q is %v, but the file declares %v", port.Name, out, port.DType)
		}
	}
	return nil
}

// walk goes through one block. Only an eager trace may do so twice.
func (t *trace) walk(b *block) error {
	for i := range b.nodes {
		t.env.Guard.Look()
		n := &b.nodes[i]
		call, err := t.visit(n)
		if err != nil {
			return n.fail(err)
		}
		if call != nil {
			t.calls = append(t.calls, pending{n, call})
		}
		for _, number := range n.out {
			t.live += int64(sizeOf(t.tensors[number]))
		}
		for _, number := range n.last {
			if t.live -= int64(sizeOf(t.tensors[number])); t.eager {
				t.tensors[number] = t.graph.constants[number]
			}
		}
	}
	return nil
}

// visit charges for a node. It returns the call, if that is still to be run.
func (t *trace) visit(n *node) (*ops.Call, error) {
	switch {
	case n.control != nil:
		return nil, t.direct(n)
	case n.folded != nil:
		return nil, t.charge(*n.folded)
	}
	return t.call(n)
}

func (t *trace) call(n *node) (*ops.Call, error) {
	in := n.inputs(t.tensors)
	call, err := n.Prepare(t.env, in)
	if errors.Is(err, ops.ErrHuge) {
		t.usage.MemoryBytes = ops.Unpayable
		return nil, fmt.Errorf("%w: %w", ErrOverMemory, err)
	} else if err != nil {
		return nil, err
	}
	c := costOf(call)
	if err := t.charge(c); err != nil {
		return nil, err
	}
	for i, number := range n.out {
		t.tensors[number] = call.Out[i]
	}
	if !t.eager {
		if n.Random() {
			return call, nil
		}
		for i, input := range in {
			if input != nil && n.Reads(i) && !hasData(input) {
				return call, nil
			}
		}
		if c.bytes > smallBytes && !n.shaping && !hasData(call.Out[0]) {
			return call, nil
		}
		if t.held += c.bytes; t.held > maxPlanBytes {
			return nil, errUnplanned
		}
	}
	return nil, evaluate(call)
}

func (t *trace) charge(c cost) error {
	t.prices += c.work
	if t.limits.Surcharges {
		t.surcharges += c.surcharge
	}
	t.usage.Work = max(t.prices, t.surcharges)
	t.usage.MemoryBytes = max(t.usage.MemoryBytes, t.live+c.bytes)
	switch {
	case t.usage.MemoryBytes > t.limits.MemoryBytes:
		return fmt.Errorf("%w: it needs %d bytes of %d", ErrOverMemory, t.usage.MemoryBytes, t.limits.MemoryBytes)
	case t.usage.Work > t.limits.Work:
		return fmt.Errorf("%w: it brings the work to %d of %d", ErrOverWork, t.usage.Work, t.limits.Work)
	case t.limits.Room != nil:
		return t.limits.Room(t.usage.MemoryBytes)
	}
	return nil
}
