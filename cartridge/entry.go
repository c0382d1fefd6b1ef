package cartridge

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest returns "sha256:" and the hash of data in lower-case hex. It is how
// every artifact is named.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Kinds of entry.
const (
	KindModel   = "model"
	KindProgram = "program"
)

// EntryFiles is a competitor: an ONNX model with its manifest, or a WASI program.
type EntryFiles struct {
	Model, Manifest []byte
	Program         []byte
}

// EntryDigests name an entry's files. Those that its kind lacks are empty.
type EntryDigests struct {
	WeightsHash  string `json:"weights_hash,omitempty"`
	ManifestHash string `json:"manifest_hash,omitempty"`
	ProgramHash  string `json:"program_hash,omitempty"`
}

// Kind returns [KindModel] or [KindProgram].
func (f EntryFiles) Kind() string {
	if len(f.Program) > 0 {
		return KindProgram
	}
	return KindModel
}

// Size is the bytes that a weight class counts.
func (f EntryFiles) Size() int {
	return len(f.Model) + len(f.Manifest) + len(f.Program)
}

// Digests hashes the files' exact bytes.
func (f EntryFiles) Digests() EntryDigests {
	if f.Kind() == KindProgram {
		return EntryDigests{ProgramHash: Digest(f.Program)}
	}
	return EntryDigests{WeightsHash: Digest(f.Model), ManifestHash: Digest(f.Manifest)}
}
