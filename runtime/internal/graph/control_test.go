package graph

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// A worked case is a graph with results that were found by hand. onnxruntime is held to them too.
type worked struct {
	name  string
	opset int
	build func(b *builder) []string
	want  []*tensor.Tensor
}

func (c worked) file() ([]byte, []*tensor.Tensor) {
	b := new(builder)
	outputs := c.build(b)
	return append(b.fileAt(c.opset, outputs...), b.trailer...), b.inputs
}

func checkWorked(t *testing.T, cases []worked) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file, inputs := c.file()
			got, _, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{}, Need{})
			if err != nil || len(got) != len(c.want) {
				t.Fatalf("%d outputs: %v", len(got), err)
			}
			for i, want := range c.want {
				if got[i].String() != want.String() || !nearly(got[i], want) {
					t.Errorf("output %d is %v %v, want %v %v", i, got[i], tensor.View[float32](got[i]), want, tensor.View[float32](want))
				}
			}
			checkPaths(t, rand.New(rand.NewPCG(1, 1)), file, inputs)
		})
	}
}

func nearly(got, want *tensor.Tensor) bool {
	if want.DType != tensor.F32 {
		return slices.Equal(got.Data, want.Data)
	}
	return slices.EqualFunc(tensor.View[float32](got), tensor.View[float32](want), func(a, b float32) bool { return max(a-b, b-a) < 1e-5 })
}

func shaped(shape []int, values ...float32) *tensor.Tensor {
	return tensor.Of(tensor.F32, values, shape...)
}
func vector(values ...float32) *tensor.Tensor { return list(tensor.F32, values...) }
func whole(v int64) *tensor.Tensor            { return tensor.Of(tensor.I64, []int64{v}) }
func truth(v uint8) *tensor.Tensor            { return tensor.Of(tensor.Bool, []uint8{v}) }

// subgraph returns what build adds to the builder, with the outputs that it returns.
func (b *builder) subgraph(build func() []string) message {
	graph, inputs := b.graph, b.inputs
	b.graph, b.inputs = message{}.text(2, "body"), nil
	for _, name := range build() {
		b.graph = b.graph.bytes(12, message{}.text(1, name))
	}
	body := b.graph
	b.graph, b.inputs = graph, inputs
	return body
}

// loop adds a Loop that carries one f32 value. step returns the body's outputs.
func (b *builder) loop(outputs int, most, condition, start string, step func(round, condition, value string) []string) []string {
	body := b.subgraph(func() []string { return step(b.declared(tensor.I64), b.declared(tensor.Bool), b.input(vector())) })
	return b.multiple(outputs, "Loop", attrs{"body": body}, most, condition, start)
}

// declared adds an input of a subgraph, with its shape.
func (b *builder) declared(dtype tensor.DType, shape ...int) string {
	name, dims := b.name(), message{}
	for _, size := range shape {
		dims = dims.bytes(1, message{}.int(1, size))
	}
	b.graph = b.graph.bytes(11, message{}.text(1, name).bytes(2, message{}.bytes(1, message{}.int(1, typeNumber(dtype)).bytes(2, dims))))
	return name
}

func (b *builder) same(name string) string { return b.node("Identity", nil, name) }

// either is x*w if the condition holds, and otherwise two copies of x.
func either(b *builder, condition, x string) string {
	return b.node("If", attrs{
		"then_branch": b.subgraph(func() []string { return []string{b.node("Mul", nil, x, b.constant(vector(10, 100)))} }),
		"else_branch": b.subgraph(func() []string { return []string{b.node("Concat", attrs{"axis": 0}, x, x)} }),
	}, condition)
}

