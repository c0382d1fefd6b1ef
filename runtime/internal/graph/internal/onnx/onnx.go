// Package onnx decodes the parts of an ONNX file that an executor needs, within
// fixed limits. It knows the file's structure and nothing of what operators mean.
package onnx

import (
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// What one file may hold, counting subgraphs and functions.
const (
	MaxFileBytes = 64 << 20
	MaxNodes     = 1 << 14
	// MaxEntries bounds names, attributes, tensors and ports together.
	MaxEntries = 1 << 18
	// MaxDataBytes bounds tensors and lists once they are decoded.
	MaxDataBytes = 128 << 20
	MaxNameBytes = 4096
	MaxNesting   = 8
	MaxRank      = 8
)

// Model is a decoded file. Its tensors share nothing with the file's bytes.
type Model struct {
	// Opset is the version of the default domain, or 0.
	Opset int
	Graph *Graph
	// Functions are the operators that the file itself defines.
	Functions []*Function
}

// Function gives the meaning of the nodes that have its Op and Overload.
type Function struct {
	Op, Overload string
	// Opset is the version of the default domain in its nodes, or 0.
	Opset           int
	Inputs, Outputs []string
	// Defaults stand in for attributes that a caller leaves out.
	Defaults []Attribute
	Nodes    []*Node
}

type Graph struct {
	Nodes           []*Node
	Initializers    []*Tensor
	Inputs, Outputs []tensor.Port
}

type Node struct {
	// Op is the operator, after its domain and a dot if that is not the default one.
	Op, Name        string
	Overload        string
	Inputs, Outputs []string
	Attributes      []Attribute
}

// Kind is the type of an attribute, numbered as in the file.
type Kind int

const (
	KindFloat   Kind = 1
	KindInt     Kind = 2
	KindString  Kind = 3
	KindTensor  Kind = 4
	KindFloats  Kind = 6
	KindInts    Kind = 7
	KindStrings Kind = 8
)

type Attribute struct {
	Name    string
	Kind    Kind
	Float   float32
	Int     int64
	String  string
	Floats  []float32
	Ints    []int64
	Strings []string
	Tensors []*Tensor
	Graphs  []*Graph
	// Ref, in a function, names the caller's attribute that gives this one its value.
	Ref string
}

// Tensor is a constant. A sparse one has been made dense.
type Tensor struct {
	Name string
	// Stored is how many elements the file declares, at least 1.
	Stored int64
	// Value is nil if the tensor is well formed but of no use to us; Unusable says why.
	Value    *tensor.Tensor
	Unusable error
}

// Decode reads a file. The error says what is wrong with it.
func Decode(file []byte) (*Model, error) {
	if len(file) > MaxFileBytes {
		return nil, fmt.Errorf("the file has %d bytes; the limit is %d", len(file), MaxFileBytes)
	}
	d := new(decoder)
	m := d.model(file)
	if d.err == nil && m.Graph == nil {
		d.err = errors.New("not an ONNX model: it holds no graph")
	}
	if d.err != nil {
		return nil, d.err
	}
	return m, nil
}

func (d *decoder) model(b []byte) *Model {
	m := new(Model)
	found := false
	for f := range d.fields(b) {
		switch f.number {
		case 7:
			m.Graph = d.graph(d.bytes(f), 1)
		case 8:
			if domain, version := d.opset(d.bytes(f)); !found && isDefault(domain) {
				m.Opset, found = int(version), true
			}
		case 25:
			m.Functions = append(m.Functions, d.function(d.bytes(f)))
		}
	}
	return m
}

func (d *decoder) function(b []byte) *Function {
	fn, domain := new(Function), ""
	d.entry()
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			fn.Op = d.name(f)
		case 4:
			fn.Inputs = append(fn.Inputs, d.name(f))
		case 5:
			fn.Outputs = append(fn.Outputs, d.name(f))
		case 7:
			fn.Nodes = append(fn.Nodes, d.node(d.bytes(f), 1))
		case 9:
			if domain, version := d.opset(d.bytes(f)); isDefault(domain) {
				fn.Opset = int(version)
			}
		case 10:
			domain = d.name(f)
		case 11:
			fn.Defaults = append(fn.Defaults, d.attribute(d.bytes(f), 1))
		case 13:
			fn.Overload = d.name(f)
		}
	}
	fn.Op = qualified(domain, fn.Op)
	return fn
}

