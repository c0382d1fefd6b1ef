package graph

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// sketch grows a random graph of f32 tensors shaped [batch, channels, rows, cols].
type sketch struct {
	builder
	*rand.Rand
	t      testing.TB
	shapes map[string][]int
	made   []string
}

func randomGraph(t testing.TB, seed uint64) ([]byte, []*tensor.Tensor) {
	return newSketch(t, seed).grow()
}

func newSketch(t testing.TB, seed uint64) *sketch {
	return &sketch{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, shapes: map[string][]int{}}
}

func (s *sketch) grow() ([]byte, []*tensor.Tensor) {
	board := tensor.New(tensor.I8, 1+s.IntN(8)/7, s.between(1, 10), s.between(4, 14), oneOf(s, 5, 8, 13, 24, 70))
	for i := range board.Data {
		board.Data[i] = byte(s.between(-3, 3))
	}
	s.keep(s.node("Cast", attrs{"to": 1}, s.input(board)))
	for range s.between(3, 12) {
		x := s.made[max(0, len(s.made)-1-s.IntN(6)/4)]
		layer := oneOf(s, s.conv, s.conv, s.conv, s.activation, s.binary, s.move, s.move, s.pool, s.global, s.typed, s.otherRank)
		before := s.builder
		if !s.keep(layer(x, s.shapes[x])) {
			s.builder = before
		}
	}
	last, other := s.made[len(s.made)-1], oneOf(s, s.made...)
	return s.file(slices.Compact([]string{last, other})...), s.inputs
}

// keep learns a tensor's shape. It reports false for one that is large, or that a window does not fit.
func (s *sketch) keep(name string) bool {
	t := trace{limits: fuzzLimits}
	g := mustLoad(s.t, s.file(name), fastest())
	if t.run(g, &g.NewSession().env, s.inputs) != nil {
		return false
	}
	out := t.tensors[g.results[0]]
	if len(out.Shape) != 4 || out.Len() == 0 || out.Len() > 20_000 {
		return false
	}
	s.shapes[name], s.made = out.Shape, append(s.made, name)
	return true
}

func oneOf[T any](s *sketch, options ...T) T { return options[s.IntN(len(options))] }
func (s *sketch) between(low, high int) int  { return low + s.IntN(high-low+1) }

func (s *sketch) draw(n, low, high int) (values []int) {
	for range n {
		values = append(values, s.between(low, high))
	}
	return values
}

// floats is a constant with values from -scale to scale.
func (s *sketch) floats(scale float32, shape ...int) string {
	t := tensor.New(tensor.F32, shape...)
	for i := range t.Len() {
		tensor.View[float32](t)[i] = float32(s.between(-1000, 1000)) / 1000 * scale
	}
	return s.constant(t)
}

func (s *sketch) scalar(v float32) string { return s.constant(tensor.Of(tensor.F32, []float32{v})) }

func (s *sketch) positive(x string) string {
	return s.node("Add", nil, s.node("Abs", nil, x), s.scalar(0.5))
}

func (s *sketch) conv(x string, shape []int) string {
	channels, size := shape[1], s.draw(2, 1, 3)
	groups, outputs := 1, oneOf(s, 1, 5, 8, 9, 16, 28)
	if s.IntN(3) == 0 {
		groups, outputs = oneOf(s, channels, 2-channels%2), oneOf(s, 1, 1, 3)
	}
	a := attrs{"group": groups, "strides": oneOf(s, []int{1, 1}, s.draw(2, 1, 2))}
	if s.IntN(6) == 0 {
		a["auto_pad"] = oneOf(s, "SAME_UPPER", "SAME_LOWER", "VALID")
	} else {
		a["dilations"], a["pads"] = s.draw(2, 1, 3), oneOf(s, []int{0, 0, 0, 0}, s.draw(4, 0, 2))
	}
	op, weights := "Conv", []int{groups * outputs, channels / groups, size[0], size[1]}
	if s.IntN(6) == 0 && a["auto_pad"] == nil {
		op, weights[0], weights[1] = "ConvTranspose", channels, outputs
	}
	in := []string{x, s.floats(2/float32(2+channels/groups), weights...), s.floats(1, groups*outputs)}
	y := s.node(op, a, in[:s.between(2, 3)]...)
	if s.IntN(2) == 0 {
		return s.node("Relu", nil, y)
	}
	return y
}

