package graph

import (
	"slices"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
)

const workPerNanosecond = 10

// TimeOf is the time that a budget of work stands for.
func TimeOf(work int64) time.Duration {
	return time.Duration(within(work, maxWork) / workPerNanosecond)
}

// Slowness returns how many times longer than the reference this process takes over
// a graph: over a product with that set of kernels or over plain code, whichever is worse.
func Slowness(set string) func() float64 {
	once, _ := measured.LoadOrStore(set, sync.OnceValue(func() float64 { return slowness(set) }))
	return once.(func() float64)
}

// measured keeps each set's measurement, which is a fact about the machine.
var measured sync.Map

func slowness(set string) float64 {
	const cells, channels, outputs, rounds = 96, 256, 48, 4
	kernels, err := kernel.Choose(set)
	if err != nil {
		return guard.Slowness() // No graph loads.
	}
	thirds := func(n int) []float32 { return slices.Repeat([]float32{1. / 3}, n) }
	job := &kernel.Job{
		Taps:    []kernel.Tap{{X: thirds(channels + kernel.Slack), Rows: []int32{0}, Cols: make([]int32, cells), Channels: channels}},
		Weights: thirds(kernel.Filter{Outputs: outputs, Taps: 1, Channels: channels}.PackedLen()),
		Outputs: outputs, Out: make([]float32, cells*outputs+kernel.Slack), ColStep: outputs,
	}
	row := make([]kernel.Cell, cells)
	for i := range row {
		row[i].Col = int32(i)
	}
	return max(guard.Slowness(), guard.Measure(TimeOf(rounds*cells*channels*outputs), func() {
		for range rounds {
			kernels.Convolve(job, row)
		}
	}))
}
