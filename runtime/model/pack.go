package model

import (
	"io/fs"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/runtime/internal/repack"
)

// Pack turns a graph as an exporter left it into one to submit. It takes in the
// weights that the graph keeps in other files of its folder, and removes
// metadata, which weighs on the class and can hold the author's paths. A packed
// graph is returned unchanged. Its error is a refusal.
//
// half stores float32 weights as float16, which rounds them and about halves the
// file; arithmetic stays float32. If head reads one output and the graph has one,
// that gets its name.
func Pack(onnx []byte, folder fs.FS, half bool, head *Head) ([]byte, error) {
	if err := checkGraphFile(onnx, inference.MaxExportBytes); err != nil {
		return nil, err
	}
	how := repack.Options{Files: folder, MaxBytes: inference.MaxExportBytes, Half: half}
	if head != nil && len(head.outputs) == 1 {
		how.Output = head.outputs[0]
	}
	packed, err := repack.Rewrite(onnx, how)
	if err != nil {
		return nil, refuse(inference.ParseFailed, "%v", err)
	}
	return packed, checkGraphFile(packed, inference.MaxGraphBytes)
}
