// Package repack rewrites an ONNX file as an exporter left it into one that is
// self-contained and holds only what a run needs. It works on the protobuf
// wire format, so whatever it does not know passes through unchanged.
package repack

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Options say what Rewrite may read and change.
type Options struct {
	// Files is the folder of the weights that the graph keeps in other files.
	Files fs.FS
	// MaxBytes bounds the weights that are taken from Files.
	MaxBytes int64
	// Half stores the larger float32 weights as float16, each with a Cast back.
	Half bool
	// Output, if set, becomes the name of the output of a graph that has one.
	Output string
}

// The kinds of message that hold something to change.
type kind int

const (
	model kind = iota + 1
	graph
	node
	attribute
	tensor
	sparseTensor
	valueInfo
	function
)

// Field numbers of onnx.proto.
const (
	modelGraph                              = 7
	graphNode, graphInitializer             = 1, 5
	graphInput, graphOutput                 = 11, 12
	nodeInput, nodeOutput, nodeOp, nodeAttr = 1, 2, 4, 5
	attrName, attrInt, attrType             = 1, 3, 20
	infoName                                = 1
	tensorType, tensorName, tensorRaw       = 2, 8, 9
	tensorExternal, tensorLocation          = 13, 14
	entryKey, entryValue                    = 1, 2
)

// schema gives, for each kind, the fields that hold messages and those that go:
// producers, doc strings, metadata, training data and inferred shapes.
var schema = map[kind]struct {
	nested  map[protowire.Number]kind
	dropped []protowire.Number
}{
	model:        {map[protowire.Number]kind{7: graph, 25: function}, []protowire.Number{2, 3, 4, 5, 6, 14, 20, 26}},
	graph:        {map[protowire.Number]kind{1: node, 5: tensor, 11: valueInfo, 12: valueInfo, 15: sparseTensor}, []protowire.Number{10, 13, 14, 16}},
	node:         {map[protowire.Number]kind{5: attribute}, []protowire.Number{6, 9, 10}},
	attribute:    {map[protowire.Number]kind{5: tensor, 6: graph, 10: tensor, 11: graph, 22: sparseTensor}, []protowire.Number{13}},
	tensor:       {nil, []protowire.Number{12, 16}},
	sparseTensor: {map[protowire.Number]kind{1: tensor, 2: tensor}, nil},
	valueInfo:    {nil, []protowire.Number{3, 4}},
	function:     {map[protowire.Number]kind{7: node, 11: attribute}, []protowire.Number{8, 12, 14}},
}

const maxDepth = 32

var errMalformed = errors.New("the file is not ONNX, or is cut short")

// Rewrite returns the new file. Given that, it changes nothing more.
func Rewrite(file []byte, options Options) ([]byte, error) {
	r := &rewriter{Options: options}
	top, err := r.clean(file, model, 0)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(top, func(f field) bool { return f.is(modelGraph) })
	if at < 0 {
		return nil, errMalformed
	}
	// What clean wrote parses, so the steps below need not check.
	main := parsed(top[at].bytes)
	if options.Output != "" {
		renameOutput(main, options.Output)
	}
	if options.Half {
		if main, err = halve(main); err != nil {
			return nil, err
		}
	}
	top[at].bytes = main.encode()
	return top.encode(), nil
}

type rewriter struct {
	Options
	inlined int64
}

func (r *rewriter) clean(data []byte, k kind, depth int) (message, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("the file nests more than %d deep", maxDepth)
	}
	m, err := parse(data)
	if err != nil {
		return nil, err
	}
	m = m.without(schema[k].dropped...)
	for i, f := range m {
		if inner := schema[k].nested[f.number]; inner != 0 && f.is(f.number) {
			cleaned, err := r.clean(f.bytes, inner, depth+1)
			if err != nil {
				return nil, err
			}
			m[i].bytes = cleaned.encode()
		}
	}
	if k == tensor && m.integer(tensorLocation) == 1 {
		return r.inline(m)
	}
	return m, nil
}

// names returns every name of a value in a graph.
func names(g message) map[string]bool {
	used := map[string]bool{}
	for _, f := range g {
		switch {
		case f.is(graphInput):
			used[parsed(f.bytes).text(infoName)] = true
		case f.is(graphInitializer):
			used[parsed(f.bytes).text(tensorName)] = true
		case f.is(graphNode):
			for _, output := range parsed(f.bytes).all(nodeOutput) {
				used[string(output)] = true
			}
		}
	}
	return used
}

func renameOutput(g message, name string) {
	outputs := g.all(graphOutput)
	if len(outputs) != 1 || names(g)[name] {
		return
	}
	old := parsed(outputs[0]).text(infoName)
	makes := func(n []byte) bool {
		return slices.ContainsFunc(parsed(n).all(nodeOutput), func(output []byte) bool { return string(output) == old })
	}
	if !slices.ContainsFunc(g.all(graphNode), makes) {
		return
	}
	for i, f := range g {
		if !f.is(graphNode) && !f.is(graphOutput) {
			continue
		}
		m := parsed(f.bytes)
		for j, part := range m {
			if (part.is(infoName) || f.is(graphNode) && part.is(nodeOutput)) && string(part.bytes) == old { // infoName is nodeInput too
				m[j].bytes = []byte(name)
			}
		}
		g[i].bytes = m.encode()
	}
}
