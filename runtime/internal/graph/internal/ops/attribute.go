package ops

import (
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// maxList is the length of the longest list that describes a shape: two pads an axis.
const maxList = 2 * onnx.MaxRank

// attribute returns nil if the node does not have it.
func (c *Call) attribute(name string, kind onnx.Kind) *onnx.Attribute {
	for i := range c.node.Attributes {
		if a := &c.node.Attributes[i]; a.Name == name {
			if a.Kind != kind {
				refuse("attribute %q has the wrong type", name)
			}
			return a
		}
	}
	return nil
}

func (c *Call) int(name string, otherwise int) int {
	if a := c.attribute(name, onnx.KindInt); a != nil {
		return bounded(a.Int)
	}
	return otherwise
}

func (c *Call) requiredInt(name string) int {
	if c.attribute(name, onnx.KindInt) == nil {
		refuse("attribute %q is required", name)
	}
	return c.int(name, 0)
}

func (c *Call) flag(name string) bool { return c.int(name, 0) != 0 }

func (c *Call) float(name string, otherwise float32) float32 {
	if a := c.attribute(name, onnx.KindFloat); a != nil {
		return a.Float
	}
	return otherwise
}

// choice returns a text attribute, which is one of options and by default the first.
func (c *Call) choice(name string, options ...string) string {
	a := c.attribute(name, onnx.KindString)
	if a == nil {
		return options[0]
	}
	if !slices.Contains(options, a.String) {
		refuse("attribute %q is %q; use %s", name, a.String, strings.Join(options, ", "))
	}
	return a.String
}

// ints returns a list attribute, or nil if it is absent or empty.
func (c *Call) ints(name string) []int {
	a := c.attribute(name, onnx.KindInts)
	if a == nil {
		return nil
	}
	if len(a.Ints) > maxList {
		refuse("attribute %q has %d entries", name, len(a.Ints))
	}
	var list []int
	for _, v := range a.Ints {
		list = append(list, bounded(v))
	}
	return list
}

// intsIn returns the values of an input that decides a shape, or nil if it is
// absent or empty.
func (c *Call) intsIn(input int) []int {
	t := c.optional(input)
	if t == nil {
		return nil
	}
	if t.Len() > max(maxList, len(c.node.Outputs)) {
		refuse("input %d has %d entries", input, t.Len())
	}
	checkIndices(t)
	var list []int
	for i := range t.Len() {
		list = append(list, bounded(indexAt(t, i)))
	}
	return list
}

// floatsIn is intsIn for any numbers.
func (c *Call) floatsIn(input int) []float64 {
	t := c.optional(input)
	if t == nil || t.Len() == 0 {
		return nil
	}
	if t.Len() > maxList {
		refuse("input %d has %d entries", input, t.Len())
	}
	list := make([]float64, t.Len())
	convert(tensor.Bytes(list), tensor.F64, t.Data, t.DType)
	return list
}

// bounded pulls in a number that is too large to be an axis, such as a slice's "end".
func bounded(v int64) int { return int(max(-maxAxis, min(v, maxAxis))) }

func checkIndices(t *tensor.Tensor) {
	if t.DType != tensor.I64 && t.DType != tensor.I32 {
		refuse("%v must be i32 or i64", t)
	}
}

func indexAt(t *tensor.Tensor, i int) int64 {
	if t.DType == tensor.I32 {
		return int64(tensor.View[int32](t)[i])
	}
	return tensor.View[int64](t)[i]
}

func (c *Call) requiredText(name string) string {
	a := c.attribute(name, onnx.KindString)
	if a == nil {
		refuse("attribute %q is required", name)
	}
	return a.String
}

// intIn returns the one number in an input that decides a shape.
func (c *Call) intIn(input int) int {
	t := c.In[input]
	if numberType(t); t.Len() != 1 {
		refuse("input %d must be one number, not %v", input, t)
	}
	var n [1]int64
	convert(tensor.Bytes(n[:]), tensor.I64, t.Data, t.DType)
	return bounded(n[0])
}
