package graph

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// A slowNode is an operator with the shapes and values that suit it least.
type slowNode struct {
	name string
	// surcharge is worked out from docs/operators.md.
	surcharge int64
	attrs     attrs
	in        []*tensor.Tensor
	// lists are constant inputs that follow the others. Nil leaves one out.
	lists [][]int
}

func slowNodes() []slowNode {
	const n = 1 << 14
	f32 := func(shape ...int) *tensor.Tensor {
		t := tensor.New(tensor.F32, shape...)
		for i := range t.Len() {
			tensor.View[float32](t)[i] = 1 + float32(i%97)/20
		}
		return t
	}
	f64 := func(value float64, shape ...int) *tensor.Tensor {
		t := tensor.New(tensor.F64, shape...)
		for i := range t.Len() {
			tensor.View[float64](t)[i] = value
		}
		return t
	}
	type in = []*tensor.Tensor
	return []slowNode{
		{"Mod/distant exponents", (32 + 768) * n, nil, in{f64(1.7e308, n), f64(1.3e-315, n)}, nil},
		{"Pow/subnormal", (32 + 768) * n, nil, in{f64(1.7e308, n), f64(1.3e-315, n)}, nil},
		{"Erf/f64", (32 + 768) * n, nil, in{f64(5.9, n)}, nil},
		{"HardSwish/subnormal", 32 * n, nil, in{f64(1.3e-315, n)}, nil},
		{"Floor", 32 * n, nil, in{f32(n)}, nil},
		{"PRelu/f64", 32 * n, nil, in{f64(-2, n), f64(3, n)}, nil},
		{"Cast/f16", 32 * n, attrs{"to": typeNumber(tensor.F16)}, in{f32(n)}, nil},
		{"Add/short rows", 128 * (n - 1), nil, in{f32(n, 2), f32(n, 1)}, nil},
		{"Conv/one output", 64*(2*5*124+128) + 25*(32+4*124*124), nil, in{f32(1, 1, 128, 128), f32(1, 1, 5, 5)}, nil},
		{"Conv/one cell", 64*(2*64+16*64) + 16*64*64*(32+4), nil, in{f32(16, 1, 64, 64), f32(1, 1, 64, 64)}, nil},
		{"Conv/column", 64*(64*961+1+1024) + 64*(32+4*961), nil, in{f32(1, 1, 1024, 1), f32(1, 1, 64, 1)}, nil},
		{"Conv/f64, one cell", 64 * 8 * 32 * 32 * 9, nil, in{f64(1, 8, 32, 3, 3), f64(1, 32, 32, 3, 3)}, nil},
		{"Transpose/square", 64*1024 + 32<<20, nil, in{f32(1024, 1024)}, nil},
		{"Expand/pairs", 64 * n, nil, in{f32(n, 1)}, [][]int{{n, 2}}},
		{"Concat/columns", 32 * 2 * n, attrs{"axis": 1}, in{f32(n, 1), f32(n, 1)}, nil},
		{"Slice/deep column", 64 * (7*n + 1), nil, in{f32(n, 1, 1, 1, 1, 1, 1, 2)}, [][]int{{0}, {1}, {7}}},
		{"Pad/column", 64 * (n + 3), nil, in{f32(n, 1)}, [][]int{{0, 1, 0, 1}}},
		{"Resize/nearest", 64 * n, nil, in{f32(3)}, [][]int{nil, nil, {n}}},
		{"Resize/linear", 64 * 2 * n, attrs{"mode": "linear"}, in{f32(3)}, [][]int{nil, nil, {n}}},
		{"AveragePool/one position", 128 * n, attrs{"kernel_shape": []int{1, 1}}, in{f32(1, n, 1, 1)}, nil},
		{"ReduceSum/columns", (64 + 2*32) * n, attrs{"axes": []int{0}}, in{f32(n, 2)}, nil},
		{"Softmax/columns", 128 * 256 * 1024, attrs{"axis": 0}, in{f32(256, 1024)}, nil},
		{"InstanceNormalization", 128 * n, nil, in{f32(n, 1, 1), f32(1), f32(1)}, nil},
		{"LayerNormalization", 128 * n, nil, in{f32(n, 1), f32(1)}, nil},
		{"Round", 32 * n, nil, in{f32(n)}, nil},
		{"GridSample/many channels", 128 * 4 * n, nil, in{f32(1, 64, 64, 64), f32(1, 16, 16, 2)}, nil},
		{"Trilu/cells", 64 * n, nil, in{f32(n, 1, 1)}, nil},
		{"RMSNormalization", 128 * n, nil, in{f32(n, 1), f32(1)}, nil},
		{"Einsum/short rows", 768*n + 64, attrs{"equation": "ij,ij->i"}, in{f32(n, 2), f32(n, 2)}, nil},
		{"Gather/columns", 32 * 2 * n, attrs{"axis": 1}, in{f32(n, 2), tensor.New(tensor.I64, 2, 1)}, nil},
	}
}