func (s *sketch) activation(x string, _ []int) string {
	switch s.IntN(6) {
	case 0:
		return s.node(oneOf(s, "Log", "Sqrt", "Reciprocal"), nil, s.positive(x))
	case 1:
		return s.node(oneOf(s, "Identity", "Exp"), nil, s.node("Clip", nil, x, oneOf(s, "", s.scalar(-0.5)), s.scalar(1.5)))
	case 2:
		return s.node("Gelu", attrs{"approximate": oneOf(s, "none", "tanh")}, x)
	}
	return s.node(oneOf(s, "Abs", "Neg", "Relu", "LeakyRelu", "Elu", "Selu", "Sigmoid", "HardSigmoid", "HardSwish", "Tanh", "Erf", "Softplus", "Mish"), nil, x)
}

// alike returns a tensor that differs from shape on no axis but the one given.
func (s *sketch) alike(shape []int, axis int) string {
	return oneOf(s, slices.DeleteFunc(slices.Clone(s.made), func(name string) bool {
		other := slices.Clone(s.shapes[name])
		if axis >= 0 {
			other[axis] = shape[axis]
		}
		return !slices.Equal(other, shape)
	})...)
}

func (s *sketch) binary(x string, shape []int) string {
	y := s.alike(shape, -1)
	switch s.IntN(5) {
	case 0:
		y = s.floats(1, oneOf(s, nil, []int{shape[1], 1, 1}, shape[3:], shape[2:], shape)...)
	case 1:
		y = s.node("Slice", nil, y, s.ints(0), s.ints(1), s.ints(s.between(1, 3)))
	}
	switch op := oneOf(s, "Add", "Sub", "Mul", "Div", "Max", "Min", "PRelu", "Pow", "Sum", "Where"); op {
	case "Div":
		return s.node(op, nil, x, s.positive(y))
	case "Pow":
		return s.node(op, nil, s.positive(x), s.node("Tanh", nil, y))
	case "Sum":
		return s.node(oneOf(s, "Sum", "Max"), nil, y, x, y)
	case "Where":
		mask := s.node(oneOf(s, "Less", "GreaterOrEqual"), nil, s.floats(1, shape[2:]...), s.scalar(0))
		return s.node(op, nil, s.node(oneOf(s, "And", "Or"), nil, mask, s.node("Not", nil, s.node("Greater", nil, s.floats(1, shape[3]), s.scalar(0)))), x, y)
	case "PRelu":
		return s.node(op, nil, x, y)
	default:
		return s.node(op, nil, oneOf(s, []string{x, y}, []string{y, x})...)
	}
}

