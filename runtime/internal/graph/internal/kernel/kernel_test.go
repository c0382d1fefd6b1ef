package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var awkward = []float32{
	0, float32(math.Copysign(0, -1)), 1, -1, 0.35, 3.92, -3.92, 88.7, 89, -87.5, -103.9, 1e-45, -1e-40, 1e-20,
	math.MaxFloat32, -math.MaxFloat32, float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()),
}

// floats draws numbers near zero, and one in oneIn from the awkward ones.
func floats(random *rand.Rand, n, oneIn int) []float32 {
	xs := make([]float32, n)
	for i := range xs {
		xs[i] = float32(random.IntN(1<<24)-1<<23) / (1 << 21)
		if random.IntN(oneIn) == 0 {
			xs[i] = awkward[random.IntN(len(awkward))]
		}
	}
	return xs
}

func same(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) || a != a && b != b }

func TestFMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	naiveWrong := 0
	for i := range 50_000 {
		// The product lies halfway between two float32s, and z is too small for a float64 to notice.
		x, y := float32(random.IntN(1<<12)<<1|1), float32(random.IntN(1<<12)<<1|1)
		z := float32(math.Ldexp(random.Float64()-0.5, 30-random.IntN(90)))
		if i%4 == 0 {
			x, y, z = x*0x1p-80, -y*0x1p-80, z*0x1p-126
		}
		product := exact(x)
		want, _ := product.Add(product.Mul(product, exact(y)), exact(z)).Float32()
		if got := FMA(x, y, z); !same(got, want) {
			t.Fatalf("FMA(%x, %x, %x) = %x, want %x", x, y, z, got, want)
		}
		if float32(math.FMA(float64(x), float64(y), float64(z))) != want {
			naiveWrong++
		}
	}
	if naiveWrong < 100 {
		t.Errorf("only %d cases tell one rounding from two", naiveWrong)
	}
}

// checkConvolve compares a set with the definition in Job's comment.
func checkConvolve(t *testing.T, s *Set, trials int) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range trials {
		rows, cols := 1+random.IntN(14), 1+random.IntN(14)
		f := Filter{Outputs: 1 + random.IntN(70), Taps: 1 + random.IntN(5), Channels: 1 + random.IntN(9), Depthwise: trial%3 == 0}
		if f.Depthwise {
			f.Channels = 1
		}
		f.OutputStep, f.ChannelStep, f.TapStep = f.Taps*f.Channels, f.Taps, 1
		weights, bias := floats(random, f.Outputs*f.OutputStep, 300), floats(random, f.Outputs, 5)
		job := &Job{
			Weights: make([]float32, f.PackedLen()), Outputs: f.Outputs, Depthwise: f.Depthwise, Relu: trial%2 == 0,
			Out: make([]float32, rows*cols*f.Outputs+Slack), RowStep: cols * f.Outputs, ColStep: f.Outputs,
		}
		offsets := func(n int) (table []int32) {
			for range n {
				table = append(table, random.Int32N(100))
			}
			return table
		}
		for range f.Taps {
			job.Taps = append(job.Taps, Tap{floats(random, 270+Slack, 300), offsets(rows), offsets(cols), f.Channels})
		}
		var cells []Cell
		for i := range int32(rows * cols) {
			if random.IntN(5) > 0 {
				cells = append(cells, Cell{i / int32(cols), i % int32(cols)})
			}
		}
		s.Pack(job.Weights, f, weights, bias)
		s.Convolve(job, cells)
		for _, cell := range cells {
			for o, want := range bias {
				for k, tap := range job.Taps {
					xs := tap.X[tap.Rows[cell.Row]+tap.Cols[cell.Col]:]
					if f.Depthwise {
						xs = xs[o:]
					}
					for c := range f.Channels {
						want = FMA(xs[c], weights[o*f.OutputStep+c*f.Taps+k], want)
					}
				}
				if job.Relu && want < 0 {
					want = 0
				}
				if got := job.Out[int(cell.Row)*job.RowStep+int(cell.Col)*job.ColStep+o]; !same(got, want) {
					t.Fatalf("%s, %+v: output %d of %v is %x, want %x", s.Name, f, o, cell, got, want)
				}
			}
		}
	}
}

func TestConvolveFollowsItsDefinition(t *testing.T) {
	for _, s := range Available() {
		checkConvolve(t, s, 200)
	}
}