func controlCases() []worked {
	type out = []*tensor.Tensor
	return []worked{
		{"If takes each branch", 21, func(b *builder) []string {
			x := b.node("Neg", nil, b.input(vector(1, 2)))
			return []string{either(b, b.input(truth(1)), x), either(b, b.constant(truth(0)), x)}
		}, out{vector(-10, -200), vector(-1, -2, -1, -2)}},
		{"If on a shape gives a shape", 21, func(b *builder) []string {
			x := b.input(vector(1, 2))
			gives := func(sizes ...int) message {
				return b.subgraph(func() []string { return []string{b.node("Abs", nil, b.ints(sizes...))} })
			}
			pair := b.node("Equal", nil, b.node("Size", nil, x), b.constant(whole(2)))
			shape := b.node("If", attrs{"then_branch": gives(2, 1), "else_branch": gives(1, 1)}, pair)
			return []string{b.node("Reshape", nil, either(b, pair, x), shape)}
		}, out{shaped([]int{2, 1}, 10, 200)}},
		{"Loop counts and stacks", 21, func(b *builder) []string {
			step := b.node("Abs", nil, b.input(vector(1, -2)))
			return b.loop(2, b.input(whole(3)), "", b.constant(vector(0, 0)), func(round, condition, sum string) []string {
				doubled := b.node("Mul", nil, step, b.node("Cast", attrs{"to": 1}, b.constant(whole(2))))
				return []string{b.same(condition), b.node("Add", nil, sum, doubled), b.node("Add", nil, sum, b.node("Cast", attrs{"to": 1}, round))}
			})
		}, out{vector(6, 12), shaped([]int{3, 2}, 0, 0, 3, 5, 6, 10)}},
		{"Loop ends on its condition, and its value grows", 21, func(b *builder) []string {
			return b.loop(1, "", b.constant(truth(1)), b.input(vector(7)), func(_, _, v string) []string {
				twice := b.node("Concat", attrs{"axis": 0}, v, v)
				return []string{b.node("Less", nil, b.node("Size", nil, twice), b.constant(whole(4))), twice}
			})
		}, out{vector(7, 7, 7, 7)}},
		{"Loop of no rounds", 21, func(b *builder) []string {
			return b.loop(1, b.constant(whole(9)), b.input(truth(0)), b.input(vector(7)), func(_, condition, v string) []string {
				return []string{b.same(condition), b.node("Neg", nil, v)}
			})
		}, out{vector(7)}},
		{"If within Loop sees two scopes out", 21, func(b *builder) []string {
			x := b.node("Neg", nil, b.input(vector(1, 2)))
			return b.loop(1, b.constant(whole(2)), "", b.constant(vector(0)), func(round, condition, sum string) []string {
				part := either(b, b.node("Equal", nil, round, b.constant(whole(1))), x)
				return []string{b.same(condition), b.node("Add", nil, sum, b.node("ReduceSum", nil, part))}
			})
		}, out{vector(-216)}},
		{"Scan backward along columns", 21, func(b *builder) []string {
			body := b.subgraph(func() []string {
				sum := b.node("Add", nil, b.declared(tensor.F32, 2), b.declared(tensor.F32, 2))
				return []string{sum, b.same(sum), b.same(sum)}
			})
			return b.multiple(3, "Scan", attrs{
				"body": body, "num_scan_inputs": 1, "scan_input_axes": []int{-1}, "scan_input_directions": []int{1},
				"scan_output_axes": []int{0, 1}, "scan_output_directions": []int{0, 1},
			}, b.constant(vector(0, 0)), b.input(shaped([]int{2, 3}, 1, 2, 3, 10, 20, 30)))
		}, out{vector(6, 60), shaped([]int{3, 2}, 3, 30, 5, 50, 6, 60), shaped([]int{2, 3}, 6, 5, 3, 60, 50, 30)}},
	}
}

func TestControlFlow(t *testing.T) { checkWorked(t, controlCases()) }

// nestedGraph puts the nodes of a random graph in a subgraph, which reads the input from
// outside. By the seed, that is a branch that is known, one that is not, or a loop of two rounds.
func nestedGraph(t testing.TB, seed uint64) ([]byte, []*tensor.Tensor) {
	s := newSketch(t, seed)
	s.grow()
	outer, last := &builder{names: s.names}, s.made[len(s.made)-1]
	inner := message{}.text(2, "body")
	for rest := []byte(s.graph); len(rest) > 0; {
		number, _, n := protowire.ConsumeField(rest)
		if number == 11 {
			outer.graph = append(outer.graph, rest[:n]...)
		} else {
			inner = append(inner, rest[:n]...)
		}
		rest = rest[n:]
	}
	if seed%3 == 2 {
		return outer.file(outer.loop(2, outer.constant(whole(2)), "", outer.constant(vector(0)), func(_, condition, v string) []string {
			outer.graph = append(outer.graph, inner...)
			return []string{outer.same(condition), outer.same(v), last}
		})[1]), s.inputs
	}
	outer.inputs = s.inputs
	condition := []func(*tensor.Tensor) string{outer.constant, outer.input}[seed%3](truth(1))
	other := outer.subgraph(func() []string { return []string{outer.node("Cast", attrs{"to": 1}, "t0")} })
	branches := attrs{"then_branch": inner.bytes(12, message{}.text(1, last)), "else_branch": other}
	return outer.file(outer.node("If", branches, condition)), outer.inputs
}

