package graph

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// plainGraph is one of the operators that randomGraph leaves out, on an f32 tensor
// of four axes. With wide, that is f64, for which onnxruntime lacks most of them.
func plainGraph(seed uint64, wide bool) ([]byte, []*tensor.Tensor) {
	s := plainSketch{newSketch(nil, seed), tensor.F32}
	if wide {
		s.dtype = tensor.F64
	}
	layers := []func(string, []int) []string{
		s.function, s.function, s.function, s.reduction, s.ranking, s.scatter, s.pattern, s.filter, s.bits,
		s.einsum, s.einsum, s.attention, s.rotary, s.grid, s.grid,
	}
	shape := append(s.draw(3, 1, 4), oneOf(s.sketch, 1, 2, 6, 20))
	return s.fileAt(24, layers[seed%uint64(len(layers))](s.values(shape...), shape)...), s.inputs
}

type plainSketch struct {
	*sketch
	dtype tensor.DType
}

func (s plainSketch) as(dtype tensor.DType, x string) string {
	return s.node("Cast", attrs{"to": typeNumber(dtype)}, x)
}

func (s plainSketch) values(shape ...int) string { return s.as(s.dtype, s.varying(shape...)) }

func (s plainSketch) with(op, x string, v float32) string {
	return s.node(op, nil, x, s.node("CastLike", nil, s.scalar(v), x))
}

func (s plainSketch) indices(low, high int, shape ...int) string {
	t := tensor.New(tensor.I64, shape...)
	for i := range t.Len() {
		tensor.View[int64](t)[i] = int64(s.between(low, high))
	}
	return s.input(t)
}

func (s plainSketch) flags(shape ...int) string { return s.as(tensor.Bool, s.indices(0, 2, shape...)) }

func (s plainSketch) one(op string, a attrs, in ...string) []string {
	return s.multiple(1, op, a, in...)
}

func (s plainSketch) function(x string, _ []int) []string {
	op := oneOf(s.sketch, "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh",
		"Round", "Softsign", "Celu", "Swish", "ThresholdedRelu", "Shrink", "Dropout", "IsNaN", "IsInf")
	var a attrs
	switch op {
	case "Tan", "Asin", "Acos", "Atanh":
		x = s.with("Mul", x, 0.99)
	case "Acosh":
		x = s.with("Add", x, 2.01)
	case "Celu", "Swish", "ThresholdedRelu":
		a = attrs{"alpha": 0.3137}
	case "Shrink":
		a = attrs{"bias": 0.1, "lambd": 0.3137}
	case "IsNaN", "IsInf":
		x = s.node("Log", nil, s.node("Round", nil, x))
	default:
		x = s.with("Mul", x, oneOf[float32](s.sketch, 1, 5, 50))
	}
	return s.one(op, a, x)
}

func (s plainSketch) reduction(x string, shape []int) []string {
	axis := s.between(-4, 3)
	switch op := oneOf(s.sketch, "L1", "LogSum", "LogSumExp", "Prod", "SumSquare", "RMS", "Lp"); op {
	case "RMS":
		return s.one("RMSNormalization", attrs{"axis": axis, "epsilon": 0.1}, x, s.values(shape[(axis+4)%4:]...))
	case "Lp":
		return s.one("LpNormalization", attrs{"axis": axis, "p": s.between(1, 2)}, x)
	default:
		axes := s.ints(oneOf(s.sketch, []int{axis}, []int{0, 2}, []int{-1, 1})...)
		return s.one("Reduce"+op, attrs{"keepdims": s.IntN(2)}, s.with("Add", s.with("Mul", x, 0.9), 1), axes)
	}
}

// ranking has many equal values.
func (s plainSketch) ranking(_ string, shape []int) []string {
	x, axis := s.as(s.dtype, s.indices(-4, 4, shape...)), oneOf(s.sketch, 3, s.IntN(4))
	if s.IntN(4) == 0 {
		return s.one("Hardmax", attrs{"axis": axis}, x)
	}
	x = s.as(oneOf(s.sketch, s.dtype, tensor.I32), x)
	return s.multiple(2, "TopK", attrs{"axis": axis, "largest": s.IntN(2)}, x, s.ints(s.between(1, shape[axis])))
}