func TestMapHasTheSameBitsInEverySet(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	a, b := floats(random, 20_011, 4), floats(random, 20_011, 4)
	for i := range 5000 {
		a[i] = math.Float32frombits(random.Uint32())
	}
	want, got := make([]float32, len(a)), make([]float32, len(a))
	for f := range funcCount {
		p := Params{-0.25, 1.5, 3}
		Portable.Map(f, p, want, a, b)
		for _, s := range Available() {
			s.Map(f, p, got, a, b)
			for i := range got {
				if !same(got[i], want[i]) {
					t.Fatalf("%s: function %d of %x, %x is %x, want %x", s.Name, f, a[i], b[i], got[i], want[i])
				}
			}
		}
	}
}

func near(got, want, relative, absolute float64) bool {
	return got == want || got != got && want != want || math.Abs(got-want) <= relative*math.Abs(want)+absolute && !math.IsInf(want, 0)
}

func TestFunctionsAreAccurate(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	xs := slices.Clone(awkward)
	for range 20_000 {
		xs = append(xs, float32(math.Ldexp(random.Float64()-0.5, 8-random.IntN(14))))
	}
	got := make([]float32, len(xs))
	for f, want := range map[Func]func(float64) float64{
		Exp: math.Exp, Tanh: math.Tanh, Erf: math.Erf, Sigmoid: func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	} {
		Portable.Map(f, Params{}, got, xs, nil)
		for i, x := range xs {
			if want := float64(float32(want(float64(x)))); !near(float64(got[i]), want, 5e-7, 1e-38) {
				t.Fatalf("function %d of %g is %g, want %g", f, x, got[i], want)
			}
		}
	}
	for name, pair := range map[string][2]func(float64) float64{
		"exp": {Exp64, math.Exp}, "expm1": {Expm1, math.Expm1}, "log": {Log64, math.Log},
		"tanh": {Tanh64, math.Tanh}, "erf": {Erf64, math.Erf},
		"softplus": {Softplus, func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }},
		"power":    {func(x float64) float64 { return Pow(1.3, x) }, func(x float64) float64 { return math.Pow(1.3, x) }},
		"cube":     {func(x float64) float64 { return Pow(x, -3) }, func(x float64) float64 { return math.Pow(x, -3) }},
		"odd":      {func(x float64) float64 { return Pow(x, 65) }, func(x float64) float64 { return math.Pow(x, 65) }},
	} {
		for _, x := range xs {
			if got, want := pair[0](float64(x)), pair[1](float64(x)); !near(got, want, 2e-13, 1e-300) {
				t.Fatalf("%s of %g is %g, want %g", name, x, got, want)
			}
		}
	}
}

func TestInterleaveAndBack(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, s := range Available() {
		for range 200 {
			channels, n := 1+random.IntN(20), random.IntN(300)
			step := n + random.IntN(3)
			small, planes := make([]int8, channels*step), make([]float32, channels*step)
			for i := range small {
				if i%step < n {
					small[i] = int8(random.Uint32())
					planes[i] = float32(small[i])
				}
			}
			cells, widened := make([]float32, channels*n+Slack), make([]float32, channels*n+Slack)
			s.Interleave(cells, planes, channels, step, n)
			s.InterleaveI8(widened, small, channels, step, n)
			for i := range channels * n {
				if want := planes[i%channels*step+i/channels]; cells[i] != want || widened[i] != want {
					t.Fatalf("%s, %d by %d: element %d is %g and %g, want %g", s.Name, channels, n, i, cells[i], widened[i], want)
				}
			}
			back := make([]float32, len(planes))
			if s.Deinterleave(back, cells, channels, step, n); !slices.Equal(back, planes) {
				t.Fatalf("%s, %d by %d: the planes came back changed", s.Name, channels, n)
			}
		}
	}
}

func TestChoose(t *testing.T) {
	if s, err := Choose("Portable"); s != Portable || err != nil {
		t.Errorf("got %v, %v", s, err)
	}
	if _, err := Choose("mmx"); err == nil {
		t.Error("an unknown kernel was accepted")
	}
}

func TestMomentsAreThePortableOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{0, 1, 3, 4, 5, 63, 1<<16 + 6} {
		xs := make([]float32, n)
		for i := range xs {
			xs[i] = float32(random.NormFloat64() * 1000)
		}
		wantSum, wantSquares := Moments(Portable, xs, 0.3)
		for _, s := range Available() {
			if sum, squares := Moments(s, xs, 0.3); sum != wantSum || squares != wantSquares {
				t.Errorf("%s, %d elements: %v and %v, want %v and %v", s.Name, n, sum, squares, wantSum, wantSquares)
			}
		}
	}
	if sum, squares := Moments(Available()[0], []float32{1, 2, 3, 4, 5}, 1); sum != 10 || squares != 30 {
		t.Errorf("got %v and %v, want 10 and 30", sum, squares)
	}
}