func TestRandomSubgraphsGiveTheBitsOfPlainGraphs(t *testing.T) {
	for seed := range uint64(long(45, 1500)) {
		file, inputs := nestedGraph(t, seed)
		got := checkPaths(t, rand.New(rand.NewPCG(seed, 1)), file, inputs)
		if dynamic := mustLoad(t, file, fastest()).dynamic; dynamic != (seed%3 > 0) {
			t.Errorf("seed %d: traced at every run: %v", seed, dynamic)
		}
		file, inputs = randomGraph(t, seed)
		want, _, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{}, Need{})
		if err != nil || got == nil || !slices.Equal(got[0].Data, slices.Repeat(want[0].Data, 1+int(seed%3/2))) {
			t.Errorf("seed %d differs (%v)", seed, err)
		}
	}
}

// endless is a loop that only a budget stops. step returns the value to carry, and any to stack.
func endless(outputs int, step func(b *builder, v string) []string) worked {
	return worked{opset: 21, build: func(b *builder) []string {
		return b.loop(outputs, "", "", b.input(tensor.New(tensor.F32, 16)), func(_, condition, v string) []string {
			return append([]string{condition}, step(b, v)...)
		})
	}}
}

func TestLoopsStopAtTheBudgets(t *testing.T) {
	for name, c := range map[string]struct {
		worked
		want error
	}{
		"empty":    {endless(1, func(_ *builder, v string) []string { return []string{v} }), ErrOverWork},
		"steady":   {endless(1, func(b *builder, v string) []string { return []string{b.node("Neg", nil, v)} }), ErrOverWork},
		"stacking": {endless(2, func(_ *builder, v string) []string { return []string{v, v} }), ErrOverMemory},
		"doubling": {endless(1, func(b *builder, v string) []string { return []string{b.node("Concat", attrs{"axis": 0}, v, v)} }), ErrOverMemory},
	} {
		file, inputs := c.file()
		if _, _, err := mustLoad(t, file, fastest()).NewSession().Run(inputs, Limits{Work: 20_000_000, MemoryBytes: 4096}, Need{}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestALoopIsChargedForEachRound(t *testing.T) {
	for rounds := range int64(4) {
		b := new(builder)
		file := b.file(b.loop(1, b.input(whole(rounds)), "", b.input(vector(1, 2)), func(_, condition, v string) []string {
			return []string{condition, b.node("Neg", nil, v)}
		})...)
		_, usage, err := mustLoad(t, file, fastest()).NewSession().Run(b.inputs, Limits{}, Need{})
		const body, neg = priceStep + 5*pricePort, priceStep + 2*pricePort + 1000 + 2*8
		if want := priceStep + rounds*(body+neg); err != nil || usage.Work != want || usage.MemoryBytes > 16 {
			t.Errorf("%d rounds cost %+v (%v), want %d", rounds, usage, err, want)
		}
	}
}

func TestControlFlowFailsCleanly(t *testing.T) {
	pass := func(b *builder, inputs int) message {
		return b.subgraph(func() (names []string) {
			for range inputs {
				names = append(names, b.input(vector()))
			}
			return names
		})
	}
	scan := func(b *builder, a attrs, in ...string) string {
		a["body"] = pass(b, len(in))
		return b.multiple(len(in), "Scan", a, in...)[0]
	}
	for want, build := range map[string]func(b *builder, x string) string{
		"a condition must be one bool":     func(b *builder, x string) string { return either(b, x, x) },
		`"then_branch" must hold a graph`:  func(b *builder, x string) string { return b.node("If", nil, x) },
		"has 2 inputs and 2 outputs":       func(b *builder, x string) string { return b.node("Loop", attrs{"body": pass(b, 2)}, "", "", x) },
		"cannot take 1 inputs":             func(b *builder, x string) string { return b.node("Loop", attrs{"body": pass(b, 2)}, x) },
		`"num_scan_inputs" must be from 1`: func(b *builder, x string) string { return scan(b, attrs{"num_scan_inputs": 2}, x) },
		"there is no axis 4": func(b *builder, x string) string {
			return scan(b, attrs{"num_scan_inputs": 1, "scan_input_axes": []int{4}}, x)
		},
		"there is no axis -5": func(b *builder, x string) string {
			return scan(b, attrs{"num_scan_inputs": 1, "scan_output_axes": []int{-5}}, x)
		},
		"differ in length": func(b *builder, x string) string {
			return scan(b, attrs{"num_scan_inputs": 2}, x, b.constant(vector(1, 2)))
		},
		"rounds must be one i64": func(b *builder, x string) string {
			return b.loop(1, x, "", x, func(_, condition, v string) []string { return []string{condition, v} })[0]
		},
		"but the first gave": func(b *builder, x string) string {
			return b.loop(2, "", "", x, func(_, condition, v string) []string {
				return []string{condition, b.node("Concat", attrs{"axis": 0}, v, v), v}
			})[0]
		},
		"nothing before it gives": func(b *builder, x string) string {
			var inner string
			b.loop(1, "", "", x, func(_, condition, v string) []string { inner = v; return []string{condition, v} })
			return b.same(inner)
		},
	} {
		file, inputs := graphOf(build)
		g, err := Load(file, "")
		if err == nil {
			_, _, err = g.NewSession().Run(inputs, fuzzLimits, Need{})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Each byte of each case is changed in turn. What still loads must not panic.
func TestDamagedWorkedCasesRunOrFailCleanly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range workedCases() {
		file, inputs := c.file()
		for at := range len(file) * long(1, 20) {
			damaged := slices.Clone(file)
			damaged[at%len(file)] += byte(random.IntN(7) - 3)
			checkFile(t, damaged, func(*Graph) []*tensor.Tensor { return inputs })
		}
	}
}

func workedCases() []worked {
	return slices.Concat(controlCases(), opsetCases(), functionCases(), fittedCases())
}

func TestWeightsInSubgraphsCount(t *testing.T) {
	digests := map[string]bool{}
	for _, weight := range []float32{1, 2} {
		file := fileOf(func(b *builder, x string) string {
			return b.loop(1, "", "", x, func(_, condition, v string) []string {
				return []string{condition, b.node("Mul", nil, v, b.constant(vector(weight, 0, 0, 0)))}
			})[0]
		})
		report, err := Inspect(file)
		if err != nil || report.Params != 4 || report.Nodes != 2 || mustLoad(t, file, fastest()).ConstantBytes() != 16 {
			t.Errorf("got %+v, %v", report, err)
		}
		digests[report.TensorsDigest] = true
	}
	if len(digests) != 2 {
		t.Error("the digest ignores them")
	}
}

// BenchmarkLoops reports the time of loops of small nodes, as a multiple of the time that their work stands for.
func BenchmarkLoops(b *testing.B) {
	for name, step := range map[string]func(b *builder, v string) []string{
		"empty": func(_ *builder, v string) []string { return []string{v} },
		"Add":   func(b *builder, v string) []string { return []string{b.node("Add", nil, v, v)} },
		"Slice": func(b *builder, v string) []string { return []string{b.node("Slice", nil, v, b.ints(0), b.ints(16))} },
		"Conv": func(b *builder, v string) []string {
			b.node("Conv", nil, b.node("Reshape", nil, v, b.ints(1, 1, 4, 4)), b.constant(tensor.New(tensor.F32, 1, 1, 3, 3)))
			return []string{v}
		},
	} {
		b.Run(name, func(b *testing.B) {
			const work = 100_000_000
			file, inputs := endless(1, step).file()
			s, start := mustLoad(b, file, fastest()).NewSession(), processorTime(b)
			for b.Loop() {
				_, _, _ = s.Run(inputs, Limits{Work: work}, Need{})
			}
			b.ReportMetric(workPerNanosecond*float64(processorTime(b)-start)/float64(work*b.N), "x-nominal")
		})
	}
}
