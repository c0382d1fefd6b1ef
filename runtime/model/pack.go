package model

import (
	"io/fs"
	"slices"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/graph"
	"github.com/rung-ladder/rung/runtime/internal/repack"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Pack turns a graph as an exporter left it into one to submit. It takes in the
// weights that the graph keeps in other files of its folder, and removes
// metadata, which weighs on the class and can hold the author's paths. A packed
// graph is returned unchanged. Its error is a refusal.
//
// half stores float32 weights as float16, which rounds them and about halves the
// file; arithmetic stays float32. If head reads one output, the one that suits
// it best gets that name, unless the name is taken.
func Pack(onnx []byte, folder fs.FS, half bool, head *Head) ([]byte, error) {
	if err := checkGraphFile(onnx, inference.MaxExportBytes); err != nil {
		return nil, err
	}
	packed, err := repack.Rewrite(onnx, repack.Options{Files: folder, MaxBytes: inference.MaxExportBytes, Half: half})
	if err == nil && head != nil && len(head.outputs) == 1 {
		if name := head.policyAmong(graph.Outputs(packed)); name != "" {
			packed = repack.Rename(packed, name, head.outputs[0])
		}
	}
	if err != nil {
		return nil, refuse(inference.ParseFailed, "%v", err)
	}
	return packed, checkGraphFile(packed, inference.MaxGraphBytes)
}

// policyAmong names the output that the head should read, or none: the only
// one that is not memory, else the first that can be scores, else the first of integers.
func (h *Head) policyAmong(outputs []tensor.Port) string {
	if len(outputs) > 1 {
		outputs = slices.DeleteFunc(outputs, func(p tensor.Port) bool { return slices.Contains(memoryNames[:], p.Name) })
	}
	if len(outputs) == 1 {
		return outputs[0].Name
	}
	at := slices.IndexFunc(outputs, h.mayScore)
	if at < 0 {
		at = slices.IndexFunc(outputs, func(p tensor.Port) bool { return isIndex(p.DType) })
	}
	if at < 0 || h.kind == terms.ProgramHead {
		return ""
	}
	return outputs[at].Name
}

// mayScore reports whether an output is declared with a score for each choice.
func (h *Head) mayScore(p tensor.Port) bool {
	fixed := 1
	for _, dim := range p.Shape {
		fixed *= max(dim.Size, 1)
	}
	if h.kind == terms.ChoiceHead {
		return p.DType == tensor.F32 && fixed == len(h.choices)
	}
	return p.DType == tensor.F32 && slices.ContainsFunc(p.Shape, func(dim tensor.Dim) bool { return dim.Size == len(h.choices) })
}
