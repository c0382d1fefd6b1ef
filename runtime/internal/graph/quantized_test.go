package graph

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// coded is a quantised tensor's name, and those of its scale and zero point.
type coded = []string

// bytesOf draws integers up to so far from the middle of their range.
func (s *sketch) bytesOf(dtype tensor.DType, reach int, shape ...int) *tensor.Tensor {
	t := tensor.New(dtype, shape...)
	for i := range t.Data {
		if t.Data[i] = byte(s.between(-reach, reach)); dtype == tensor.U8 {
			t.Data[i] += 128
		}
	}
	return t
}

// coding draws scales of about the size given, and zero points.
func (s *sketch) coding(dtype tensor.DType, size float32, shape ...int) []string {
	scales := tensor.New(tensor.F32, shape...)
	for i := range scales.Len() {
		tensor.View[float32](scales)[i] = size * float32(s.between(700, 1400)) / 1000
	}
	return []string{s.constant(scales), s.constant(s.bytesOf(dtype, 20, shape...))}
}

func (s *sketch) quantize(x string, dtype tensor.DType) coded {
	coding := s.coding(dtype, 0.02)
	return append(coded{s.node("QuantizeLinear", nil, x, coding[0], coding[1])}, coding...)
}

// coded adds an operator whose last inputs are its result's scale and zero point.
func (s *sketch) coded(op string, a attrs, dtype tensor.DType, in ...coded) coded {
	coding := s.coding(dtype, 0.02)
	return append(coded{s.node(op, a, slices.Concat(append(in, coding)...)...)}, coding...)
}

func (s *sketch) sums(shape ...int) string {
	t := tensor.New(tensor.I32, shape...)
	for i := range t.Len() {
		tensor.View[int32](t)[i] = int32(s.between(-9000, 9000))
	}
	return s.constant(t)
}

// quantizedGraph is layers in any of the three forms, between floats. Its weights
// have seven bits, since onnxruntime's sums of more saturate on some processors.
func quantizedGraph(seed uint64, layers int) ([]byte, []*tensor.Tensor) {
	s := newSketch(nil, seed)
	shape := []int{1 + s.IntN(8)/7, oneOf(s, 1, 3, 4, 8, 18), s.between(3, 7), oneOf(s, 3, 8, 13, 70)}
	x := s.varying(shape...)
	for range layers {
		x = oneOf(s, s.quantizedConv, s.quantizedConv, s.quantizedConv, s.quantizedProduct, s.quantizedOther, s.roundTrip, s.quantizedPad)(x, shape)
	}
	return s.file(x), s.inputs
}

// quantizedConv, like the other layers, leaves in shape that of its result.
func (s *sketch) quantizedConv(x string, shape []int) string {
	groups := oneOf(s, 1, 1, shape[1], 2-shape[1]%2)
	outputs, size, dtype := groups*oneOf(s, 1, 1+17/groups, 1+49/groups), oneOf(s, 1, 3), oneOf(s, tensor.U8, tensor.I8)
	a := attrs{"group": groups, "pads": slices.Repeat([]int{size / 2}, 4)}
	weights, coding := s.constant(s.bytesOf(tensor.I8, 63, outputs, shape[1]/groups, size, size)), s.coding(tensor.I8, 0.003)
	w := append(coded{weights}, coding...)
	if s.IntN(2) == 0 {
		w = coded{weights, s.coding(tensor.I8, 0.003, outputs)[0], s.constant(tensor.New(tensor.I8, outputs))}
	}
	switch shape[1] = outputs; s.IntN(3) {
	case 0:
		q := s.multiple(3, "DynamicQuantizeLinear", nil, x)
		sums := s.node("ConvInteger", a, q[0], weights, q[2], s.maybe(coding[1]))
		return s.node("Relu", nil, s.node("Mul", nil, s.node("Cast", attrs{"to": 1}, sums), s.node("Mul", nil, q[1], coding[0])))
	case 1:
		y := s.coding(dtype, 0.02)
		sums := s.node("QLinearConv", a, slices.Concat(s.quantize(x, dtype), w, y, coded{s.maybe(s.sums(outputs))})...)
		return s.node("DequantizeLinear", nil, sums, y[0], y[1])
	}
	x = s.node("DequantizeLinear", nil, s.quantize(x, dtype)...)
	return s.node("Relu", nil, s.node("Conv", a, x, s.node("DequantizeLinear", attrs{"axis": 0}, w...), s.maybe(s.floats(1, outputs))))
}