func (s plainSketch) scatter(x string, shape []int) []string {
	a := attrs{"reduction": oneOf(s.sketch, "none", "add", "mul", "max", "min")}
	if depth := s.between(-3, 4); depth > 0 {
		n := slices.Min(shape[:depth])
		return s.one("ScatterND", a, x, s.indices(-n, n-1, 3, depth), s.values(append([]int{3}, shape[depth:]...)...))
	}
	axis, part := s.IntN(4), slices.Clone(shape)
	a["axis"], part[3] = axis, s.between(1, shape[3])
	return s.one("ScatterElements", a, x, s.indices(-shape[axis], shape[axis]-1, part...), s.values(part...))
}

func (s plainSketch) pattern(x string, shape []int) []string {
	side := s.between(1, 3)
	switch s.IntN(6) {
	case 0:
		return s.one("Trilu", attrs{"upper": s.IntN(2)}, x, s.indices(-5, 5))
	case 1:
		return s.one("EyeLike", attrs{"k": s.between(-3, 3)}, s.values(shape[2:]...))
	case 2:
		return s.one("OneHot", attrs{"axis": s.between(-3, 2)}, s.indices(-6, 6, shape[2:]...), s.ints(4), s.values(2))
	case 3:
		a := attrs{"blocksize": side, "mode": oneOf(s.sketch, "DCR", "CRD")}
		return s.one("DepthToSpace", a, s.values(shape[0], shape[1]*side*side, shape[2], shape[3]))
	case 4:
		return s.one("SpaceToDepth", attrs{"blocksize": side}, s.values(shape[0], shape[1], shape[2]*side, shape[3]*side))
	}
	time := s.IntN(2)
	return s.one("ReverseSequence", attrs{"time_axis": time, "batch_axis": 1 - time}, x, s.indices(1, shape[time], shape[1-time]))
}

func (s plainSketch) filter(x string, shape []int) []string {
	axis := s.IntN(4)
	if s.IntN(2) == 0 {
		return s.one("NonZero", nil, s.node("Relu", nil, x))
	}
	return s.one("Compress", oneOf(s.sketch, nil, attrs{"axis": axis}), x, s.flags(s.between(1, shape[axis])))
}

func (s plainSketch) bits(_ string, shape []int) []string {
	dtype := oneOf(s.sketch, tensor.U8, tensor.U32, tensor.U64)
	a, b := s.as(dtype, s.indices(0, 255, shape...)), s.as(dtype, s.indices(0, 7, shape[3]))
	return []string{
		s.node(oneOf(s.sketch, "BitwiseAnd", "BitwiseOr", "BitwiseXor"), nil, s.node("BitwiseNot", nil, a), b),
		s.node("BitShift", attrs{"direction": oneOf(s.sketch, "LEFT", "RIGHT")}, a, b),
		s.node("Xor", nil, s.flags(shape...), s.flags(shape[2], 1)),
	}
}

func (s plainSketch) einsum(_ string, shape []int) []string {
	sizes, dots := append(s.draw(4, 1, 4), shape[3]), oneOf(s.sketch, "", "", "...")
	var terms, in []string
	for range s.between(1, 3) {
		term, axes := dots, slices.Clone(shape[:len(dots)/3])
		for _, l := range s.draw(s.between(1, 3), 0, 4) {
			term, axes = term+"abcde"[l:l+1], append(axes, sizes[l])
		}
		terms, in = append(terms, term), append(in, s.values(axes...))
	}
	left, right := strings.Join(terms, ","), "->"+dots
	for _, l := range s.Perm(5)[:s.IntN(6)] {
		if strings.Contains(left, "abcde"[l:l+1]) {
			right += "abcde"[l : l+1]
		}
	}
	return s.one("Einsum", attrs{"equation": left + oneOf(s.sketch, "", right, right)}, in...)
}

