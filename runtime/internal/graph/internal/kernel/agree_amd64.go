package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
)

func sameBits(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) }

// agree runs every tile and function of two sets on one sample. It guards a set that common
// test machines and emulators cannot run: a wrong bit would change results.
func agree(a, b *Set) bool {
	const side, channels = 9, 3 * 16
	random := rand.New(rand.NewPCG(1, 1))
	sample := make([]float32, side*side*channels+2*channels*channels)
	for i := range sample {
		sample[i] = random.Float32() - 0.5
	}
	rows, cols := make([]int32, side), make([]int32, side)
	var cells []Cell
	for r := range int32(side) {
		rows[r], cols[r] = r*side*channels, r*channels
		for c := range int32(side) {
			cells = append(cells, Cell{r, c})
		}
	}
	run := func(s *Set, f Filter, integer bool) []float32 {
		job := Job{
			Taps:    []Tap{{sample, rows, cols, channels}, {sample[1:], cols, rows, channels}},
			Weights: make([]float32, f.PackedLen()), Outputs: f.Outputs, Depthwise: f.Depthwise, Integer: integer, Relu: !integer && f.Outputs%2 == 0,
			Out: make([]float32, side*side*f.Outputs+Slack), RowStep: side * f.Outputs, ColStep: f.Outputs,
		}
		s.Pack(job.Weights, f, sample, sample)
		s.Convolve(&job, cells)
		return job.Out[:side*side*f.Outputs]
	}
	for _, outputs := range []int{9, 28, channels} {
		dense := Filter{Outputs: outputs, Taps: 2, Channels: channels, OutputStep: 2 * channels, TapStep: 1, ChannelStep: 2}
		depthwise := Filter{Outputs: outputs, Taps: 2, Channels: 1, OutputStep: 2, TapStep: 1, Depthwise: true}
		for i, f := range []Filter{dense, depthwise, dense, depthwise} {
			if !slices.EqualFunc(run(a, f, i >= 2), run(b, f, i >= 2), sameBits) {
				return false
			}
		}
	}
	for f := range funcCount {
		var results [2][4 * Stride]float32
		for i, s := range []*Set{a, b} {
			s.Map(f, Params{0.25, -0.125, 2}, results[i][:], sample, sample[1:])
		}
		if !slices.EqualFunc(results[0][:], results[1][:], func(x, y float32) bool { return x == y || x != x && y != y }) {
			return false
		}
	}
	return true
}
