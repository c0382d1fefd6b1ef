// Package entry is what a competitor submits: its kind, its files and their digests.
package entry

import "github.com/rung-ladder/rung/internal/digest"

// Kinds of entry.
const (
	KindModel   = "model"
	KindProgram = "program"
)

// Files is a competitor: an ONNX model with its manifest, or a WASI program.
type Files struct {
	Model, Manifest []byte
	Program         []byte
}

// Digests name an entry's files. Those that its kind lacks are empty.
type Digests struct {
	WeightsHash  string `json:"weights_hash,omitempty"`
	ManifestHash string `json:"manifest_hash,omitempty"`
	ProgramHash  string `json:"program_hash,omitempty"`
}

// Kind returns [KindModel] or [KindProgram].
func (f Files) Kind() string {
	if len(f.Program) > 0 {
		return KindProgram
	}
	return KindModel
}

// Size is the bytes that a weight class counts.
func (f Files) Size() int {
	return len(f.Model) + len(f.Manifest) + len(f.Program)
}

// Digests hashes the files' exact bytes.
func (f Files) Digests() Digests {
	if f.Kind() == KindProgram {
		return Digests{ProgramHash: digest.Of(f.Program)}
	}
	return Digests{WeightsHash: digest.Of(f.Model), ManifestHash: digest.Of(f.Manifest)}
}