func (s plainSketch) attention(_ string, shape []int) []string {
	batch, groups, queries, size := shape[0], shape[1], shape[2], shape[3]
	heads, keys, past, flat := groups*s.between(1, 2), s.between(1, 5), s.IntN(3), s.IntN(2) == 0
	// With one query, onnxruntime does not hide the later keys as ONNX says to.
	a := attrs{"softcap": oneOf(s.sketch, 0, 0.8), "is_causal": s.IntN(min(2, queries))}
	headed := func(heads, length, size int) string {
		if flat {
			return s.values(batch, length, heads*size)
		}
		return s.values(batch, heads, length, size)
	}
	if flat {
		a["q_num_heads"], a["kv_num_heads"] = heads, groups
	}
	mask := s.values(oneOf(s.sketch, []int{queries, past + keys}, []int{batch, 1, queries, past + keys})...)
	mask = oneOf(s.sketch, "", mask, s.with("Greater", mask, -0.6))
	in := []string{headed(heads, queries, size), headed(groups, keys, size), headed(groups, keys, 3), mask}
	if past == 0 {
		return s.one("Attention", a, in...)
	}
	return s.multiple(3, "Attention", a, append(in, s.values(batch, groups, past, size), s.values(batch, groups, past, 3))...)
}

func (s plainSketch) rotary(_ string, shape []int) []string {
	batch, heads, length, pairs := shape[0], shape[1], shape[2], shape[3]
	size := 2 * (pairs + s.IntN(2))
	a := attrs{"interleaved": s.IntN(2), "num_heads": heads, "rotary_embedding_dim": 2 * pairs}
	x := oneOf(s.sketch, s.values(batch, heads, length, size), s.values(batch, length, heads*size))
	if s.IntN(2) == 0 {
		return s.one("RotaryEmbedding", a, x, s.values(batch, length, pairs), s.values(batch, length, pairs))
	}
	return s.one("RotaryEmbedding", a, x, s.values(7, pairs), s.values(7, pairs), s.indices(0, 6, batch, length))
}

func (s plainSketch) grid(x string, shape []int) []string {
	a := attrs{"align_corners": s.IntN(2)}
	if s.IntN(4) == 0 {
		axes := s.between(2, 3)
		return s.one("AffineGrid", a, s.values(shape[0], axes, axes+1), s.ints(append(shape[:2:2], s.draw(axes, 2, 5)...)...))
	}
	a["mode"], a["padding_mode"] = oneOf(s.sketch, "linear", "nearest", "cubic"), oneOf(s.sketch, "zeros", "border", "reflection")
	if min(shape[2], shape[3]) == 1 {
		x = s.values(shape[0], shape[1], 3, 5)
	}
	return s.one("GridSample", a, x, s.with("Mul", s.values(shape[0], 3, 4, 2), 2.137))
}

func TestPlainResultsAreThoseOfEveryMachine(t *testing.T) {
	checkDigest(t, "eab76ab0b6fd1125903cb9a95875e4dda8056965770b71c8d8edd9d898cffe8b", 900, func(seed uint64) ([]byte, []*tensor.Tensor) {
		return plainGraph(seed, seed%2 == 0)
	})
}

// Inputs of other shapes and values make nearly right nodes, which oddNode seldom does for these operators.
func TestPlainNodesOnOddInputsRunOrFailCleanly(t *testing.T) {
	for seed := range uint64(long(4000, 100_000)) {
		file, inputs := plainGraph(seed, seed%2 == 0)
		s, other := newSketch(t, seed), oneOf(newSketch(t, ^seed), 0, 0, 1, 2, 5)
		size := s.between(1, 4)
		for i, in := range inputs {
			shape := slices.Clone(in.Shape)
			for axis := range shape {
				if shape[axis] == size && s.IntN(10) > 0 {
					shape[axis] = other
				}
			}
			inputs[i] = oneOf(s, tensor.New(in.DType, shape...), s.oddTensor(in.DType, shape...))
		}
		checkFile(t, file, func(*Graph) []*tensor.Tensor { return inputs })
	}
}

