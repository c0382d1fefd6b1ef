package graph

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// message is a protobuf message being written.
type message []byte

func (m message) int(field protowire.Number, v int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) bytes(field protowire.Number, b []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), b)
}

func (m message) text(field protowire.Number, s string) message { return m.bytes(field, []byte(s)) }

func typeNumber(dtype tensor.DType) int {
	for number := 1; ; number++ {
		if d, _ := onnx.DType(int64(number)); d == dtype {
			return number
		}
	}
}

func encodeTensor(name string, t *tensor.Tensor) message {
	m := message{}.text(8, name).int(2, typeNumber(t.DType)).bytes(9, t.Data)
	for _, size := range t.Shape {
		m = m.int(1, size)
	}
	return m
}

type attrs map[string]any

func encodeAttribute(name string, value any) message {
	m := message{}.text(1, name)
	switch v := value.(type) {
	case float64:
		return message(protowire.AppendFixed32(protowire.AppendTag(m, 2, protowire.Fixed32Type), math.Float32bits(float32(v)))).int(20, 1)
	case int:
		return m.int(3, v).int(20, 2)
	case string:
		return m.text(4, v).int(20, 3)
	case *tensor.Tensor:
		return m.bytes(5, encodeTensor("", v)).int(20, 4)
	case reference:
		return m.text(21, string(v)).int(20, 1)
	case message:
		return m.bytes(6, v).int(20, 5)
	case []float32:
		return m.bytes(7, tensor.Bytes(v)).int(20, 6)
	case []string:
		for _, text := range v {
			m = m.text(9, text)
		}
		return m.int(20, 8)
	}
	for _, v := range value.([]int) {
		m = m.int(8, v)
	}
	return m.int(20, 7)
}

// builder writes an ONNX file. Tensors are named t0, t1 and so on.
type builder struct {
	graph  message
	names  int
	inputs []*tensor.Tensor
	// trailer is for the model's fields that follow its graph, and inFunction
	// says that nodes are those of a function.
	trailer    message
	inFunction bool
	// spoil, if set, may replace each integer of an attribute or a list.
	spoil func(int) int
}

func (b *builder) spoiled(values []int) []int {
	values = slices.Clone(values)
	for i := 0; b.spoil != nil && i < len(values); i++ {
		values[i] = b.spoil(values[i])
	}
	return values
}

func (b *builder) name() string {
	b.names++
	return fmt.Sprint("t", b.names-1)
}

func (b *builder) input(t *tensor.Tensor) string {
	name := b.name()
	b.graph = b.graph.bytes(11, message{}.text(1, name).bytes(2, message{}.bytes(1, message{}.int(1, typeNumber(t.DType)))))
	b.inputs = append(b.inputs, t)
	return name
}

func (b *builder) constant(t *tensor.Tensor) string {
	name := b.name()
	b.graph = b.graph.bytes(5, encodeTensor(name, t))
	return name
}

func list[T tensor.Element](dtype tensor.DType, values ...T) *tensor.Tensor {
	return tensor.Of(dtype, values, len(values))
}

func (b *builder) ints(values ...int) string {
	t := tensor.New(tensor.I64, len(values))
	for i, v := range b.spoiled(values) {
		tensor.View[int64](t)[i] = int64(v)
	}
	return b.constant(t)
}

func (b *builder) node(op string, a attrs, in ...string) string {
	return b.multiple(1, op, a, in...)[0]
}

func (b *builder) multiple(outputs int, op string, a attrs, in ...string) (out []string) {
	dot := strings.LastIndex(op, ".")
	m := message{}.text(4, op[dot+1:])
	if dot > 0 {
		m = m.text(7, op[:dot])
	}
	for _, name := range in {
		m = m.text(1, name)
	}
	for range outputs {
		out = append(out, b.name())
		m = m.text(2, out[len(out)-1])
	}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		value := a[name]
		if ints, ok := value.([]int); ok {
			value = b.spoiled(ints)
		}
		m = m.bytes(5, encodeAttribute(name, value))
	}
	b.graph = b.graph.bytes(lo.Ternary[protowire.Number](b.inFunction, 7, 1), m)
	return out
}

func (b *builder) file(outputs ...string) []byte { return b.fileAt(21, outputs...) }

func (b *builder) fileAt(opset int, outputs ...string) []byte {
	graph := slices.Clone(b.graph).text(2, "test")
	for _, name := range outputs {
		graph = graph.bytes(12, message{}.text(1, name))
	}
	return message{}.int(1, 10).bytes(7, graph).bytes(8, message{}.int(2, opset))
}
