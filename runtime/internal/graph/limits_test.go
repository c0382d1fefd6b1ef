package graph

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// graphOf builds a file from the node that build returns, over one f32[1,2,4,4] input.
func graphOf(build func(b *builder, x string) string) ([]byte, []*tensor.Tensor) {
	b := new(builder)
	out := build(b, b.input(tensor.New(tensor.F32, 1, 2, 4, 4)))
	return b.file(out), b.inputs
}

func fileOf(build func(b *builder, x string) string) []byte {
	file, _ := graphOf(build)
	return file
}

func withField(field protowire.Number, m message) []byte {
	return fileOf(func(b *builder, x string) string {
		b.graph = b.graph.bytes(field, m)
		return x
	})
}

// allocated returns the bytes that job allocates.
func allocated(job func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	job()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLoadRefuses(t *testing.T) {
	relu := func(b *builder, x string) string { return b.node("Relu", nil, x) }
	good, old := fileOf(relu), new(builder)
	nested := message{}
	for range onnx.MaxNesting {
		nested = message{}.bytes(1, message{}.bytes(5, encodeAttribute("g", nested)))
	}
	f32 := message{}.text(8, "w").int(2, 1)
	sparse := message{}.bytes(1, encodeTensor("w", list[float32](tensor.F32, 1))).bytes(2, encodeTensor("", list[int64](tensor.I64, 5)))
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "PARSE_FAILED: not an ONNX model: it holds no graph"},
		{good[:len(good)/2], "cut short"},
		{make([]byte, onnx.MaxFileBytes+1), "the limit is 67108864"},
		{old.fileAt(10, old.input(tensor.New(tensor.F32))), "OPSET_UNSUPPORTED: the model is opset 10"},
		{old.file(), "no outputs"},
		{old.file("t0", "t0"), "listed twice"},
		{old.file("policy"), `nothing gives the output "policy"`},
		{fileOf(func(b *builder, x string) string { return b.node("STFT", nil, x) }), `OP_NOT_ALLOWED: node "t1" uses STFT`},
		{withField(1, message{}.text(4, "Relu").text(7, "com.example")), "uses com.example.Relu"},
		{message(good).bytes(25, message{}.bytes(7, message{}.text(4, "DFT"))), "uses DFT"},
		{fileOf(func(b *builder, x string) string { return b.node("Relu", attrs{"alpha": 1.0}, x) }), `attribute "alpha" is unknown`},
		{fileOf(func(b *builder, x string) string { return b.node("Add", nil, x) }), "cannot take 1 inputs"},
		{fileOf(func(b *builder, x string) string { return b.node("Add", nil, x, "") }), "input 1 is required"},
		{fileOf(func(b *builder, x string) string { return b.node("Add", nil, x, "t1") }), `nothing before it gives its input "t1"`},
		{withField(5, encodeTensor("w", tensor.New(tensor.F32)).int(14, 1)), "rung pack"},
		{withField(5, message{}.text(8, "w").int(2, 8)), "element type 8 is not supported"},
		{withField(5, slices.Clone(f32).int(1, 1<<35)), "its data has another size"},
		{withField(5, slices.Clone(f32).int(1, 2)), "lists 0 elements"},
		{withField(5, slices.Clone(f32).int(1, -2)), "impossible shape"},
		{withField(5, slices.Clone(f32).bytes(1, bytes.Repeat([]byte{1}, 9))), "more than 8 axes"},
		{withField(15, slices.Clone(sparse).int(3, 1<<35)), "more than 128 MiB"},
		{withField(15, slices.Clone(sparse).int(3, 5)), "do not fit"},
		{withField(1, message{}.text(3, strings.Repeat("n", 5000))), "more than 4096 bytes"},
		{withField(1, bytes.Repeat(message{}.text(1, ""), onnx.MaxEntries)), "more than 262144 names"},
		{message{}.bytes(7, bytes.Repeat(message{}.bytes(1, nil), onnx.MaxNodes+1)), "more than 16384 nodes"},
		{message{}.bytes(7, nested), "nested more than 8 deep"},
	} {
		var err error
		spent := allocated(func() { _, err = Load(c.file, "") })
		if _, ok := refusal.As(err); !ok || !strings.Contains(err.Error(), c.want) || spent > 40<<20 {
			t.Errorf("got %v after allocating %d bytes, want %q", err, spent, c.want)
		}
	}
}