// oneNode runs an operator on inputs, and gives its last output.
func oneNode(t *testing.T, op string, a attrs, in []*tensor.Tensor) (*tensor.Tensor, error) {
	var b builder
	var names []string
	for _, value := range in {
		names = append(names, b.input(value))
	}
	out := b.multiple(1+strings.Count(op, "TopK"), op, a, names...)
	got, err := runOnce(t, b.file(out[len(out)-1]), in)
	if err != nil {
		return nil, err
	}
	return got[0], nil
}

func TestPlainEdgeCasesHaveOneAnswer(t *testing.T) {
	nan, inf, minusZero := math.Float32frombits(0x7fc00000), float32(math.Inf(1)), math.Float32frombits(1<<31)
	f32 := func(values ...float32) *tensor.Tensor { return list(tensor.F32, values...) }
	i64 := func(values ...int64) *tensor.Tensor { return list(tensor.I64, values...) }
	cell := tensor.Of(tensor.F32, []float32{3}, 1, 1, 1, 1)
	type in = []*tensor.Tensor
	for _, c := range []struct {
		op   string
		a    attrs
		in   in
		want *tensor.Tensor
	}{
		{"ScatterElements", nil, in{f32(0, 0), i64(1, -1, 1), f32(5, 6, 7)}, f32(0, 7)},
		{"ScatterND", attrs{"reduction": "add"}, in{f32(1), tensor.New(tensor.I64, 3, 1), f32(1e30, -1e30, 2)}, f32(2)},
		{"TopK", nil, in{f32(minusZero, inf, 0, nan, -inf), i64(5)}, i64(3, 1, 0, 2, 4)},
		{"TopK", attrs{"largest": 0}, in{f32(nan, 1, nan, 1), i64(3)}, i64(1, 3, 0)},
		{"TopK", nil, in{i64(math.MinInt64, math.MaxInt64, -1), i64(3)}, i64(1, 2, 0)},
		{"ReduceLogSumExp", nil, in{f32(-inf, -inf)}, f32(-inf)},
		{"ReduceLogSumExp", nil, in{f32(inf, 1)}, f32(inf)},
		{"ReduceLogSumExp", nil, in{f32(1e30, -inf)}, f32(1e30)},
		{"CumProd", attrs{"exclusive": 1, "reverse": 1}, in{i64(2, 3, 4), i64(0)}, i64(12, 4, 1)},
		{"LpNormalization", nil, in{f32(0, 0)}, f32(0, 0)},
		{"Round", nil, in{f32(0.5, 1.5, -2.5)}, f32(0, 2, -2)},
		{"BitShift", attrs{"direction": "RIGHT"}, in{i64(-8, -8, 8), i64(1, 64, -1)}, i64(-4, -1, 0)},
		{"NonZero", nil, in{f32(minusZero, nan)}, i64(1)},
		{"Einsum", attrs{"equation": "i,i->i"}, in{i64(2), i64(3, 4)}, i64(6, 8)},
		{"Einsum", attrs{"equation": "ij->i"}, in{tensor.New(tensor.F32, 2, 0)}, f32(0, 0)},
		{"Attention", nil, in{cell, cell, cell, tensor.New(tensor.Bool, 1)}, f32(0)},
	} {
		if got, err := oneNode(t, c.op, c.a, c.in); err != nil || !slices.Equal(got.Data, c.want.Data) {
			t.Errorf("%s of %v: got %#v, %v; want %v", c.op, c.in, got, err, c.want.Data)
		}
	}
}