func (s *sketch) quantizedProduct(x string, shape []int) string {
	k, n, turned := shape[3], oneOf(s, 3, 16, 50), s.IntN(2)
	coding := s.coding(tensor.I8, 0.003, oneOf(s, nil, []int{n})...)
	w := append(coded{s.constant(s.bytesOf(tensor.I8, 63, k, n))}, coding...)
	wt := append(coded{s.constant(s.bytesOf(tensor.I8, 63, [][]int{{k, n}, {n, k}}[turned]...))}, coding...)
	rows, gemm := s.quantize(s.node("Flatten", attrs{"axis": 3}, x), tensor.U8), attrs{"transB": turned, "alpha": 0.5}
	switch shape[3] = n; s.IntN(6) {
	case 0:
		q := s.multiple(3, "DynamicQuantizeLinear", nil, x)
		x = s.node("Mul", nil, s.node("Cast", attrs{"to": 1}, s.node("MatMulInteger", nil, q[0], w[0], q[2], w[2])), s.node("Mul", nil, q[1], w[1]))
	case 1:
		x = s.node("DequantizeLinear", nil, s.coded("QLinearMatMul", nil, tensor.U8, s.quantize(x, tensor.U8), w)...)
	case 2:
		x = s.node("DequantizeLinear", nil, s.coded("com.microsoft.QGemm", gemm, tensor.U8, rows, wt, coded{s.sums(oneOf(s, 1, n))})...)
	case 3:
		x = s.node("com.microsoft.QGemm", gemm, slices.Concat(rows, wt)...)
	case 4:
		x = s.node("Gemm", gemm, s.node("DequantizeLinear", nil, rows...), s.node("DequantizeLinear", attrs{"axis": 1 - turned}, wt...), s.floats(1, n))
	default:
		// Scales along the axis that is summed leave the product to floats.
		axis := s.IntN(2)
		w = append(w[:1], s.coding(tensor.I8, 0.003, []int{k, n}[axis])...)
		x = s.node("MatMul", nil, s.node("DequantizeLinear", nil, rows...), s.node("DequantizeLinear", attrs{"axis": axis}, w...))
	}
	return s.node("Reshape", nil, x, s.ints(shape...))
}

func (s *sketch) quantizedOther(x string, shape []int) string {
	dtype := oneOf(s, tensor.U8, tensor.I8)
	q, other := s.quantize(x, dtype), s.quantize(s.node("Neg", nil, x), dtype)
	switch s.IntN(7) {
	case 0, 1:
		bias := append(coded{s.constant(s.bytesOf(dtype, 127, shape[1], 1, 1))}, other[1:]...)
		q = s.coded(oneOf(s, "com.microsoft.QLinearAdd", "com.microsoft.QLinearMul"), nil, dtype, q, oneOf(s, other, bias))
	case 2:
		q = s.coded(oneOf(s, "com.microsoft.QLinearSigmoid", "com.microsoft.QLinearLeakyRelu"), nil, dtype, q)
	case 3:
		q = s.coded("com.microsoft.QLinearAveragePool", attrs{"kernel_shape": []int{3, 3}, "pads": []int{1, 1, 1, 1}}, dtype, q)
	case 4:
		q[0] = s.node("Concat", attrs{"axis": 3}, q[0], s.node("Slice", nil, q[0], s.ints(0), s.ints(1), s.ints(3)))
		q[0] = s.node("MaxPool", attrs{"kernel_shape": []int{1, 2}}, q[0])
	case 5:
		q[0], shape[1] = s.node("com.microsoft.QLinearConcat", attrs{"axis": 1}, slices.Concat(q[1:], q, other)...), 2*shape[1]
	default:
		q = s.coded("com.microsoft.QLinearWhere", nil, dtype, coded{s.node("Less", nil, s.floats(1, shape...), s.scalar(0))}, q, other)
	}
	return s.node("DequantizeLinear", nil, q...)
}

