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
	nodeDomain                              = 7
	attrGraph                               = 6
	attrName, attrInt, attrType             = 1, 3, 20
	infoName, infoType                      = 1, 2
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
	unzip(main)
	if options.Half {
		if main, err = halve(main, &namer{used: names(main)}); err != nil {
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
