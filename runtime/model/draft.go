package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/internal/graph"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Draft writes a manifest for a graph. Each input borrows the adapter of the
// first input of its shape among examples, which are manifests for the same
// game, or of one that differs by a batch axis or is the same when flattened. An input
// that is like the output "memory" gets that. Any other gets an adapter that only throws.
// The notes say what the
// author should check. Its error is a refusal.
func Draft(onnx []byte, examples [][]byte) (manifest []byte, notes []string, err error) {
	if err := checkGraphFile(onnx, inference.MaxGraphBytes); err != nil {
		return nil, nil, err
	}
	g, err := graph.Load(onnx, "")
	if err != nil {
		return nil, nil, err
	}
	d := &drafter{file: manifestFile{ABI: manifestABI, ProbeDims: map[string]int{}}, names: map[string]any{}}
	for _, example := range examples {
		var file manifestFile
		if _, err := parseManifest(example); err == nil && userfile.JSON("", example, &file) == nil {
			d.examples = append(d.examples, file)
		}
	}
	for _, in := range g.Inputs {
		d.input(in, g.Outputs)
	}
	for _, out := range d.trueOutputs(g) {
		like, _ := d.match(out, func(f manifestFile) []portFile { return f.Outputs })
		d.file.Outputs = append(d.file.Outputs, d.declare(out, like))
	}
	if manifest, err = rawjson.Encode(d.file); err != nil {
		return nil, nil, err
	}
	if _, err := parseManifest(manifest); err != nil {
		return nil, nil, err
	}
	return manifest, d.notes, nil
}

type drafter struct {
	file     manifestFile
	examples []manifestFile
	// names has what the manifest calls each dimension that the graph names.
	names map[string]any
	fresh int
	notes []string
}

func (d *drafter) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// match finds a port that could have p's shape, and the manifest that it is in.
func (d *drafter) match(p tensor.Port, side func(manifestFile) []portFile) (portFile, manifestFile) {
	for _, example := range d.examples {
		for _, candidate := range side(example) {
			if mayBe(p.Shape, candidate.Shape) {
				return candidate, example
			}
		}
	}
	return portFile{}, manifestFile{}
}

func mayBe(dims []tensor.Dim, shape []any) bool {
	return slices.EqualFunc(dims, shape, func(a tensor.Dim, b any) bool {
		size, fixed := b.(json.Number)
		return !fixed || a.Size < 0 || size.String() == fmt.Sprint(a.Size)
	})
}

// borrow finds an example of an input, as it is or else in another shape.
func (d *drafter) borrow(p tensor.Port) (portFile, manifestFile) {
	if like, example := d.match(p, func(f manifestFile) []portFile { return f.Inputs }); like.Adapter != nil {
		return like, example
	}
	return d.match(p, func(f manifestFile) []portFile {
		return lo.FlatMap(f.Inputs, func(in portFile, _ int) []portFile { return reshapings(in) })
	})
}

func (d *drafter) input(p tensor.Port, outputs []tensor.Port) {
	like, example := d.borrow(p)
	if memory, ok := recalled(p, outputs); ok && (like.Adapter == nil || len(d.file.Inputs) > 0) {
		d.note("the input %q is given the output %q of the turn before, and zeros at first", p.Name, memoryNames[0])
		d.file.Inputs = append(d.file.Inputs, memory)
		return
	}
	in := d.declare(p, like)
	if in.Adapter = like.Adapter; in.Adapter == nil {
		d.note("write the adapter of the input %q: the game has no example of the shape %v", p.Name, in.Shape)
		in.Adapter = json.RawMessage(`{"throw":"write this adapter"}`)
		d.file.Inputs = append(d.file.Inputs, in)
		return
	}
	if in.DType != like.DType {
		in.Adapter = fmt.Appendf(nil, `{"cast":[%s,%q]}`, like.Adapter, in.DType)
	}
	d.file.Inputs = append(d.file.Inputs, in)
	d.note("the input %q has one of the game's own adapters; check that it is what you trained on. %s", p.Name, example.Description)
	for i, size := range like.Shape {
		name, varies := size.(string)
		if varies && p.Shape[i].Size >= 0 {
			d.note("axis %d of the input %q is fixed at %d, but varies in this game; export with it dynamic", i, p.Name, p.Shape[i].Size)
		} else if probe, ok := example.ProbeDims[name]; ok && in.Shape[i] == size {
			d.file.ProbeDims[name] = probe
		}
	}
}

// declare words p's shape, with like's names or sizes for what the graph leaves open.
func (d *drafter) declare(p tensor.Port, like portFile) portFile {
	file := portFile{Name: p.Name, DType: p.DType.String(), Shape: []any{}}
	for i, dim := range p.Shape {
		if dim.Size >= 0 {
			file.Shape = append(file.Shape, dim.Size)
			continue
		}
		size := d.names[dim.Name]
		if like.Shape != nil {
			size = cmp.Or(size, like.Shape[i])
		}
		if size == nil {
			d.fresh++
			size = fmt.Sprint("D", d.fresh)
		}
		if dim.Name != "" {
			d.names[dim.Name] = size
		}
		file.Shape = append(file.Shape, size)
	}
	return file
}