func qualified(domain, op string) string {
	if isDefault(domain) {
		return op
	}
	return domain + "." + op
}

func isDefault(domain string) bool { return domain == "" || domain == "ai.onnx" }

func (d *decoder) opset(b []byte) (domain string, version int64) {
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			domain = d.name(f)
		case 2:
			version = d.int(f)
		}
	}
	return domain, version
}

func (d *decoder) graph(b []byte, depth int) *Graph {
	g := new(Graph)
	d.entry()
	if depth > MaxNesting {
		d.failf("graphs are nested more than %d deep", MaxNesting)
	}
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			g.Nodes = append(g.Nodes, d.node(d.bytes(f), depth))
		case 5:
			g.Initializers = append(g.Initializers, d.tensor(d.bytes(f)))
		case 15:
			g.Initializers = append(g.Initializers, d.sparse(d.bytes(f)))
		case 11:
			g.Inputs = append(g.Inputs, d.port(d.bytes(f)))
		case 12:
			g.Outputs = append(g.Outputs, d.port(d.bytes(f)))
		}
	}
	return g
}

func (d *decoder) node(b []byte, depth int) *Node {
	if d.nodes++; d.nodes > MaxNodes {
		d.failf("the file has more than %d nodes", MaxNodes)
	}
	n, domain := new(Node), ""
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			n.Inputs = append(n.Inputs, d.name(f))
		case 2:
			n.Outputs = append(n.Outputs, d.name(f))
		case 3:
			n.Name = d.name(f)
		case 4:
			n.Op = d.name(f)
		case 5:
			n.Attributes = append(n.Attributes, d.attribute(d.bytes(f), depth))
		case 7:
			domain = d.name(f)
		case 8:
			n.Overload = d.name(f)
		}
	}
	n.Op = qualified(domain, n.Op)
	return n
}

func (d *decoder) attribute(b []byte, depth int) Attribute {
	var a Attribute
	d.entry()
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			a.Name = d.name(f)
		case 2:
			d.numbers(f, fixed32, func(bits uint64) { a.Float = float(bits) })
		case 3:
			a.Int = d.int(f)
		case 4:
			a.String = d.name(f)
		case 5, 10:
			a.Tensors = append(a.Tensors, d.tensor(d.bytes(f)))
		case 22, 23:
			a.Tensors = append(a.Tensors, d.sparse(d.bytes(f)))
		case 6, 11:
			a.Graphs = append(a.Graphs, d.graph(d.bytes(f), depth+1))
		case 7:
			d.numbers(f, fixed32, func(bits uint64) { d.hold(4); a.Floats = append(a.Floats, float(bits)) })
		case 8:
			d.numbers(f, varint, func(v uint64) { d.hold(8); a.Ints = append(a.Ints, int64(v)) })
		case 9:
			// A forest lists a word for each of its nodes, so these count as data.
			if d.hold(16 + len(f.data)) {
				a.Strings = append(a.Strings, string(d.bytes(f)))
			}
		case 20:
			a.Kind = Kind(d.int(f))
		case 21:
			a.Ref = d.name(f)
		}
	}
	return a
}

func (d *decoder) port(b []byte) tensor.Port {
	var p tensor.Port
	d.entry()
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			p.Name = d.name(f)
		case 2:
			for f := range d.fields(d.bytes(f)) {
				if f.number == 1 {
					d.tensorType(d.bytes(f), &p)
				}
			}
		}
	}
	return p
}

func (d *decoder) tensorType(b []byte, p *tensor.Port) {
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			p.DType = dtypes[d.int(f)]
		case 2:
			p.Shape = append([]tensor.Dim{}, p.Shape...) // A scalar has a rank too.
			for f := range d.fields(d.bytes(f)) {
				if f.number == 1 {
					p.Shape = append(p.Shape, d.dim(d.bytes(f)))
				}
				if len(p.Shape) > MaxRank {
					d.failf("%q has more than %d axes", p.Name, MaxRank)
				}
			}
		}
	}
}

func (d *decoder) dim(b []byte) tensor.Dim {
	dim := tensor.Dim{Size: -1}
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			dim.Size = max(-1, int(d.int(f)))
		case 2:
			dim.Name = d.name(f)
		}
	}
	return dim
}