func (c slowNode) session(t testing.TB) *Session {
	g := new(builder)
	var names []string
	for _, t := range c.in {
		names = append(names, g.input(t))
	}
	for _, list := range c.lists {
		name := ""
		if list != nil {
			name = g.ints(list...)
		}
		names = append(names, name)
	}
	op, _, _ := strings.Cut(c.name, "/")
	return mustLoad(t, g.file(g.node(op, c.attrs, names...)), fastest()).NewSession()
}

func (c slowNode) work(t testing.TB, surcharges bool) int64 {
	t.Helper()
	_, usage, err := c.session(t).Run(c.in, Limits{Surcharges: surcharges}, Need{})
	if err != nil {
		t.Fatalf("%s: %v", c.name, err)
	}
	return usage.Work
}

func TestSlowNodesAreSurcharged(t *testing.T) {
	for _, c := range slowNodes() {
		price := c.work(t, false)
		if got := c.work(t, true); got != c.surcharge || got <= price {
			t.Errorf("%s: the work is %d, want %d; the price is %d", c.name, got, c.surcharge, price)
		}
		// One session serves matches of both kinds.
		s := c.session(t)
		if _, _, err := s.Run(c.in, Limits{Work: price}, Need{}); err != nil {
			t.Errorf("%s, with no surcharges: %v", c.name, err)
		}
		if _, _, err := s.Run(c.in, Limits{Work: price, Surcharges: true}, Need{}); !errors.Is(err, ErrOverWork) {
			t.Errorf("%s, with surcharges: %v", c.name, err)
		}
	}
}

// countdown is a context that ends once it has been asked often enough.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestALongNodeCanBeAbandoned(t *testing.T) {
	type in = []*tensor.Tensor
	zeros := tensor.New
	for _, c := range []slowNode{
		{name: "Conv/f32", in: in{zeros(tensor.F32, 1, 64, 128, 128), zeros(tensor.F32, 64, 64, 3, 3)}},
		{name: "Conv/f64", in: in{zeros(tensor.F64, 1, 32, 64, 64), zeros(tensor.F64, 32, 32, 3, 3)}},
		{name: "MatMul/f32", in: in{zeros(tensor.F32, 1024, 512), zeros(tensor.F32, 512, 512)}},
		{name: "MatMul/i64", in: in{zeros(tensor.I64, 256, 256), zeros(tensor.I64, 256, 256)}},
		{name: "MaxPool", attrs: attrs{"kernel_shape": []int{32, 32}}, in: in{zeros(tensor.F32, 1, 1, 256, 256)}},
		{name: "TopK", in: in{zeros(tensor.F32, 1<<19)}, lists: [][]int{{1 << 19}}},
		{name: "GridSample", in: in{zeros(tensor.F32, 1, 64, 2, 2), zeros(tensor.F32, 1, 128, 128, 2)}},
		{name: "Mod", in: in{zeros(tensor.F64, 2048, 1), zeros(tensor.F64, 2048)}},
	} {
		watch := guard.New(0, Slowness(""))
		err := watch.Run(&countdown{t.Context(), 30}, time.Hour, func() { _, _, _ = c.session(t).Run(c.in, Limits{Guard: watch}, Need{}) })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s ran to its end", c.name)
		}
	}
}

// A model that was admitted close to its budget must not lose by the second tally.
func TestOrdinaryNetworksPayNoSurcharge(t *testing.T) {
	for _, name := range sharedModels {
		g := mustLoad(t, readModel(t, name), fastest())
		for _, side := range []int{24, 120} {
			inputs := boards(rand.New(rand.NewPCG(1, 2)), g, side, side)
			work := func(surcharges bool) int64 {
				_, usage, err := g.NewSession().Run(inputs, Limits{Surcharges: surcharges}, Need{Outputs: make([]bool, len(g.Outputs))})
				if err != nil {
					t.Fatal(err)
				}
				return usage.Work
			}
			if got, want := work(true), work(false); got != want {
				t.Errorf("%s, on a side of %d: the work is %d, and was %d", name, side, got, want)
			}
		}
	}
}
