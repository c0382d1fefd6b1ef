package graph

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Inspect reports what a file holds, whether or not it can run. Its error is a refusal.
func Inspect(file []byte) (measure.Report, error) {
	model, err := onnx.Decode(file)
	if err != nil {
		return measure.Report{}, unparsed("%v", err)
	}
	c := censusOf(model)
	var digests [][]byte
	for _, t := range c.weights {
		digests = append(digests, digestOf(t))
	}
	slices.SortFunc(digests, bytes.Compare)
	c.TensorsDigest = digest.Of(bytes.Join(digests, nil))
	return c.Report, nil
}

// Outputs lists those that a file declares, whether or not it can run. One that cannot be read has none.
func Outputs(file []byte) []tensor.Port {
	model, err := onnx.Decode(file)
	if err != nil {
		return nil
	}
	return model.Graph.Outputs
}

type census struct {
	measure.Report
	weights []*tensor.Tensor
}

func censusOf(model *onnx.Model) *census {
	c := &census{Report: measure.Report{Opset: model.Opset, Operators: map[string]string{}}}
	c.graph(model.Graph)
	for _, f := range model.Functions {
		c.attributes(f.Defaults)
		c.graph(&onnx.Graph{Nodes: f.Nodes})
	}
	return c
}

func (c *census) graph(g *onnx.Graph) {
	c.tensors(g.Initializers)
	for _, n := range g.Nodes {
		c.Nodes++
		if _, seen := c.Operators[n.Op]; !seen {
			c.Operators[n.Op] = nameOf(n)
		}
		c.attributes(n.Attributes)
		if ops.Fitted(n.Op) {
			c.lists(n.Attributes)
		}
	}
}

func (c *census) attributes(as []onnx.Attribute) {
	for _, a := range as {
		c.Params += int64(len(a.Ints) + len(a.Floats))
		c.tensors(a.Tensors)
		for _, sub := range a.Graphs {
			c.graph(sub)
		}
	}
}

// lists counts the numbers of a tree or a linear model among the weights.
func (c *census) lists(as []onnx.Attribute) {
	for _, a := range as {
		if len(a.Floats) > 0 {
			c.weights = append(c.weights, tensor.Of(tensor.F32, a.Floats, len(a.Floats)))
		}
		if len(a.Ints) > 0 {
			c.weights = append(c.weights, tensor.Of(tensor.I64, a.Ints, len(a.Ints)))
		}
	}
}

func (c *census) tensors(ts []*onnx.Tensor) {
	for _, t := range ts {
		c.Params += t.Stored
		if t.Value != nil {
			c.weights = append(c.weights, t.Value)
		}
	}
}

func digestOf(t *tensor.Tensor) []byte {
	h := sha256.New()
	fmt.Fprintln(h, t)
	h.Write(t.Data)
	return h.Sum(nil)
}

// nameOf falls back on a node's first output, since a name is optional.
func nameOf(n *onnx.Node) string {
	if n.Name == "" && len(n.Outputs) > 0 {
		return n.Outputs[0]
	}
	return n.Name
}
