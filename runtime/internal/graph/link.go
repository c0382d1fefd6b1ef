package graph

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	maxOutputs = 256
	// maxDepth bounds subgraphs and calls of functions together.
	maxDepth = 32
)

// linker turns names into numbers, and calls of functions into their nodes.
type linker struct {
	*Graph
	functions map[signature]*onnx.Function
	// These count what the file would hold if each call were written out.
	written, entries int
	// made counts the tensors that upgrades have named.
	made int
}

// scope is where the nodes of one graph, subgraph or call of a function are linked.
type scope struct {
	// block takes the nodes. A call shares its caller's.
	block *block
	// outer is the scope whose names a subgraph sees too.
	outer   *scope
	numbers map[string]int
	opset   int
	depth   int
	// arguments has the attributes of the call that the scope is in.
	arguments map[string]onnx.Attribute
}

func (s *scope) find(name string) (int, bool) {
	for ; s != nil; s = s.outer {
		if number, ok := s.numbers[name]; ok {
			return number, true
		}
	}
	return absent, false
}

func (s *scope) bind(name string, number int) error {
	if _, taken := s.numbers[name]; taken {
		return fmt.Errorf("tensor %q is defined twice", name)
	}
	if name != "" {
		s.numbers[name] = number
	}
	return nil
}

// inputsOf numbers a node's inputs.
func (s *scope) inputsOf(n *onnx.Node) (in []int, err error) {
	for _, name := range n.Inputs {
		number, ok := s.find(name)
		if !ok && name != "" {
			return nil, fmt.Errorf("nothing before it gives its input %q", name)
		}
		in = append(in, number)
	}
	return in, nil
}

// link fills g from a model whose operators are all known.
func link(g *Graph, model *onnx.Model) error {
	l := &linker{Graph: g, functions: map[signature]*onnx.Function{}}
	for _, f := range model.Functions {
		l.functions[signature{f.Op, f.Overload}] = f
	}
	g.Inputs, g.Outputs = varyingInputs(model.Graph), model.Graph.Outputs
	for _, p := range g.Inputs {
		if p.DType == 0 {
			return unparsed("input %q is not a tensor of numbers or bools", p.Name)
		}
	}
	if err := l.graph(&scope{block: &g.block, numbers: map[string]int{}, opset: model.Opset}, model.Graph); err != nil {
		return unparsed("%v", err)
	}
	for i, p := range g.Outputs {
		if i == maxOutputs || slices.ContainsFunc(g.Outputs[:i], func(other tensor.Port) bool { return other.Name == p.Name }) {
			return unparsed("output %q is listed twice, or is one more than the %d allowed", p.Name, maxOutputs)
		}
	}
	if len(g.Outputs) == 0 {
		return unparsed("the graph has no outputs")
	}
	return nil
}

// varyingInputs leaves out the inputs that have an initializer.
func varyingInputs(source *onnx.Graph) []tensor.Port {
	initialized := map[string]bool{}
	for _, t := range source.Initializers {
		initialized[t.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(source.Inputs), func(p tensor.Port) bool { return initialized[p.Name] })
}

func (l *linker) define(s *scope, name string, constant *tensor.Tensor) error {
	l.constants = append(l.constants, constant)
	return s.bind(name, len(l.constants)-1)
}

// graph links a graph or a subgraph, whose inputs get the next numbers.
func (l *linker) graph(s *scope, source *onnx.Graph) error {
	for _, p := range varyingInputs(source) {
		if err := l.define(s, p.Name, nil); err != nil {
			return err
		}
	}
	for _, t := range source.Initializers {
		if t.Unusable != nil {
			return t.Unusable
		}
		if err := l.define(s, t.Name, t.Value); err != nil {
			return err
		}
	}
	if err := l.sequence(s, source.Nodes); err != nil {
		return err
	}
	for _, p := range source.Outputs {
		number, _ := s.find(p.Name)
		if number == absent {
			return fmt.Errorf("nothing gives the output %q", p.Name)
		}
		s.block.results = append(s.block.results, number)
	}
	return nil
}

func (l *linker) sequence(s *scope, nodes []*onnx.Node) error {
	if s.depth > maxDepth {
		return fmt.Errorf("functions and subgraphs are nested more than %d deep, or a function calls itself", maxDepth)
	}
	for _, written := range nodes {
		n := s.resolve(written)
		err := l.count(written, n)
		if err == nil {
			err = l.expand(s, n)
		}
		if err != nil {
			return failure(nameOf(n), n.Op, err)
		}
	}
	return nil
}

// expand links what stands for one node of the file.
func (l *linker) expand(s *scope, n *onnx.Node) error {
	switch {
	case !builtIn(n.Op):
		return l.inline(s, n)
	case s.opset >= nativeOpset:
		return l.node(s, n)
	}
	for _, part := range upgrade(n, l.fresh) {
		if err := l.node(s, part); err != nil {
			return err
		}
	}
	return nil
}

// fresh returns a name that no file has a use for.
func (l *linker) fresh() string {
	l.made++
	return fmt.Sprint("\x00", l.made)
}

func (l *linker) node(s *scope, source *onnx.Node) (err error) {
	n := node{name: nameOf(source), op: source.Op}
	if controls[n.op] != nil {
		n.control, err = l.control(s, source)
	} else {
		for len(source.Outputs) > 1 && source.Outputs[len(source.Outputs)-1] == "" {
			source.Outputs = source.Outputs[:len(source.Outputs)-1]
		}
		n.Node, err = ops.NewNode(source, len(l.constants))
	}
	if err != nil {
		return err
	}
	if n.in, err = s.inputsOf(source); err != nil {
		return err
	}
	for _, name := range source.Outputs {
		n.out = append(n.out, len(l.constants))
		if err := l.define(s, name, nil); err != nil {
			return err
		}
	}
	s.block.nodes = append(s.block.nodes, n)
	return nil
}
