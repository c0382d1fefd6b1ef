package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const (
	manifestABI = "orion:model@1.0.0"
	maxPorts    = 32 // inputs, and outputs
	maxRank     = 8  // of an input or output
	maxName     = 256
)

// A declaration is a manifest.json with its adapters compiled. It is immutable.
type declaration struct {
	inputs, outputs []tensor.Port
	adapters        []*adapter.Program // of each input
	probeDims       map[string]int
	carried         *measure.Carried
	memoryProblem   string
	warnings        []string
	reads           []string
}

// manifestFile is the JSON of a manifest.
type manifestFile struct {
	ABI         string         `json:"abi"`
	Format      string         `json:"format,omitempty"`
	Inputs      []portFile     `json:"inputs"`
	Outputs     []portFile     `json:"outputs"`
	ProbeDims   map[string]int `json:"probe_dims,omitempty"`
	Description string         `json:"description,omitempty"`
}

type portFile struct {
	Name    string          `json:"name"`
	DType   string          `json:"dtype"`
	Shape   []any           `json:"shape"`
	Adapter json.RawMessage `json:"adapter,omitempty"`
}

var (
	manifestKeys = []string{"abi", "name", "version", "format", "description", "inputs", "outputs", "probe_dims"}
	dimName      = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
)

func parseManifest(data []byte) (*declaration, error) {
	const name = "manifest.json"
	if len(data) > inference.MaxManifestBytes {
		return nil, refuse(inference.ManifestInvalid, "the manifest has %d bytes; the limit is %d", len(data), inference.MaxManifestBytes)
	}
	var keys map[string]json.RawMessage
	if err := userfile.JSON(name, data, &keys); err != nil {
		if len(bytes.TrimSpace(userfile.Text(data))) == 0 {
			return nil, refuse(inference.ManifestMissing, "%v", err)
		}
		return nil, refuse(inference.ManifestInvalid, "%v", err)
	}
	if _, ok := keys["result"]; ok {
		return nil, refuse(inference.ResultNotAllowed, `remove "result": the game's head turns outputs into an action`)
	}
	var file manifestFile
	if err := userfile.JSON(name, data, &file); err != nil {
		return nil, refuse(inference.ManifestInvalid, "%v", err)
	}
	switch {
	case file.ABI != manifestABI:
		return nil, refuse(inference.ManifestInvalid, "abi must be %q, not %.64q", manifestABI, file.ABI)
	case file.Format != "" && file.Format != "onnx":
		return nil, refuse(inference.ManifestInvalid, `format must be "onnx", not %.64q`, file.Format)
	}

	m := &declaration{probeDims: file.ProbeDims}
	m.warnOfKeys("", keys, manifestKeys...)
	var err error
	if m.inputs, err = m.readPorts("inputs", file.Inputs, keys["inputs"]); err != nil {
		return nil, err
	}
	if m.outputs, err = m.readPorts("outputs", file.Outputs, keys["outputs"]); err != nil {
		return nil, err
	}
	if err := m.checkProbeDims(); err != nil {
		return nil, err
	}
	m.carried, m.memoryProblem = priceMemory(m.outputs)
	return m, m.compile(file.Inputs)
}

// Reads lists, sorted, the fields of a view that the adapters of a manifest.json
// name. A file that cannot be read names none.
func Reads(manifest []byte) []string {
	m, err := parseManifest(manifest)
	if err != nil {
		return nil
	}
	return m.reads
}

func (m *declaration) warn(format string, args ...any) {
	const most = 20
	if len(m.warnings) < most {
		m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
	}
}

// warnOfKeys does not refuse, since TinyBrains drops unknown keys.
func (m *declaration) warnOfKeys(place string, object map[string]json.RawMessage, known ...string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, key) {
			m.warn("%sunknown key %.64q is ignored", place, key)
		}
	}
}

