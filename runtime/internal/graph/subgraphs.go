package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// controlKind is an operator that runs subgraphs.
type controlKind struct {
	// graphs names the attributes that hold them, and others the rest.
	graphs, others []string
	// check sees that the node and its subgraphs agree, and completes the control.
	check func(*control, *onnx.Node) error
}

var controls = map[string]*controlKind{
	"If":   {[]string{"then_branch", "else_branch"}, nil, checkIf},
	"Loop": {[]string{"body"}, nil, checkLoop},
	"Scan": {[]string{"body"}, []string{"num_scan_inputs", "scan_input_axes", "scan_input_directions", "scan_output_axes", "scan_output_directions"}, checkScan},
}

// control is one use of such an operator.
type control struct {
	run    func(t *trace, c *control, in []*tensor.Tensor) ([]*tensor.Tensor, error)
	bodies []*body
	// captured lists the tensors from outside that the bodies use.
	captured []int
	// carried is how many values pass from one round of a loop to the next.
	carried int
	// sliced has an entry for each input that a loop takes apart, and stacked for
	// each output that it puts together.
	sliced, stacked []course
}

// course is the way that a loop goes through a tensor.
type course struct {
	axis     int64
	backward bool
}

// body is a subgraph. Its own tensors are numbered from first, the inputs before the rest.
type body struct {
	block
	first, inputs int
	outputs       []tensor.Port
	// price is that of running it once, apart from what its nodes compute.
	price int64
}

// captured lists what a node uses besides its inputs.
func (n *node) captured() []int {
	if n.control == nil {
		return nil
	}
	return n.control.captured
}

func (l *linker) control(s *scope, source *onnx.Node) (*control, error) {
	kind, c := controls[source.Op], new(control)
	allowed := slices.Concat(kind.graphs, kind.others)
	for _, a := range source.Attributes {
		i := slices.Index(allowed, a.Name)
		if i < 0 {
			return nil, fmt.Errorf("attribute %q is unknown or repeated", a.Name)
		}
		allowed = slices.Delete(allowed, i, i+1)
	}
	for _, name := range kind.graphs {
		_, a := without(source, name)
		if a == nil || len(a.Graphs) != 1 {
			return nil, fmt.Errorf("attribute %q must hold a graph", name)
		}
		b, err := l.body(s, a.Graphs[0])
		if err != nil {
			return nil, err
		}
		c.bodies, c.captured = append(c.bodies, b), append(c.captured, b.outside()...)
	}
	slices.Sort(c.captured)
	c.captured = slices.Compact(c.captured)
	return c, kind.check(c, source)
}

func (l *linker) body(outer *scope, source *onnx.Graph) (*body, error) {
	b := &body{first: len(l.constants), inputs: len(varyingInputs(source)), outputs: source.Outputs}
	s := &scope{block: &b.block, outer: outer, numbers: map[string]int{}, opset: outer.opset, depth: outer.depth + 1, arguments: outer.arguments}
	if err := l.graph(s, source); err != nil {
		return nil, err
	}
	l.markLastUses(&b.block, b.first+b.inputs)
	b.price = priceStep + pricePort*int64(b.inputs+len(b.results))
	for _, n := range b.nodes {
		b.price += priceStep + pricePort*int64(len(n.in)+len(n.out))
	}
	return b, nil
}

// outside lists the tensors that a body uses and does not give.
func (b *body) outside() []int {
	used := slices.Clone(b.results)
	for _, n := range b.nodes {
		used = append(append(used, n.in...), n.captured()...)
	}
	return slices.DeleteFunc(used, func(number int) bool { return number == absent || number >= b.first })
}

func (b *body) needPorts(inputs, outputs int) error {
	if b.inputs != inputs || len(b.results) != outputs {
		return fmt.Errorf("a subgraph has %d inputs and %d outputs, where the node needs %d and %d", b.inputs, len(b.results), inputs, outputs)
	}
	return nil
}

// needInputs checks that a node has so many inputs at least, and leaves out only the first few.
func needInputs(n *onnx.Node, least, optional int) error {
	if len(n.Inputs) < least {
		return fmt.Errorf("it cannot take %d inputs", len(n.Inputs))
	}
	if i := slices.Index(n.Inputs[optional:], ""); i >= 0 {
		return fmt.Errorf("input %d is required", optional+i)
	}
	return nil
}

func checkIf(c *control, n *onnx.Node) error {
	if len(n.Inputs) != 1 || n.Inputs[0] == "" {
		return errors.New("it takes one input, the condition")
	}
	c.run = (*trace).branch
	if err := c.bodies[0].needPorts(0, len(n.Outputs)); err != nil {
		return err
	}
	return c.bodies[1].needPorts(0, len(n.Outputs))
}

func checkLoop(c *control, n *onnx.Node) error {
	if err := needInputs(n, 2, 2); err != nil {
		return err
	}
	if c.run, c.carried = (*trace).loop, len(n.Inputs)-2; len(n.Outputs) < c.carried {
		return fmt.Errorf("it carries %d values, but gives %d outputs", c.carried, len(n.Outputs))
	}
	c.stacked = make([]course, len(n.Outputs)-c.carried)
	return c.bodies[0].needPorts(len(n.Inputs), 1+len(n.Outputs))
}

func checkScan(c *control, n *onnx.Node) (err error) {
	if err := needInputs(n, 1, 0); err != nil {
		return err
	}
	_, count := without(n, "num_scan_inputs")
	if count == nil || count.Int < 1 || count.Int > int64(len(n.Inputs)) {
		return fmt.Errorf(`attribute "num_scan_inputs" must be from 1 to %d`, len(n.Inputs))
	}
	if c.run, c.carried = (*trace).scan, len(n.Inputs)-int(count.Int); len(n.Outputs) < c.carried {
		return fmt.Errorf("it carries %d values, but gives %d outputs", c.carried, len(n.Outputs))
	}
	if c.sliced, err = coursesOf(n, "scan_input", int(count.Int)); err != nil {
		return err
	}
	if c.stacked, err = coursesOf(n, "scan_output", len(n.Outputs)-c.carried); err != nil {
		return err
	}
	return c.bodies[0].needPorts(len(n.Inputs), len(n.Outputs))
}

// coursesOf reads the axes and directions of a Scan's inputs or outputs.
func coursesOf(n *onnx.Node, side string, count int) ([]course, error) {
	var lists [2][]int64
	for i, name := range []string{side + "_axes", side + "_directions"} {
		lists[i] = make([]int64, count)
		if _, a := without(n, name); a != nil {
			if lists[i] = a.Ints; len(a.Ints) != count {
				return nil, fmt.Errorf("attribute %q must list %d integers", name, count)
			}
		}
	}
	courses := make([]course, count)
	for i := range courses {
		courses[i] = course{axis: lists[0][i], backward: lists[1][i] != 0}
	}
	return courses, nil
}
