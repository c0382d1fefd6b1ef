package graph

import (
	"slices"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// nativeOpset is the oldest opset whose operators all have the form that ops defines.
const nativeOpset = 13

func builtIn(op string) bool { return ops.Known(op) || controls[op] != nil }

// checkOperators refuses a model for its opset, or for all its operators that cannot run.
func checkOperators(model *onnx.Model) error {
	oldest, defined := model.Opset, map[string]bool{}
	for _, f := range model.Functions {
		if defined[f.Op] = true; f.Opset != 0 {
			oldest = min(oldest, f.Opset)
		}
	}
	operators := censusOf(model).Operators
	if oldest < inference.MinOpset && !fittedAt(oldest, operators) {
		return refusal.Invalid.New(inference.OpsetUnsupported, "the model is opset %d; export it as %d or newer", oldest, inference.MinOpset)
	}
	if uses := measure.UsesOutside(operators, func(op string) bool { return builtIn(op) || defined[op] }); uses != "" {
		if _, zipped := operators[zipMap]; zipped {
			uses += "; `rung pack` removes a ZipMap that gives an output"
		}
		return refusal.Invalid.New(inference.OpNotAllowed, "%s; see `rung check --operators`", uses)
	}
	return nil
}

const zipMap = "ai.onnx.ml.ZipMap"

// sameSince has the operators that exporters of trees and linear models put
// around them, each with the opset from which it has been as in opset 11.
var sameSince = map[string]int{
	"Abs": 6, "Add": 7, "ArgMax": 1, "Cast": 6, "Concat": 4, "Div": 7, "Identity": 1, "MatMul": 1, "Mul": 7, "Neg": 6,
	"ReduceSum": 1, "Relu": 6, "Reshape": 5, "Sigmoid": 6, "Softmax": 1, "Sub": 7, "Tanh": 6,
}

// fittedAt reports whether the operators are those of such a model, and mean at
// an older opset what they do at 11. Its exporter names the oldest that will do, or none.
func fittedAt(opset int, operators map[string]string) (fitted bool) {
	for op := range operators {
		if since := sameSince[op]; ops.Fitted(op) {
			fitted = true
		} else if since == 0 || since > opset {
			return false
		}
	}
	return fitted
}

// upgrade returns the nodes of nativeOpset that mean what one of opset 11 or 12
// does. fresh names a tensor that passes between them.
func upgrade(n *onnx.Node, fresh func() string) []*onnx.Node {
	if len(n.Inputs) != 1 {
		return []*onnx.Node{n}
	}
	switch n.Op {
	case "Squeeze", "Unsqueeze":
		return listAsInput(n, "axes", fresh())
	case "Split":
		return listAsInput(n, "split", fresh())
	case "Dropout":
		// Opset 11 has no training mode, and so its ratio changes nothing.
		n, _ = without(n, "ratio")
	case "Softmax", "LogSoftmax", "Hardmax":
		return overFlattened(n, fresh(), fresh(), fresh())
	}
	return []*onnx.Node{n}
}

// without returns a copy of n that lacks an attribute, and the attribute if n has it.
func without(n *onnx.Node, name string) (*onnx.Node, *onnx.Attribute) {
	rest := *n
	at := slices.IndexFunc(n.Attributes, func(a onnx.Attribute) bool { return a.Name == name })
	if at < 0 {
		return &rest, nil
	}
	rest.Attributes = slices.Concat(n.Attributes[:at], n.Attributes[at+1:])
	return &rest, &n.Attributes[at]
}

// listAsInput moves an attribute to the second input, by way of a tensor of the name given.
func listAsInput(n *onnx.Node, attribute, name string) []*onnx.Node {
	rest, list := without(n, attribute)
	if list == nil || list.Kind != onnx.KindInts {
		return []*onnx.Node{n}
	}
	rest.Inputs = []string{n.Inputs[0], name}
	value := &onnx.Tensor{Value: tensor.Of(tensor.I64, list.Ints, len(list.Ints))}
	attributes := []onnx.Attribute{{Name: "value", Kind: onnx.KindTensor, Tensors: []*onnx.Tensor{value}}}
	return []*onnx.Node{{Op: "Constant", Name: nameOf(n), Outputs: []string{name}, Attributes: attributes}, rest}
}

// overFlattened applies an operator to all the axes from its own, by default 1, as if they were one.
func overFlattened(n *onnx.Node, shape, rows, result string) []*onnx.Node {
	rest, axis := without(n, "axis")
	if axis != nil && axis.Kind == onnx.KindInt && axis.Int == -1 {
		return []*onnx.Node{n}
	}
	flatten := &onnx.Node{Op: "Flatten", Name: nameOf(n), Inputs: n.Inputs, Outputs: []string{rows}}
	if axis != nil {
		flatten.Attributes = []onnx.Attribute{*axis}
	}
	rest.Name, rest.Inputs, rest.Outputs = nameOf(n), []string{rows}, []string{result}
	keepZeros := []onnx.Attribute{{Name: "allowzero", Kind: onnx.KindInt, Int: 1}}
	return []*onnx.Node{
		{Op: "Shape", Name: nameOf(n), Inputs: n.Inputs, Outputs: []string{shape}},
		flatten,
		rest,
		{Op: "Reshape", Name: nameOf(n), Inputs: []string{result, shape}, Outputs: n.Outputs, Attributes: keepZeros},
	}
}