func (m *declaration) readPorts(side string, files []portFile, raw json.RawMessage) ([]tensor.Port, error) {
	if len(files) == 0 || len(files) > maxPorts {
		return nil, refuse(inference.ManifestInvalid, "%s must list 1 to %d tensors, not %d", side, maxPorts, len(files))
	}
	var objects []map[string]json.RawMessage
	_ = json.Unmarshal(raw, &objects) // It decoded as files, and serves only for warnings.
	for i, object := range objects {
		m.warnOfKeys(fmt.Sprintf("%s[%d]: ", side, i), object, "name", "dtype", "shape", "adapter")
	}

	var ports []tensor.Port
	for i, file := range files {
		p, err := readPort(file)
		if err == nil && find(ports, p.Name) >= 0 {
			err = fmt.Errorf("name: %q is declared twice", p.Name)
		}
		if err != nil {
			code := inference.ManifestInvalid
			if side == "outputs" && slices.Contains(memoryNames[:], file.Name) {
				code = inference.MemoryShape
			}
			return nil, refuse(code, "%s[%d].%v", side, i, err)
		}
		ports = append(ports, p)
	}
	return ports, nil
}

func readPort(file portFile) (tensor.Port, error) {
	if file.Name == "" || len(file.Name) > maxName {
		return tensor.Port{}, fmt.Errorf("name: must be the tensor's name in the graph, of at most %d bytes", maxName)
	}
	dtype, err := tensor.ParseDType(file.DType)
	if err != nil || dtype == tensor.BF16 {
		return tensor.Port{}, fmt.Errorf("dtype: %.32q is not one of bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64", file.DType)
	}
	if file.Shape == nil || len(file.Shape) > maxRank {
		return tensor.Port{}, fmt.Errorf("shape: must list at most %d sizes or names", maxRank)
	}
	p := tensor.Port{Name: file.Name, DType: dtype}
	fixed := 1
	for i, item := range file.Shape {
		if name, ok := item.(string); ok && dimName.MatchString(name) {
			p.Shape = append(p.Shape, tensor.Dim{Size: -1, Name: name})
			continue
		}
		number, _ := item.(json.Number)
		size, err := strconv.Atoi(number.String())
		if err != nil || size < 1 {
			return tensor.Port{}, fmt.Errorf(`shape[%d]: must be a whole number from 1 up, or a name such as "H" for a size that varies`, i)
		}
		if size > inference.MaxElements/fixed {
			return tensor.Port{}, fmt.Errorf("shape: holds more than %d elements", inference.MaxElements)
		}
		fixed *= size
		p.Shape = append(p.Shape, tensor.Dim{Size: size})
	}
	return p, nil
}

func (m *declaration) checkProbeDims() error {
	for _, name := range slices.Sorted(maps.Keys(m.probeDims)) {
		if size := m.probeDims[name]; size < 1 {
			return refuse(inference.ManifestInvalid, "probe_dims: %.64q must be 1 or more, not %d", name, size)
		}
		if !slices.ContainsFunc(m.inputs, func(p tensor.Port) bool { return slices.Contains(p.Shape, tensor.Dim{Size: -1, Name: name}) }) {
			m.warn("probe_dims: no input has a dimension %.64q", name)
		}
	}
	return nil
}

func (m *declaration) probeShape(p tensor.Port) []int {
	shape := make([]int, len(p.Shape))
	for i, d := range p.Shape {
		shape[i] = max(d.Size, m.probeDims[d.Name], 1)
	}
	return shape
}

func (m *declaration) compile(files []portFile) error {
	var compiler adapter.Compiler
	for i, file := range files {
		source := file.Adapter
		if len(source) == 0 || string(source) == "null" {
			source, _ = json.Marshal(map[string]string{"var": file.Name}) // Strings always encode.
		}
		program, err := compiler.Compile(fmt.Sprintf("inputs[%d].adapter", i), source)
		if err != nil {
			return refuse(inference.AdapterInvalid, "%v", err)
		}
		m.adapters = append(m.adapters, program)
		for _, warning := range program.Warnings {
			m.warn("%s", warning)
		}
	}
	m.reads = slices.DeleteFunc(compiler.Reads(), func(field string) bool { return slices.Contains(memoryNames[:], field) })
	return nil
}