func TestRunRefusesBeforeSpending(t *testing.T) {
	huge := func(b *builder, shape ...int) string { return b.node("ConstantOfShape", nil, b.ints(shape...)) }
	for name, c := range map[string]struct {
		want  error
		build func(b *builder, x string) string
	}{
		"constant": {ErrOverMemory, func(b *builder, _ string) string { return huge(b, 1<<20, 1<<15) }},
		"overflow": {ErrOverMemory, func(b *builder, _ string) string { return huge(b, 1<<62, 1<<62, 4) }},
		"empty":    {ErrOverMemory, func(b *builder, _ string) string { return huge(b, 0, 1<<30, 1<<30) }},
		"tile":     {ErrOverMemory, func(b *builder, x string) string { return b.node("Tile", nil, x, b.ints(1, 1, 1<<62, 1<<20)) }},
		"pad": {ErrOverMemory, func(b *builder, x string) string {
			return b.node("Pad", nil, x, b.ints(0, 0, 0, 0, 0, 0, 1<<14, 1<<14))
		}},
		"range": {ErrOverMemory, func(b *builder, _ string) string { return b.node("Range", nil, b.ints(0), b.ints(1<<62), b.ints(1)) }},
		"product": {ErrOverWork, func(b *builder, x string) string {
			square := b.node("Expand", nil, b.node("ReduceSum", nil, x), b.ints(3000, 3000))
			return b.node("MatMul", nil, square, square)
		}},
		"pool": {ErrOverWork, func(b *builder, x string) string {
			return b.node("MaxPool", attrs{"kernel_shape": []int{256, 256}, "pads": []int{900, 900, 900, 900}}, x)
		}},
	} {
		file, inputs := graphOf(c.build)
		var err error
		spent := allocated(func() {
			_, _, err = mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{Work: 1e10, MemoryBytes: 256 << 20}, Need{})
		})
		if !errors.Is(err, c.want) || spent > 1<<20 {
			t.Errorf("%s: got %v after allocating %d bytes, want %v", name, err, spent, c.want)
		}
	}
}

func TestChargesFollowThePublishedPrices(t *testing.T) {
	file, inputs := graphOf(func(b *builder, x string) string {
		weights := b.node("Cast", attrs{"to": 1}, b.constant(tensor.New(tensor.F16, 3, 2, 3, 3)))
		return b.node("Tanh", nil, b.node("Conv", nil, x, weights))
	})
	const cast, conv, tanh = 1000 + 8*54, 1000 + 256 + 8*(12+32+54) + 12*18, 1000 + (8+32)*12
	s := mustLoad(t, file, fastest()).NewSession()
	_, usage, err := s.Run(inputs, Limits{}, Need{})
	if err != nil || usage.Work != cast+conv+tanh {
		t.Fatalf("got %+v, %v; want work of %d", usage, err, cast+conv+tanh)
	}
	// A plan that is already made, or an output that is not needed, changes nothing.
	for _, need := range []Need{{}, {Outputs: []bool{false}}} {
		if _, again, err := s.Run(inputs, Limits{Work: usage.Work, MemoryBytes: usage.MemoryBytes}, need); err != nil || again != usage {
			t.Errorf("with just enough: got %+v, %v", again, err)
		}
		_, short, err := s.Run(inputs, Limits{Work: cast + conv - 1}, need)
		if !errors.Is(err, ErrOverWork) || short.Work != cast+conv || !strings.Contains(err.Error(), `node "t3" (Conv)`) {
			t.Errorf("short of work: got %+v, %v", short, err)
		}
		if _, _, err := s.Run(inputs, Limits{MemoryBytes: usage.MemoryBytes - 1}, need); !errors.Is(err, ErrOverMemory) {
			t.Errorf("short of memory: got %v", err)
		}
	}
}

func TestMemoryIsChargedOnlyWhileATensorIsInUse(t *testing.T) {
	file, inputs := graphOf(func(b *builder, x string) string {
		for range 3000 {
			x = b.node("Neg", nil, x)
		}
		return x
	})
	if _, usage, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{}, Need{}); err != nil || usage.MemoryBytes != 2*32*4 {
		t.Errorf("got %+v, %v", usage, err)
	}
}

