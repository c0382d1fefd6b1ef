package kalam

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// antsHog returns a legal Ants model of a few hundred bytes that fills a tensor
// of so many MiB: on every turn or, if constant is set, once when it is loaded.
func antsHog(mib int64, constant bool) (onnx, manifest []byte) {
	// The numbers are those of onnx.proto.
	const f32, i64 = 1, 7
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
	}
	integer := func(number protowire.Number, n uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), n)
	}
	node := func(operator, output string, inputs ...string) (parts []byte) {
		for _, input := range inputs {
			parts = append(parts, field(1, []byte(input))...)
		}
		return field(1, parts, field(2, []byte(output)), field(4, []byte(operator)))
	}
	port := func(number protowire.Number, name string) []byte {
		return field(number, field(1, []byte(name)), field(2, field(1, integer(1, f32))))
	}
	weights := func(name string, dtype, count uint64, values any) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		return field(5, integer(1, count), integer(2, dtype), field(8, []byte(name)), field(9, data))
	}
	filler := "most"
	if constant {
		filler = "one"
	}
	graph := field(7,
		node("ReduceMax", "most", "board"), node("Expand", "large", filler, "shape"),
		node("ReduceMax", "small", "large"), node("Add", "policy", "board", "small"),
		weights("shape", i64, 2, []int64{mib << 8, 1 << 10}), weights("one", f32, 1, float32(1)),
		port(11, "board"), port(12, "policy"))
	return slices.Concat(integer(1, 9), graph, field(8, integer(2, 19))), []byte(`{"abi":"orion:model@1.0.0",
"inputs":[{"name":"board","dtype":"f32","shape":[1,5,"H","W"],"adapter":{"zeros":[{"merge":[[1,5],{"var":"size"}]},"f32"]}}],
"outputs":[{"name":"policy","dtype":"f32","shape":[1,5,"H","W"]}],"probe_dims":{"H":8,"W":8}}`)
}
