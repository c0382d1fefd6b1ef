package model_test

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// These helpers write small ONNX files. The numbers are those of onnx.proto.

const f32, i8 = 1, 3

func message(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func text(number protowire.Number, s string) []byte { return message(number, []byte(s)) }

func integer(number protowire.Number, n int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(n))
}

func onnx(graph ...[]byte) []byte {
	return slices.Concat(integer(1, 9), message(7, graph...), message(8, integer(2, 19)))
}

func node(operator, output string, inputs ...string) []byte {
	var parts [][]byte
	for _, input := range inputs {
		parts = append(parts, text(1, input))
	}
	return message(1, append(parts, text(2, output), text(3, "/"+output), text(4, operator))...)
}

func valueInfo(number protowire.Number, name string, dtype int, shape []any) []byte {
	var dims [][]byte
	for _, dim := range shape {
		if size, ok := dim.(int); ok {
			dims = append(dims, message(1, integer(1, size)))
		} else {
			dims = append(dims, message(1, text(2, dim.(string))))
		}
	}
	return message(number, text(1, name), message(2, message(1, integer(1, dtype), message(2, dims...))))
}

func input(name string, dtype int, shape ...any) []byte { return valueInfo(11, name, dtype, shape) }

func output(name string, dtype int, shape ...any) []byte { return valueInfo(12, name, dtype, shape) }

func floats(values ...float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// weights is a float32 initializer of one axis, whose data is in the other fields.
func weights(name string, n int, fields ...[]byte) []byte {
	return message(5, integer(1, n), integer(2, f32), text(8, name), slices.Concat(fields...))
}

// passThrough gives its input x as the output policy.
func passThrough(shape ...any) []byte {
	return onnx(node("Identity", "policy", "x"), input("x", f32, shape...), output("policy", f32, shape...))
}
