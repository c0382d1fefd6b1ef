//go:build linux || darwin

package graph

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func TestTheDocsListEveryOperator(t *testing.T) {
	page, err := os.ReadFile(testenv.Root(t, "docs", "operators.md"))
	if err != nil {
		t.Fatal(err)
	}
	if listed := strings.Fields(strings.Split(string(page), "```")[1]); !slices.Equal(listed, Operators()) {
		t.Errorf("the docs list %v, want %v", listed, Operators())
	}
}

// BenchmarkWorstPrices gives operators the shapes that suit them least, and reports
// their best time as a multiple of the time that their work stands for.
func BenchmarkWorstPrices(b *testing.B) {
	const n = 1 << 18
	f32 := func(shape ...int) *tensor.Tensor {
		t := tensor.New(tensor.F32, shape...)
		for i := range t.Len() {
			tensor.View[float32](t)[i] = 1 + float32(i%97)/20
		}
		return t
	}
	type in = []*tensor.Tensor
	for _, c := range []struct {
		name string
		a    attrs
		in   in
	}{
		{"Conv/one output", nil, in{f32(1, 1, 512, 512), f32(1, 1, 5, 5)}},
		{"Conv/one cell", nil, in{f32(n/16, 1, 1, 1), f32(1, 1, 1, 1)}},
		{"Conv/one cell, long", nil, in{f32(16, 1, 128, 128), f32(1, 1, 128, 128)}},
		{"MatMul/tiny", nil, in{f32(n/16, 1, 1), f32(n/16, 1, 1)}},
		{"MatMul/vectors", nil, in{f32(n), f32(n)}},
		{"Add/short rows", nil, in{f32(n/2, 2), f32(n/2, 1)}},
		{"Transpose", nil, in{f32(1024, 1024)}},
		{"Concat/columns", attrs{"axis": 1}, in{f32(n, 1), f32(n, 1)}},
		{"MaxPool/one position", attrs{"kernel_shape": []int{1, 1}}, in{f32(1, n, 1, 1)}},
		{"ReduceSum/columns", attrs{"axes": []int{0}}, in{f32(n/2, 2)}},
		{"InstanceNormalization", nil, in{f32(n, 1, 1), f32(1), f32(1)}},
		{"Pow", nil, in{f32(n), f32(n)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			g := new(builder)
			var names []string
			for _, t := range c.in {
				names = append(names, g.input(t))
			}
			op, _, _ := strings.Cut(c.name, "/")
			s, best, work := mustLoad(b, g.file(g.node(op, c.a, names...)), fastest()).NewSession(), time.Hour, int64(0)
			for b.Loop() {
				start := processorTime(b)
				_, usage, err := s.Run(c.in, Limits{}, Need{})
				if best, work = min(best, processorTime(b)-start), usage.Work; err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(10*float64(best)/float64(work), "x-nominal")
		})
	}
}

func processorTime(b *testing.B) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t); err != nil {
		b.Fatal(err)
	}
	return time.Duration(t.Nano())
}