// quantizedPad pads between dequantising and quantising again, as the QDQ form does.
func (s *sketch) quantizedPad(x string, shape []int) string {
	dtype := oneOf(s, tensor.U8, tensor.I8)
	q := s.quantize(x, dtype)
	x = s.node("Pad", attrs{"mode": oneOf(s, "wrap", "wrap", "constant")}, s.node("DequantizeLinear", nil, q...), s.ints(1, 1, 1, 1), "", s.ints(2, 3))
	shape[2], shape[3] = shape[2]+2, shape[3]+2
	again := oneOf(s, q[1:], q[1:], s.coding(dtype, 0.02))
	return s.node("DequantizeLinear", nil, s.node("QuantizeLinear", nil, x, again[0], again[1]), again[0], again[1])
}

// roundTrip has a scale for each index of an axis, or for each block along it.
func (s *sketch) roundTrip(x string, shape []int) string {
	axis, block := s.IntN(4), s.IntN(3)
	scales := shape[axis : axis+1]
	if block > 0 {
		scales = slices.Clone(shape)
		scales[axis] = (shape[axis] + block - 1) / block
	}
	a, coding := attrs{"axis": axis, "block_size": block}, s.coding(oneOf(s, tensor.U8, tensor.I8), 0.007, scales...)
	return s.node("DequantizeLinear", a, s.node("QuantizeLinear", a, x, coding[0], coding[1]), coding[0], coding[1])
}

// quantizedLSTM is one DynamicQuantizeLSTM.
func quantizedLSTM(seed uint64) ([]byte, []*tensor.Tensor) {
	s := newSketch(nil, seed)
	directions, width, size := s.between(1, 2), s.between(1, 20), oneOf(s, 3, 16)
	weights := func(rows int) coded {
		scales := oneOf(s, []int{directions}, []int{directions, 4 * size})
		return coded{s.constant(s.bytesOf(tensor.I8, 63, directions, rows, 4*size)), s.coding(tensor.I8, 0.004, scales...)[0], s.constant(tensor.New(tensor.I8, scales...))}
	}
	w, r, a := weights(width), weights(size), attrs{"hidden_size": size, "direction": []string{"forward", "bidirectional"}[directions-1]}
	in := []string{s.varying(s.between(1, 4), 2, width), w[0], r[0], s.floats(0.5, directions, 8*size), "", s.varying(directions, 2, size), "", ""}
	return s.file(s.multiple(3, "com.microsoft.DynamicQuantizeLSTM", a, slices.Concat(in, w[1:], r[1:])...)...), s.inputs
}

func TestQuantizedResultsAreThoseOfEveryMachine(t *testing.T) {
	checkDigest(t, "39a072e25b83bb21d7f4cccfa8933c2bad7c387d7a2947ea3e0b275c7122f67d", 150, func(seed uint64) ([]byte, []*tensor.Tensor) {
		if seed%10 == 0 {
			return quantizedLSTM(seed)
		}
		return quantizedGraph(seed, 3)
	})
}

