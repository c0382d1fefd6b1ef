package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/runtime/internal/graph"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const unitAxis = json.Number("1")

// reshapings gives an input in the other shapes that training libraries use: with
// one or two more batch axes, with one less, and as one row.
func reshapings(in portFile) (all []portFile) {
	if in.Adapter == nil {
		return nil
	}
	as := func(from portFile, shape []any, format string, args ...any) portFile {
		from.Shape, from.Adapter = shape, fmt.Appendf(nil, format, append([]any{from.Adapter}, args...)...)
		all = append(all, from)
		return from
	}
	batched := in
	for range 2 {
		batched = as(batched, append([]any{unitAxis}, batched.Shape...), `{"stack":[[%s],0]}`)
	}
	if len(in.Shape) > 0 && in.Shape[0] == unitAxis {
		as(in, in.Shape[1:], `{"reduce":[{"unstack":[%s,0]},{"var":"current"},null]}`)
	}
	if sizes, ok := fixedSizes(in.Shape); ok {
		n := tensor.Product(sizes)
		as(in, []any{unitAxis, json.Number(strconv.Itoa(n))}, `{"reshape":[%s,[1,%d]]}`, n)
	}
	return all
}

// fixedSizes reports false for a shape that has a name in it, or is too large for a manifest.
func fixedSizes(shape []any) (sizes []int, ok bool) {
	for _, dim := range shape {
		size, err := strconv.Atoi(fmt.Sprint(dim))
		if err != nil {
			return nil, false
		}
		sizes = append(sizes, size)
	}
	n, ok := tensor.Count(sizes)
	return sizes, ok && n <= inference.MaxElements
}

// recalled declares an input as the seat's memory, if it has that output's type
// and shape. One axis may be open, and is taken for a batch of one.
func recalled(p tensor.Port, outputs []tensor.Port) (portFile, bool) {
	at := find(outputs, memoryNames[0])
	sameSize := func(a, b tensor.Dim) bool { return a.Size == b.Size }
	if at < 0 || outputs[at].DType != p.DType || !slices.EqualFunc(p.Shape, outputs[at].Shape, sameSize) {
		return portFile{}, false
	}
	in, open := portFile{Name: p.Name, DType: p.DType.String(), Shape: []any{}}, 0
	for _, dim := range p.Shape {
		if in.Shape = append(in.Shape, max(dim.Size, 1)); dim.Size < 0 {
			open++
		}
	}
	shape, _ := json.Marshal(in.Shape) // It holds only numbers.
	in.Adapter = fmt.Appendf(nil, `{"??":[{"var":%q},{"zeros":[%s,%q]}]}`, memoryNames[0], shape, in.DType)
	return in, open <= 1
}

// trialLimits bound the run that a draft makes.
var trialLimits = graph.Limits{Work: 10_000_000_000, MemoryBytes: 256 << 20}

// trueOutputs returns the graph's outputs. Exporters leave shapes open or get them
// wrong, so if the inputs' are all fixed, these are the shapes of a run on zeros.
func (d *drafter) trueOutputs(g *graph.Graph) []tensor.Port {
	var zeros []*tensor.Tensor
	elements := 0
	for i, in := range d.file.Inputs {
		sizes, ok := fixedSizes(in.Shape)
		if elements += tensor.Product(sizes); !ok || elements > inference.MaxElements {
			return g.Outputs
		}
		zeros = append(zeros, tensor.New(g.Inputs[i].DType, sizes...))
	}
	results, _, err := g.NewSession().Run(zeros, trialLimits, graph.Need{})
	if err != nil {
		return g.Outputs // Admission says why.
	}
	ports := slices.Clone(g.Outputs)
	for i, t := range results {
		ports[i].DType, ports[i].Shape = t.DType, nil
		for _, size := range t.Shape {
			ports[i].Shape = append(ports[i].Shape, tensor.Dim{Size: size})
		}
	}
	return ports
}
