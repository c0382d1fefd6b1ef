package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
)

// signature tells one of a file's functions from the others.
type signature struct{ op, overload string }

// inline links the nodes of the function that a node calls.
func (l *linker) inline(caller *scope, call *onnx.Node) error {
	f := l.functions[signature{call.Op, call.Overload}]
	switch {
	case f == nil:
		return fmt.Errorf("the function has no overload %q", call.Overload)
	case len(call.Inputs) > len(f.Inputs) || len(call.Outputs) > len(f.Outputs):
		return fmt.Errorf("the function takes %d inputs and gives %d outputs", len(f.Inputs), len(f.Outputs))
	}
	l.entries += len(f.Inputs) + len(f.Defaults)
	s, err := caller.enter(f, call)
	if err != nil {
		return err
	}
	if err := l.sequence(s, f.Nodes); err != nil {
		return err
	}
	for i, name := range call.Outputs {
		number, _ := s.find(f.Outputs[i])
		if number == absent && name != "" {
			return fmt.Errorf("nothing gives the output %q", f.Outputs[i])
		}
		if err := caller.bind(name, number); err != nil {
			return err
		}
	}
	return nil
}

// enter returns the scope of a call, which sees only its inputs and attributes.
func (s *scope) enter(f *onnx.Function, call *onnx.Node) (*scope, error) {
	inner := &scope{
		block: s.block, opset: cmp.Or(f.Opset, s.opset), depth: s.depth + 1,
		numbers: map[string]int{}, arguments: map[string]onnx.Attribute{},
	}
	for _, a := range slices.Concat(f.Defaults, call.Attributes) {
		inner.arguments[a.Name] = a
	}
	in, err := s.inputsOf(call)
	if err != nil {
		return nil, err
	}
	in = append(in, slices.Repeat([]int{absent}, len(f.Inputs)-len(in))...)
	for i, name := range f.Inputs {
		if err := inner.bind(name, in[i]); err != nil {
			return nil, err
		}
	}
	return inner, nil
}

// resolve returns a copy of a node as it is in this call: with the caller's
// attributes, and without the inputs and attributes that the caller left out.
func (s *scope) resolve(written *onnx.Node) *onnx.Node {
	n := *written
	if s.arguments == nil {
		return &n
	}
	n.Inputs, n.Attributes = slices.Clone(n.Inputs), nil
	for i, name := range n.Inputs {
		if number, ok := s.find(name); ok && number == absent {
			n.Inputs[i] = ""
		}
	}
	for _, a := range written.Attributes {
		if a.Ref == "" {
			n.Attributes = append(n.Attributes, a)
		} else if given, ok := s.arguments[a.Ref]; ok {
			given.Name = a.Name
			n.Attributes = append(n.Attributes, given)
		}
	}
	return &n
}

var errOverwritten = errors.New("with each call of a function written out, the graph is larger than a file may be")

// count holds a node, as written and as resolved, to the limits of a file. A few
// functions that call each other twice could otherwise stand for billions.
func (l *linker) count(written, resolved *onnx.Node) error {
	l.written++
	l.entries += len(written.Inputs) + len(written.Outputs) + len(written.Attributes)
	for _, a := range resolved.Attributes {
		l.listBytes += 4*len(a.Floats) + 8*len(a.Ints) + 16*len(a.Strings)
		for _, t := range a.Tensors {
			if t.Value != nil && ops.Fitted(resolved.Op) {
				l.listBytes += len(t.Value.Data)
			}
		}
		for _, g := range a.Graphs {
			l.entries += len(g.Inputs) + len(g.Outputs) + len(g.Initializers)
		}
	}
	if l.written > onnx.MaxNodes || l.entries > onnx.MaxEntries || l.listBytes > onnx.MaxDataBytes {
		return errOverwritten
	}
	return nil
}
