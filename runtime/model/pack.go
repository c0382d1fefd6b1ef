package model

import (
	"io/fs"

	"github.com/rung-ladder/rung/internal/policy"
	"github.com/rung-ladder/rung/runtime/internal/repack"
)

// MaxExportBytes bounds a file that is given to Pack, and the weights beside it.
const MaxExportBytes = 2 * MaxGraphBytes

// PackOptions are the ways in which Pack may change a graph's meaning.
type PackOptions struct {
	// Half stores float32 weights as float16, which rounds them and about
	// halves the file. Arithmetic stays float32.
	Half bool
	// Head, if it reads one output and the graph has one, gives that its name.
	Head *policy.Head
}

// Pack turns a graph as an exporter left it into one to submit. It takes in the
// weights that the graph keeps in other files of its folder, and removes
// metadata, which weighs on the class and can hold the author's paths. A packed
// graph is returned unchanged. Its error is a refusal.
func Pack(onnx []byte, folder fs.FS, options PackOptions) ([]byte, error) {
	if err := checkGraphFile(onnx, MaxExportBytes); err != nil {
		return nil, err
	}
	how := repack.Options{Files: folder, MaxBytes: MaxExportBytes, Half: options.Half}
	if head := options.Head; head != nil && len(head.Outputs()) == 1 {
		how.Output = head.Outputs()[0]
	}
	packed, err := repack.Rewrite(onnx, how)
	if err == nil {
		return packed, checkGraphFile(packed, MaxGraphBytes)
	}
	return nil, refuse(ParseFailed, "%v", err)
}