func (s *sketch) move(x string, shape []int) string {
	axis := s.between(1, 3)
	n := shape[axis]
	cut := func(from, to, step int) string {
		return s.node("Slice", nil, x, s.ints(from), s.ints(to), s.ints(axis), s.ints(step))
	}
	switch s.IntN(10) {
	case 0:
		return oneOf(s, cut(s.between(-n, n/2), s.between(n/2, n+2), s.between(1, 2)), cut(n, -1<<40, -s.between(1, 2)))
	case 1:
		return s.node("Concat", attrs{"axis": axis}, cut(-s.between(1, 5), 1<<62, 1), x, cut(0, s.between(1, 5), 1))
	case 2:
		return s.node("Concat", attrs{"axis": axis - 4}, x, s.alike(shape, axis))
	case 3, 4:
		mode, most := oneOf(s, "constant", "edge", "reflect", "wrap"), min(shape[2], shape[3])-1
		return s.node("Pad", attrs{"mode": mode}, x, s.ints(s.draw(4, 0, min(most, 4))...), oneOf(s, "", s.scalar(0), s.scalar(2)), s.ints(2, -1))
	case 5:
		return s.node("Gather", attrs{"axis": axis}, x, s.ints(s.draw(s.between(1, 6), -n, n-1)...))
	case 6:
		return oneOf(s, s.node("Tile", nil, x, s.ints(append([]int{1}, s.draw(3, 1, 2)...)...)),
			s.node("Transpose", attrs{"perm": oneOf(s, []int{0, 1, 3, 2}, []int{0, 2, 3, 1})}, x))
	case 7:
		halves := s.multiple(2, "Split", attrs{"axis": axis}, x, s.ints(n-n/2, n/2))
		return s.node("Concat", attrs{"axis": axis}, halves[1], s.node("Neg", nil, halves[0]))
	}
	a := attrs{
		"mode": oneOf(s, "nearest", "nearest", "linear", "cubic"), "nearest_mode": oneOf(s, "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
		"coordinate_transformation_mode": oneOf(s, "asymmetric", "half_pixel", "pytorch_half_pixel", "align_corners"),
	}
	if s.IntN(2) == 0 {
		return s.node("Resize", a, x, "", s.constant(list[float32](tensor.F32, 1, 1, 2, oneOf[float32](s, 2, 3))))
	}
	return s.node("Resize", a, x, "", "", s.ints(shape[0], shape[1], s.between(2, 20), s.between(2, 20)))
}

func (s *sketch) pool(x string, shape []int) string {
	a := attrs{"kernel_shape": s.draw(2, 2, 3), "strides": s.draw(2, 1, 3), "ceil_mode": s.IntN(4) / 3}
	if min(shape[2], shape[3]) < 5 {
		return s.node(oneOf(s, "GlobalAveragePool", "GlobalMaxPool"), nil, x)
	}
	if s.IntN(2) == 0 {
		a["pads"] = s.draw(4, 0, 1)
	}
	if s.IntN(2) == 0 {
		a["dilations"] = s.draw(2, 1, 2)
		return s.node("MaxPool", a, x)
	}
	a["count_include_pad"] = s.IntN(2)
	return s.node("AveragePool", a, x)
}

func (s *sketch) global(x string, shape []int) string {
	channels, cols, axis := shape[1], shape[3], s.between(1, 3)
	scale, bias, epsilon := s.floats(1, channels), s.floats(1, channels), attrs{"epsilon": 0.1}
	switch s.IntN(10) {
	case 0:
		op := oneOf(s, "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2", "ReduceSum")
		return s.node("Mul", nil, x, s.node("Sigmoid", nil, s.node(op, nil, x, s.ints(oneOf(s, []int{axis}, []int{2, 3}, []int{1, -1})...))))
	case 1, 2:
		return s.node(oneOf(s, "Softmax", "LogSoftmax"), attrs{"axis": oneOf(s, 1, axis)}, x)
	case 3:
		return s.node("InstanceNormalization", epsilon, x, scale, bias)
	case 4:
		return s.node("GroupNormalization", attrs{"epsilon": 0.1, "num_groups": 2 - channels%2}, x, scale, bias)
	case 5:
		return s.node("BatchNormalization", epsilon, x, scale, bias, s.floats(1, channels), s.positive(scale))
	case 6:
		return s.node("LayerNormalization", attrs{"epsilon": 0.1, "axis": axis}, x, s.floats(1, shape[axis:]...), s.floats(1, shape[axis:]...))
	case 7:
		return s.node("CumSum", attrs{"reverse": s.IntN(2), "exclusive": s.IntN(2)}, x, s.constant(tensor.Of(tensor.I32, []int32{int32(axis)})))
	case 8:
		rows := s.node("Flatten", attrs{"axis": 3}, x)
		y := s.node("Gemm", attrs{"transB": s.IntN(2), "alpha": 0.5, "beta": 2.0}, rows, s.floats(0.3, cols, cols), s.floats(1, cols))
		return s.node("Reshape", nil, y, s.node("Shape", nil, x))
	}
	other := s.node("Transpose", attrs{"perm": []int{0, 1, 3, 2}}, s.node("Tanh", nil, x))
	return s.node("MatMul", nil, x, oneOf(s, other, s.floats(0.3, cols, s.between(1, 30))))
}

// otherRank slides a window along one axis or three.
func (s *sketch) otherRank(x string, shape []int) string {
	n, channels := oneOf(s, 1, 3), 1
	if n == 1 {
		x, channels = s.node("Reshape", nil, x, s.ints(0, 0, -1)), shape[1]
	} else {
		x = s.node("Unsqueeze", nil, x, s.ints(1))
	}
	size, a := s.draw(n, 2, 3), attrs{"strides": s.draw(n, 1, 2), "pads": slices.Repeat([]int{1}, 2*n)}
	switch op := oneOf(s, "Conv", "ConvTranspose", "MaxPool", "AveragePool"); op {
	case "Conv":
		x = s.node(op, a, x, s.floats(0.3, append([]int{3, channels}, size...)...))
	case "ConvTranspose":
		x = s.node(op, a, x, s.floats(0.3, append([]int{channels, 3}, size...)...))
	default:
		a["kernel_shape"] = size
		x = s.node(op, a, x)
	}
	return s.node("Reshape", nil, x, s.ints(0, 0, 1, -1))
}

// typed does some arithmetic in another type.
func (s *sketch) typed(x string, shape []int) string {
	dtype := oneOf(s, tensor.I32, tensor.I64, tensor.F64)
	to := func(name string) string { return s.node("Cast", attrs{"to": typeNumber(dtype)}, name) }
	// Values that are rounded come from the input, which every runtime has exactly.
	if dtype != tensor.F64 {
		x, shape = s.node("Mul", nil, s.made[0], s.scalar(7.3)), s.shapes[s.made[0]]
	}
	op, a, b := oneOf(s, "Add", "Mul", "Div", "Max", "Mod", "Sub"), to(x), to(s.positive(s.node("Exp", nil, s.floats(0.6, shape[3]))))
	if dtype == tensor.F64 {
		op = oneOf(s, "Div", "MatMul")
		if op == "MatMul" {
			b = to(s.floats(0.3, shape[3], 6))
		}
	}
	return s.node("Cast", attrs{"to": 1}, s.node(op, nil, a, b))
}

func long(short, long int) int {
	if os.Getenv("RUNG_LONG") != "" {
		return long
	}
	return short
}

func TestRandomGraphsGiveTheSameBitsOnEveryPath(t *testing.T) {
	for seed := range uint64(long(200, 5000)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			file, inputs := randomGraph(t, seed)
			if checkPaths(t, rand.New(rand.NewPCG(seed, 1)), file, inputs) == nil {
				t.Error("the graph did not run")
			}
		})
	}
}

// The digest pins arithmetic and prices. If it changes, so do the results of
// matches, and their semantics need a new version.
func TestResultsAndChargesAreThoseOfEveryMachine(t *testing.T) {
	const want, wantSurcharged = "981faa2ae63ee4c8754bbba6e3653d854192a6e5799d76d6b83bd306dfcadbf9", "896d7eca5dfa182877f37bf0979e8ce1bd80216498a59f108c70e19757b2ad54"
	digest, surcharged := sha256.New(), sha256.New()
	for seed := range uint64(300) {
		file, inputs := randomGraph(t, seed)
		s := mustLoad(t, file, fastest()).NewSession()
		outputs, usage, err := s.Run(inputs, Limits{}, Need{})
		fmt.Fprintln(digest, usage, err)
		for _, out := range outputs {
			digest.Write(out.Data)
		}
		_, usage, err = s.Run(inputs, Limits{Surcharges: true}, Need{})
		fmt.Fprintln(surcharged, usage, err)
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := fmt.Sprintf("%x", surcharged.Sum(nil)); got != wantSurcharged {
		t.Errorf("with surcharges, got %s, want %s", got, wantSurcharged)
	}
}