func TestPlainChargesFollowThePublishedPrices(t *testing.T) {
	f32 := func(shape ...int) *tensor.Tensor { return tensor.New(tensor.F32, shape...) }
	type in = []*tensor.Tensor
	// product is the price of one MatMul of an m by k matrix and a k by n one.
	product := func(m, k, n int64) int64 { return 256 + 8*(m*k+k*n+m*n) + m*k*n }
	for _, c := range []struct {
		node slowNode
		want int64
	}{
		{slowNode{name: "Atan", in: in{f32(10)}}, (8 + 512) * 10},
		{slowNode{name: "ReduceProd", in: in{f32(10)}}, 8 + (8+256)*10},
		{slowNode{name: "ReduceLogSumExp", in: in{f32(10)}}, 8 + 256 + (8+8+8+32)*10},
		{slowNode{name: "TopK", in: in{f32(2, 10)}, lists: [][]int{{3}}}, 8*12 + 2*64*13*3},
		{slowNode{name: "ScatterND", in: in{f32(5, 4), tensor.New(tensor.I64, 3, 1), f32(3, 4)}}, 8*20 + 128*3 + 8*12},
		{slowNode{name: "Hardmax", in: in{f32(2, 10)}}, (8+32)*20 + 64*2},
		{slowNode{name: "LpNormalization", in: in{f32(10)}}, (8+32+8)*10 + 8},
		{slowNode{name: "Einsum", attrs: attrs{"equation": "ik,jk"}, in: in{f32(2, 3), f32(4, 3)}}, 2000 + product(2, 3, 4) + 8*8},
		{
			slowNode{name: "Attention", in: in{f32(1, 1, 2, 3), f32(1, 1, 4, 3), f32(1, 1, 4, 5)}},
			product(2, 3, 4) + product(2, 4, 5) + (32*8 + 256*2) + 16*8 + 256*2,
		},
		{slowNode{name: "RotaryEmbedding", in: in{f32(1, 3, 2, 4), f32(1, 2, 2), f32(1, 2, 2)}}, (8+16)*24 + 128*6},
		{slowNode{name: "GridSample", in: in{f32(1, 3, 5, 5), f32(1, 2, 2, 2)}}, (8+64*4)*12 + 512*8},
	} {
		if got := c.node.work(t, false); got != 1000+c.want {
			t.Errorf("%s costs %d, want %d", c.node.name, got, 1000+c.want)
		}
	}
}

func TestPlainRefusals(t *testing.T) {
	f32 := func(shape ...int) *tensor.Tensor { return tensor.New(tensor.F32, shape...) }
	i64 := func(values ...int64) *tensor.Tensor { return list(tensor.I64, values...) }
	yes, head := list[uint8](tensor.Bool, 1), f32(1, 1, 2, 4)
	type in = []*tensor.Tensor
	for want, c := range map[string]struct {
		op string
		a  attrs
		in in
	}{
		"index 2 is outside an axis of 2":   {"ScatterND", nil, in{f32(2), i64(2), f32()}},
		"must have the shape [3]":           {"ScatterND", nil, in{f32(2, 3), i64(0), f32(2)}},
		"cannot take 3 from axis 0":         {"TopK", nil, in{f32(2), i64(3)}},
		"has 2 terms for 1 inputs":          {"Einsum", attrs{"equation": "i,j"}, in{f32(2)}},
		"may hold only letters":             {"Einsum", attrs{"equation": "é"}, in{f32(2, 2)}},
		"does not name the axes":            {"Einsum", attrs{"equation": "i"}, in{f32(2, 2)}},
		"must have the size 2":              {"Einsum", attrs{"equation": "i,i"}, in{f32(2), f32(3)}},
		"repeats k, or no input has it":     {"Einsum", attrs{"equation": "i->k"}, in{f32(2)}},
		"up to 16 inputs":                   {"Einsum", attrs{"equation": ""}, slices.Repeat(in{f32()}, 17)},
		"export the model in evaluation":    {"Dropout", nil, in{f32(2), list[float32](tensor.F32, 0.5), yes}},
		"do not make blocks of 2 by 2":      {"DepthToSpace", attrs{"blocksize": 2}, in{head}},
		"keeps an index outside":            {"Compress", nil, in{f32(0), yes}},
		"the mask f32[2 3] does not fit":    {"Attention", nil, in{head, head, head, f32(2, 3)}},
		"does not make 3 heads":             {"RotaryEmbedding", attrs{"num_heads": 3}, in{f32(1, 2, 4), f32(1), f32(1)}},
		"has the length 3, of 2 steps":      {"ReverseSequence", nil, in{f32(2, 1), i64(3)}},
		`attribute "direction" is required`: {"BitShift", nil, in{i64(1), i64(1)}},
	} {
		if _, err := oneNode(t, c.op, c.a, c.in); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
