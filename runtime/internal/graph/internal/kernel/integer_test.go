package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// someBytes draws many from the ends of the range, where a sum that saturates would show.
func someBytes(random *rand.Rand, n int, signed bool) Bytes {
	b := Bytes{make([]byte, n), signed}
	for i := range b.Data {
		b.Data[i] = []byte{0, 127, 128, 255, byte(random.Uint32())}[random.IntN(5)]
	}
	return b
}

// checkIntegers compares a set's integer convolutions with sums of ints.
func checkIntegers(t *testing.T, s *Set, trials int) {
	random := rand.New(rand.NewPCG(11, 12))
	for trial := range trials {
		f := Filter{Outputs: 1 + random.IntN(70), Taps: 1 + random.IntN(3), Channels: 1 + random.IntN(20), Terms: 1 + trial%2}
		width, cells := f.Channels*f.Terms, make([]Cell, 1+random.IntN(20))
		if trial%6 == 0 {
			f.Depthwise, f.Channels, width = true, 1, f.Outputs
		}
		terms := f.Channels * f.Terms
		f.OutputStep, f.ChannelStep, f.TapStep = f.Taps*terms, f.Taps, 1
		weights := someBytes(random, f.Outputs*f.OutputStep, trial%4 < 2)
		zeros := someBytes(random, []int{1, f.Outputs}[random.IntN(2)], weights.Signed)
		in, bias := someBytes(random, (len(cells)+f.Taps)*width, trial%8 < 4), floats(random, f.Outputs, 5)
		words, cols := make([]float32, len(in.Data)+Slack), make([]int32, len(cells)+f.Taps)
		s.Widen(words[:len(in.Data)], in, 0, 1)
		s.Words(words, words[:len(in.Data)], float32(in.At(0)), f.Terms)
		job := &Job{
			Weights: make([]float32, f.PackedLen()), Outputs: f.Outputs, Depthwise: f.Depthwise, Integer: true,
			Out: make([]float32, len(cells)*f.Outputs+Slack), ColStep: f.Outputs,
		}
		for i := range cols {
			cols[i] = int32(i * width / f.Terms)
		}
		for i := range cells {
			cells[i].Col = int32(i)
		}
		for tap := range f.Taps {
			job.Taps = append(job.Taps, Tap{words, []int32{0}, cols[tap:], f.Channels})
		}
		s.PackIntegers(job.Weights, f, weights, zeros, bias)
		s.Convolve(job, cells)
		for i, got := range job.Out[:len(cells)*f.Outputs] {
			cell, o := i/f.Outputs, i%f.Outputs
			want := math.Float32bits(bias[o])
			for k := range f.OutputStep {
				at := (cell+k%f.Taps)*width + k/f.Taps
				if f.Depthwise {
					at += o
				}
				want += uint32((in.At(at) - in.At(0)) * (weights.At(o*f.OutputStep+k) - zeros.At(o%len(zeros.Data))))
			}
			if math.Float32bits(got) != want {
				t.Fatalf("%s, %+v: output %d of cell %d is %#x, want %#x", s.Name, f, o, cell, math.Float32bits(got), want)
			}
		}
	}
}

func TestIntegersConvolveExactly(t *testing.T) {
	for _, s := range Available() {
		checkIntegers(t, s, 200)
	}
}

func TestBytesWidenAndNarrowInEverySet(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	for _, s := range Available() {
		for n := range 70 {
			in, wide, back := someBytes(random, n, n%2 == 0), make([]float32, n), make([]byte, n)
			s.Widen(wide, in, 7, 0.1)
			for i, got := range wide {
				if want := float32(in.At(i)-7) * 0.1; got != want {
					t.Fatalf("%s: %d became %g, want %g", s.Name, in.At(i), got, want)
				}
			}
			s.Map(Quantize, Params{P: 0.1, Q: 7, R: -float32(in.flip())}, wide, wide, nil)
			if s.Narrow(back, wide); string(back) != string(in.Data) {
				t.Fatalf("%s: %v came back as %v", s.Name, in.Data, back)
			}
		}
	}
}