func TestABadIndexFailsEvenIfItsResultIsNotNeeded(t *testing.T) {
	b := new(builder)
	x, index := b.input(tensor.New(tensor.F32, 3)), b.input(list[int64](tensor.I64, 3))
	b.node("Gather", nil, x, index)
	_, _, err := mustLoad(t, b.file(x), fastest()).NewSession().Run(b.inputs, Limits{}, Need{})
	if want := `node "t2" (Gather): index 3 is outside an axis of 3`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestShapesMayDependOnValues(t *testing.T) {
	b := new(builder)
	file := b.file(b.node("Range", nil, b.ints(0), b.input(list[int64](tensor.I64, 0)), b.ints(1)))
	s := mustLoad(t, file, fastest()).NewSession()
	for _, n := range []int64{3, 0, 5} {
		out, _, err := s.Run([]*tensor.Tensor{list(tensor.I64, n)}, Limits{}, Need{})
		if err != nil || !slices.Equal(tensor.View[int64](out[0]), []int64{0, 1, 2, 3, 4}[:n]) {
			t.Errorf("%d: got %v, %v", n, out, err)
		}
	}
}

func TestASessionKeepsFewPlans(t *testing.T) {
	b := new(builder)
	x := b.input(tensor.New(tensor.F32))
	for range 500 {
		x = b.node("Neg", nil, x)
	}
	s := mustLoad(t, b.file(x), fastest()).NewSession()
	for n := 100; n > 0; n-- {
		if _, _, err := s.Run([]*tensor.Tensor{tensor.New(tensor.F32, n)}, Limits{}, Need{}); err != nil || len(s.plans) > 40 {
			t.Fatalf("%d plans, %v", len(s.plans), err)
		}
	}
}

// ONNX leaves these open, and processors differ on them.
func TestEdgeCasesHaveOneAnswer(t *testing.T) {
	nan, inf := math.Float32frombits(0x7fc00000), float32(math.Inf(1))
	f32 := func(values ...float32) *tensor.Tensor { return list(tensor.F32, values...) }
	i32 := func(values ...int32) *tensor.Tensor { return list(tensor.I32, values...) }
	type in = []*tensor.Tensor
	for _, c := range []struct {
		op   string
		a    attrs
		in   in
		want *tensor.Tensor
	}{
		{"Cast", attrs{"to": 6}, in{f32(nan, inf, -inf, 3e9, -1.9)}, i32(0, math.MaxInt32, math.MinInt32, math.MaxInt32, -1)},
		{"Cast", attrs{"to": 13}, in{f32(-1, 1e30, 0x1p63)}, list[uint64](tensor.U64, 0, math.MaxUint64, 1<<63)},
		{"Cast", attrs{"to": 3}, in{i32(200, -129)}, list[int8](tensor.I8, -56, 127)},
		{"Div", nil, in{i32(7, math.MinInt32, -7), i32(0, -1, 2)}, i32(0, math.MinInt32, -3)},
		{"Mod", nil, in{i32(7, math.MinInt32, -7), i32(0, -1, 2)}, i32(0, 0, 1)},
		{"Mod", attrs{"fmod": 1}, in{f32(0x1p127, -5.5), f32(7, 2)}, f32(2, -1.5)},
		{"Pow", nil, in{i32(2, -1, 0, 3), i32(-1, -3, -1, 4)}, i32(0, -1, 0, 81)},
		{"Sub", nil, in{f32(inf, math.Float32frombits(0xffc00001)), f32(inf, 1)}, f32(nan, nan)},
		{"Max", nil, in{f32(nan, 1), f32(1, nan)}, f32(nan, nan)},
		{"Relu", nil, in{f32(nan, -inf)}, f32(nan, 0)},
		{"ArgMax", nil, in{f32(1, nan, 2, 2)}, list[int64](tensor.I64, 2)},
	} {
		b := new(builder)
		var names []string
		for _, input := range c.in {
			names = append(names, b.input(input))
		}
		got, _, err := mustLoad(t, b.file(b.node(c.op, c.a, names...)), fastest()).NewSession().Run(c.in, Limits{}, Need{})
		if err != nil || difference(got, in{c.want}, Need{}) != nil {
			t.Errorf("%s %v: got %#v, %v; want %x", c.op, c.a, got, err, c.want.Data)
		}
	}
}

func TestStats(t *testing.T) {
	stats, err := Inspect(readModel(t, "nano"))
	if err != nil || stats.Opset != 17 || stats.Params != 2930+6*10+12 || len(stats.Operators) != 6 {
		t.Errorf("got %+v, %v", stats, err)
	}
	digest := func(tensors ...message) string {
		var graph message
		for _, m := range tensors {
			graph = graph.bytes(5, m)
		}
		stats, err := Inspect(message{}.bytes(7, graph))
		if err != nil {
			t.Fatal(err)
		}
		return stats.TensorsDigest
	}
	one, two := encodeTensor("a", list[int8](tensor.I8, -1)), encodeTensor("b", list[int8](tensor.I8, 2))
	listed := message{}.text(8, "c").int(1, 1).int(2, 3).int(5, -1)
	if digest(one, two) != digest(two, listed) || digest(one, two) == digest(two, two) {
		t.Error("the digest must follow the values alone")
	}
}

func TestAnUnknownKernelIsNotTheFilesFault(t *testing.T) {
	_, err := Load(fileOf(func(_ *builder, x string) string { return x }), "abacus")
	if _, blamed := refusal.As(err); err == nil || blamed {
		t.Errorf("got %v", err)
	}
}
