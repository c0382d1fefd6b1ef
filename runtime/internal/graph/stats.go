package graph

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Inspect reads a file's statistics. Its error is a refusal.
func Inspect(file []byte) (Stats, error) {
	model, err := onnx.Decode(file)
	if err != nil {
		return Stats{}, unparsed("%v", err)
	}
	return statsOf(model), nil
}

type census struct {
	Stats
	digests [][]byte
}

func statsOf(model *onnx.Model) Stats {
	c := census{Stats: Stats{Opset: model.Opset, Operators: map[string]string{}}}
	c.graph(model.Graph)
	c.graph(&onnx.Graph{Nodes: model.Functions})
	slices.SortFunc(c.digests, bytes.Compare)
	c.TensorsDigest = fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.Join(c.digests, nil)))
	return c.Stats
}

func (c *census) graph(g *onnx.Graph) {
	c.tensors(g.Initializers)
	for _, n := range g.Nodes {
		c.Nodes++
		if _, seen := c.Operators[n.Op]; !seen {
			c.Operators[n.Op] = nameOf(n)
		}
		for _, a := range n.Attributes {
			c.Params += int64(len(a.Ints) + len(a.Floats))
			c.tensors(a.Tensors)
			for _, sub := range a.Graphs {
				c.graph(sub)
			}
		}
	}
}

func (c *census) tensors(ts []*onnx.Tensor) {
	for _, t := range ts {
		c.Params += t.Stored
		if t.Value != nil {
			c.digests = append(c.digests, digestOf(t.Value))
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