// A constant input of a right node is replaced by one of another type or shape.
func TestOddRecurrentAndQuantizedNodesFailCleanly(t *testing.T) {
	for seed := range uint64(long(1500, 30_000)) {
		file, inputs := quantizedGraph(seed, 1)
		switch seed % 8 {
		case 0:
			file, inputs = quantizedLSTM(seed)
		case 1:
			file, inputs = recurrentGraph(seed, false)
		}
		g, s := mustLoad(t, file, fastest()), newSketch(t, seed)
		for range 3 {
			number := s.IntN(len(g.constants))
			old := g.constants[number]
			if old == nil {
				continue
			}
			shape := oneOf(s, old.Shape, nil, s.draw(len(old.Shape), 0, 2), append([]int{1}, old.Shape...), old.Shape[min(1, len(old.Shape)):])
			g.constants[number] = s.oddTensor(oneOf(s, old.DType, old.DType, tensor.DType(s.between(1, 13))), shape...)
			want, _, wantErr := g.NewSession().runEager(inputs, fuzzLimits)
			got, _, err := g.NewSession().Run(inputs, fuzzLimits, Need{})
			if (err == nil) != (wantErr == nil) || difference(got, want, Need{}) != nil {
				t.Fatalf("graph %d: the plan gives %v and the trace %v, or their results differ", seed, err, wantErr)
			}
			g.constants[number] = old
		}
	}
}

func TestQuantizedEdgeCases(t *testing.T) {
	nan, s := float32(math.NaN()), newSketch(t, 1)
	u8 := func(values []uint8, shape ...int) string { return s.input(tensor.Of(tensor.U8, values, shape...)) }
	x := s.input(list(tensor.F32, 0.5, 1.5, -2.5, 1e30, -1e30, nan))
	left, right := u8([]uint8{255, 255, 0, 0}, 2, 2), s.constant(tensor.Of(tensor.I8, []int8{127, -128, 127, -128}, 2, 2))
	file := s.file(
		s.node("QuantizeLinear", attrs{"output_dtype": typeNumber(tensor.I8)}, x, s.scalar(1)),
		s.node("QuantizeLinear", attrs{"output_dtype": typeNumber(tensor.I16)}, x, s.scalar(1)),
		s.node("MatMulInteger", nil, left, right, u8([]uint8{0, 255}, 2), s.constant(list[int8](tensor.I8, -128, 127))),
		s.multiple(3, "DynamicQuantizeLinear", nil, s.input(tensor.New(tensor.F32, 2)))[1],
	)
	want := []*tensor.Tensor{
		list[int8](tensor.I8, 0, 2, -2, 127, -128, -128), list[int16](tensor.I16, 0, 2, -2, 32767, -32768, -32768),
		tensor.Of(tensor.I32, []int32{130050, -130050, -130050, 130050}, 2, 2), tensor.Of(tensor.F32, []float32{1}),
	}
	if got, err := runOnce(t, file, s.inputs); err != nil {
		t.Fatal(err)
	} else if err := difference(got, want, Need{}); err != nil {
		t.Error(err)
	}
}

func TestQuantizedRefusals(t *testing.T) {
	s := newSketch(t, 1)
	x, bytes, before := s.varying(2, 6), s.constant(tensor.New(tensor.U8, 6, 6)), s.coding(tensor.U8, 1, 5)
	start := s.builder
	for want, node := range map[string]func() string{
		"f32[5] cannot scale u8[2 6] on axis 1": func() string { return s.node("QuantizeLinear", nil, x, before[0], before[1]) },
		"integers of 8 or 16 bits, not f32":     func() string { return s.node("QuantizeLinear", nil, x, s.scalar(1), s.scalar(0)) },
		"it takes i8 or u8, not f32[2 6]":       func() string { return s.node("MatMulInteger", nil, x, bytes) },
		"u8[5] must be u8[1 6]":                 func() string { return s.node("MatMulInteger", nil, bytes, bytes, "", before[1]) },
		"input 4 is required":                   func() string { return s.node("com.microsoft.QLinearAdd", nil, bytes, s.scalar(1), "", bytes) },
	} {
		s.builder = start
		if _, err := runOnce(t, s.file(node()), s.inputs); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
