package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/ops"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

var fuzzLimits = Limits{Work: 20_000_000, MemoryBytes: 8 << 20}

// checkFile runs whatever loads, planned and eagerly, and wants one outcome. It
// reports whether the graph ran.
func checkFile(t *testing.T, file []byte, inputsFor func(*Graph) []*tensor.Tensor) bool {
	g, err := Load(file, fastest().Name)
	if err != nil {
		return false
	}
	inputs, s := inputsFor(g), g.NewSession()
	if g.checkInputs(inputs) != nil {
		return false
	}
	want, wantUsage, wantErr := s.runEager(inputs, fuzzLimits)
	for _, need := range []Need{{Sparse: true, Cells: []tensor.Cell{{}, {Row: 2, Col: 1}}}, {}} {
		got, usage, err := s.Run(inputs, fuzzLimits, need)
		if (err == nil) != (wantErr == nil) || err == nil && usage != wantUsage {
			t.Fatalf("got %+v, %v; want %+v, %v", usage, err, wantUsage, wantErr)
		}
		if err := difference(got, want, need); err != nil {
			t.Fatal(err)
		}
	}
	return wantErr == nil
}

func FuzzFile(f *testing.F) {
	for seed := range uint64(40) {
		file, inputs := randomGraph(f, seed)
		f.Add(file, uint8(inputs[0].Shape[1]), uint8(inputs[0].Shape[2]), uint8(inputs[0].Shape[3]))
	}
	f.Fuzz(func(t *testing.T, file []byte, channels, rows, cols uint8) {
		checkFile(t, file, func(g *Graph) (inputs []*tensor.Tensor) {
			for _, port := range g.Inputs[:min(len(g.Inputs), 4)] {
				in := tensor.New(port.DType, 1, int(channels%16), int(rows%16), int(cols%80))
				for i := range in.Data {
					in.Data[i] = byte(i % 3 % 2)
				}
				inputs = append(inputs, in)
			}
			return inputs
		})
	})
}

var (
	extremes = []int{1 << 24, 1<<31 - 2, 1 << 31, -1 << 31, math.MaxInt64, math.MinInt64, 65536}
	words    = []string{
		"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", "edge", "wrap", "reflect", "constant", "nearest", "linear", "cubic", "ceil",
		"align_corners", "tf_crop_and_resize", "half_pixel_symmetric", "not_larger", "not_smaller", "tanh",
	}
)

func (s *sketch) oddInt() int {
	if s.IntN(12) == 0 {
		return oneOf(s, extremes...)
	}
	return oneOf(s, -2, -1, 0, 0, 1, 1, 1, 1, 2, 2, 3)
}

func (s *sketch) oddFloat() float64 {
	return oneOf(s, 1, 1, 1, 2, 0.5, 0.3, 0, -1, 1e30, 1e-30, math.Inf(1), math.NaN())
}

func (s *sketch) oddTensor(dtype tensor.DType, shape ...int) *tensor.Tensor {
	t := tensor.New(dtype, shape...)
	for i := range t.Len() {
		n, x := int64(s.oddInt()), s.oddFloat()
		value := map[tensor.DType][]byte{
			tensor.F32: list(dtype, float32(x)).Data, tensor.F64: list(dtype, x).Data, tensor.Bool: {byte(n & 1)},
		}[dtype]
		copy(t.Data[i*dtype.Size():][:dtype.Size()], append(value, list(tensor.I64, n).Data...))
	}
	return t
}

// oddNode is one operator with inputs and attributes that are nearly right, or far out.
func (s *sketch) oddNode(op string) []string {
	dtype, shape := oneOf(s, tensor.F32, tensor.F32, tensor.DType(s.between(1, 13))), s.draw(oneOf(s, 0, 1, 2, 2, 3, 4, 4, 4, 5), 1, 3)
	var in []string
	for i := range oneOf(s, 1, 1, 2, 2, 2, 3, 3, 4, 5) {
		n := oneOf(s, 0, 1, 1, 2, len(shape), len(shape), 2*len(shape))
		if len(shape) > 0 && s.IntN(10) == 0 {
			shape = slices.Clone(shape)
			shape[s.IntN(len(shape))] = s.IntN(3)
		}
		var t *tensor.Tensor
		switch kind := s.IntN(9); {
		case i == 0 && kind > 0, kind < 2:
			t = s.oddTensor(dtype, shape...)
		case kind < 4:
			t = s.oddTensor(dtype, oneOf(s, nil, []int{n}, shape[min(1, len(shape)):min(2, len(shape))])...)
		case kind < 7:
			t = s.oddTensor(tensor.I64, n)
		case kind < 8:
			t = s.oddTensor(tensor.I64, shape...)
		default:
			in = append(in, "")
			continue
		}
		in = append(in, oneOf(s, s.input, s.constant, s.constant)(t))
	}
	a := attrs{}
	for _, name := range ops.Attributes(op) {
		if required := slices.Contains([]string{"kernel_shape", "to", "num_groups"}, name); s.IntN(4) > 0 && (!required || op == "Conv") {
			continue
		}
		var ints []int
		for range oneOf(s, max(0, len(shape)-2), max(0, len(shape)-2), max(0, 2*len(shape)-4), len(shape)) {
			ints = append(ints, max(s.oddInt(), s.IntN(2)))
		}
		switch name {
		case "auto_pad", "mode", "approximate", "coordinate_transformation_mode", "nearest_mode", "keep_aspect_ratio_policy":
			a[name] = oneOf(s, words...)
		case "kernel_shape", "strides", "pads", "dilations", "output_padding", "output_shape", "perm", "axes":
			a[name] = ints
		case "alpha", "beta", "gamma", "epsilon", "cubic_coeff_a", "extrapolation_value":
			a[name] = s.oddFloat()
		case "value":
			a[name] = s.oddTensor(dtype, s.IntN(3))
		case "to":
			a[name] = s.IntN(18)
		default:
			a[name] = s.oddInt()
		}
	}
	if op == "Constant" {
		in = nil
	}
	return s.multiple(oneOf(s, 1, 1, 1, 1, 2, 3), op, a, in...)
}

func TestOddNodesRunOrFailCleanly(t *testing.T) {
	ran := 0
	for i, op := range Operators() {
		t.Run(op, func(t *testing.T) {
			for seed := range uint64(long(1000, 20_000)) {
				s := &sketch{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}
				if checkFile(t, s.file(s.oddNode(op)...), func(*Graph) []*tensor.Tensor { return s.inputs }) {
					ran++
				}
			}
		})
	}
	if ran < 3000 {
		t.Errorf("only %d nodes ran", ran)
	}
}

func TestSpoiledGraphsRunOrFailCleanly(t *testing.T) {
	for seed := range uint64(long(250, 10_000)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSketch(t, seed)
			s.spoil = func(v int) int { return oneOf(s, v, v, v, v, v, v, v, v-1, s.oddInt(), oneOf(s, 40, 1100, -7)) }
			file, inputs := s.grow()
			if checkFile(t, file, func(*Graph) []*tensor.Tensor { return inputs }) {
				return
			}
			// Every node has passed its checks, so only an index can be wrong.
			if _, _, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, fuzzLimits, Need{}); !strings.Contains(fmt.Sprint(err), "(Gather): index") {
				t.Error(err)
			}
		})
	}
}
