// Package model turns an observation into an action through an ONNX graph,
// its manifest's adapters and a game's head.
//
// A Head also serves without a model: it says when a seat is asked, and what it may choose.
//
// Load a Model once and share it. Give each seat of each match its own Seat.
package model

import (
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/internal/graph"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Operators lists the ONNX operators that Load accepts, sorted.
func Operators() []string { return graph.Operators() }

// Inspect describes an entry's two files, even ones that Load refuses for their
// operators, their opset or the shape of their memory. It fills in nothing that
// needs a game or a turn. Its error is a refusal.
func Inspect(onnx, manifest []byte) (measure.Report, error) {
	m, err := checkFiles(onnx, manifest)
	if err != nil {
		return measure.Report{}, err
	}
	report, err := graph.Inspect(onnx)
	if err != nil {
		return measure.Report{}, err
	}
	report.Kind, report.SizeBytes = entry.KindModel, int64(len(onnx)+len(manifest))
	report.Warnings, report.Carried = m.warnings, m.carried
	return report, nil
}

func checkFiles(onnx, manifest []byte) (*declaration, error) {
	if userfile.Identify(onnx) == userfile.JSONText && len(manifest) > 0 && userfile.Identify(manifest) != userfile.JSONText {
		return nil, refuse(inference.ManifestInvalid, "the two files are swapped: give the ONNX file first, then the manifest")
	}
	m, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	return m, checkGraphFile(onnx, inference.MaxGraphBytes)
}

// remedies are for files that were given in place of a graph.
var remedies = map[userfile.Kind]string{
	userfile.Zip:      "; if it is from torch.save, export it with torch.onnx.export",
	userfile.Gzip:     "; unpack it",
	userfile.JSONText: "; give the graph first, then the manifest",
}

func checkGraphFile(onnx []byte, maxBytes int) error {
	if len(onnx) > maxBytes {
		return refuse(inference.SizeFailed, "the graph has %d bytes; the limit is %d", len(onnx), maxBytes)
	}
	if kind := userfile.Identify(onnx); kind != userfile.Unknown {
		return refuse(inference.ParseFailed, "the file is %s, not an ONNX graph%s", kind, remedies[kind])
	}
	return nil
}

// Model is a loaded entry. It is immutable: goroutines may share it.
type Model struct {
	manifest *declaration
	graph    *graph.Graph
	// For each input of the graph, its place in the manifest; for each output
	// of the manifest, its place in the graph.
	inputs, outputs []int
}

// Load reads an entry's two files and checks them against each other. kernel
// forces a set of kernels, or is empty for the fastest; all give the same bits.
// An error that is not a refusal is the machine's fault.
func Load(onnx, manifest []byte, kernel string) (*Model, error) {
	declared, err := checkFiles(onnx, manifest)
	if err != nil {
		return nil, err
	}
	if problem := declared.memoryProblem; problem != "" {
		return nil, refuse(inference.MemoryShape, "%s", problem)
	}
	g, err := graph.Load(onnx, kernel)
	if err != nil {
		return nil, err
	}
	m := &Model{manifest: declared, graph: g}

	if _, err := locate("input", declared.inputs, g.Inputs); err != nil {
		return nil, err
	}
	for _, in := range g.Inputs {
		at := find(declared.inputs, in.Name)
		if at < 0 {
			return nil, refuse(inference.ManifestInvalid, "the graph's input %.64q is not among the manifest's inputs", in.Name)
		}
		m.inputs = append(m.inputs, at)
	}
	if m.outputs, err = locate("output", declared.outputs, g.Outputs); err != nil {
		return nil, err
	}
	return m, nil
}

// locate finds each declared port in the graph.
func locate(side string, declared, actual []tensor.Port) ([]int, error) {
	places := make([]int, len(declared))
	for i, p := range declared {
		at := find(actual, p.Name)
		if at < 0 {
			names := make([]string, len(actual))
			for j, a := range actual {
				names[j] = a.Name
			}
			return nil, refuse(inference.ManifestInvalid, "%ss[%d]: the graph has no %s %q; it has %.200s", side, i, side, p.Name, strings.Join(names, ", "))
		}
		if dtype := actual[at].DType; dtype != 0 && dtype != p.DType {
			return nil, refuse(inference.ManifestInvalid, "%ss[%d]: %q is declared %v, but the graph's is %v%v", side, i, p.Name, p.DType, dtype, actual[at].Shape)
		}
		places[i] = at
	}
	return places, nil
}

// Probe runs the graph once on zeros, at the manifest's probe_dims. Its error
// is a refusal. watch is as for [Seat.Act].
func (m *Model) Probe(t terms.Terms, watch *guard.Guard) error {
	s := m.NewSeat()
	elements := 0
	for i, in := range m.manifest.inputs {
		shape := m.manifest.probeShape(in)
		n, ok := tensor.Count(shape)
		if elements += n; !ok || elements > inference.MaxElements {
			return refuse(inference.ProbeFailed, "at probe_dims the inputs hold more than %d elements", inference.MaxElements)
		}
		s.encoder.inputs[i] = tensor.New(in.DType, shape...)
		if err := s.encoder.bound.check(in, s.encoder.inputs[i]); err != nil {
			return refuse(inference.ProbeFailed, "input %v", err)
		}
	}
	// No cell is read, so a graph that allows it is only charged.
	return s.infer(&budget{Terms: t, guard: watch}, graph.Need{Sparse: true, Output: m.outputs[0]}, inference.ProbeFailed, new(inference.Usage))
}

// refuse returns an entry's own fault, which is the same on every machine. Its
// detail names the field, adapter path, node or operator.
func refuse(code, format string, args ...any) error {
	return refusal.Invalid.New(code, format, args...)
}
