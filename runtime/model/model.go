// Package model turns an observation into an action through an ONNX graph,
// its manifest's adapters and a game's head.
//
// Load a Model once and share it. Give each seat of each match its own Seat.
package model

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/tensor"
	"github.com/rung-ladder/rung/runtime/internal/graph"
)

const (
	// MaxGraphBytes bounds model.onnx.
	MaxGraphBytes = 64 << 20
	// MaxManifestBytes bounds manifest.json.
	MaxManifestBytes = 1 << 20
	// MinOpset is the oldest opset that Load accepts.
	MinOpset = graph.MinOpset
	// MaxOpset is the newest.
	MaxOpset = graph.MaxOpset
)

// Operators lists the ONNX operators that Load accepts, sorted.
func Operators() []string { return graph.Operators() }

// Stats describes an entry's two files.
type Stats struct {
	// Bytes is the size of both, which decides the weight class.
	Bytes int64
	Opset int
	// Operators maps each operator to the name of the first node that uses it.
	Operators map[string]string
	Params    int64
	Nodes     int
	// TensorsDigest identifies the weights, whatever their names, order and encoding.
	TensorsDigest string
	Memory        Memory
	// Warnings are about what is legal but probably a mistake, such as a
	// misspelt operator in an adapter.
	Warnings []string
}

// Inspect describes an entry, even one that Load refuses for its operators,
// its opset or the shape of its memory. Its error is a refusal.
func Inspect(onnx, manifest []byte) (Stats, error) {
	m, err := checkFiles(onnx, manifest)
	if err != nil {
		return Stats{}, err
	}
	stats, err := graph.Inspect(onnx)
	if err != nil {
		return Stats{}, err
	}
	return newStats(len(onnx)+len(manifest), stats, m), nil
}

func newStats(size int, g graph.Stats, m *Manifest) Stats {
	return Stats{
		Bytes: int64(size), Opset: g.Opset, Operators: g.Operators, Params: g.Params, Nodes: g.Nodes,
		TensorsDigest: g.TensorsDigest, Memory: m.memory, Warnings: m.warnings,
	}
}

func checkFiles(onnx, manifest []byte) (*Manifest, error) {
	if looksLikeJSON(onnx) && len(manifest) > 0 && !looksLikeJSON(manifest) {
		return nil, refuse(ManifestInvalid, "the two files are swapped: give the ONNX file first, then the manifest")
	}
	m, err := ParseManifest(manifest)
	if err != nil {
		return nil, err
	}
	return m, checkGraphFile(onnx, MaxGraphBytes)
}

func checkGraphFile(onnx []byte, maxBytes int) error {
	switch {
	case len(onnx) > maxBytes:
		return refuse(SizeFailed, "the graph has %d bytes; the limit is %d", len(onnx), maxBytes)
	case bytes.HasPrefix(onnx, []byte("version https://git-lfs")):
		return refuse(ParseFailed, "the file is a Git LFS pointer, not the model; run `git lfs pull`")
	case bytes.HasPrefix(onnx, []byte("PK\x03\x04")):
		return refuse(ParseFailed, "the file is a zip archive, perhaps from torch.save; export it with torch.onnx.export")
	case looksLikeJSON(onnx):
		return refuse(ParseFailed, "the file is JSON, not an ONNX graph; give the graph first, then the manifest")
	}
	return nil
}

func looksLikeJSON(file []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(file, "\ufeff \t\r\n"), []byte("{"))
}

// Model is a loaded entry. It is immutable: goroutines may share it.
type Model struct {
	manifest *Manifest
	graph    *graph.Graph
	stats    Stats
	// For each input of the graph, its place in the manifest; for each output
	// of the manifest, its place in the graph.
	inputs, outputs []int
}

// Load reads an entry's two files and checks them against each other. An
// error that is not a refusal is the machine's fault.
func Load(onnx, manifest []byte) (*Model, error) {
	declared, err := checkFiles(onnx, manifest)
	if err != nil {
		return nil, err
	}
	if problem := declared.memory.Problem; problem != "" {
		return nil, refuse(MemoryShape, "%s", problem)
	}
	g, err := graph.Load(onnx)
	if err != nil {
		return nil, err
	}
	m := &Model{manifest: declared, graph: g, stats: newStats(len(onnx)+len(manifest), g.Stats(), declared)}

	if _, err := locate("input", declared.inputs, g.Inputs()); err != nil {
		return nil, err
	}
	for _, in := range g.Inputs() {
		at := find(declared.inputs, in.Name)
		if at < 0 {
			return nil, refuse(ManifestInvalid, "the graph's input %.64q is not among the manifest's inputs", in.Name)
		}
		m.inputs = append(m.inputs, at)
	}
	if m.outputs, err = locate("output", declared.outputs, g.Outputs()); err != nil {
		return nil, err
	}
	return m, nil
}

// locate finds each declared port in the graph.
func locate(side string, declared []port, actual []graph.Port) ([]int, error) {
	places := make([]int, len(declared))
	for i, p := range declared {
		at := slices.IndexFunc(actual, func(a graph.Port) bool { return a.Name == p.name })
		if at < 0 {
			names := make([]string, len(actual))
			for j, a := range actual {
				names[j] = a.Name
			}
			return nil, refuse(ManifestInvalid, "%ss[%d]: the graph has no %s %q; it has %.200s", side, i, side, p.name, strings.Join(names, ", "))
		}
		if dtype := actual[at].DType; dtype != 0 && dtype != p.dtype {
			return nil, refuse(ManifestInvalid, "%ss[%d]: %q is declared %v, but the graph's is %v", side, i, p.name, p.dtype, dtype)
		}
		places[i] = at
	}
	return places, nil
}

// Stats is what Inspect gives for the two files.
func (m *Model) Stats() Stats { return m.stats }

// Manifest returns the model's manifest.
func (m *Model) Manifest() *Manifest { return m.manifest }

// Probe runs the graph once on zeros, at the manifest's probe_dims. Its error
// is a refusal.
func (m *Model) Probe(budget Budget) (Usage, error) {
	s := m.NewSeat()
	elements := 0
	for i, in := range m.manifest.inputs {
		shape := m.manifest.probeShape(in)
		n, ok := tensor.Count(shape)
		if elements += n; !ok || elements > maxElements {
			return Usage{}, refuse(ProbeFailed, "at probe_dims the inputs hold more than %d elements", maxElements)
		}
		s.encoder.inputs[i] = tensor.New(in.dtype, shape...)
		if err := s.encoder.bound.check(in, s.encoder.inputs[i]); err != nil {
			return Usage{}, refuse(ProbeFailed, "input %v", err)
		}
	}
	// No cell is read, so a graph that allows it is only charged.
	var usage Usage
	err := s.infer(budget, graph.Need{Sparse: true, Output: m.outputs[0]}, ProbeFailed, &usage)
	return usage, err
}
