package graph

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

const draws = 20_000

// drawnCases each give many f32 numbers, of a known mean and variance.
var drawnCases = []struct {
	mean, variance float64
	build          func(b *builder) string
}{
	{3, 4. / 12, func(b *builder) string {
		return b.node("RandomUniform", attrs{"shape": []int{draws}, "low": 2.0, "high": 4.0})
	}},
	{0.5, 1. / 12, func(b *builder) string {
		return b.node("Cast", attrs{"to": 1}, b.node("RandomUniformLike", attrs{"dtype": 10}, b.input(tensor.New(tensor.I8, draws))))
	}},
	{-1, 0.25, func(b *builder) string {
		return b.node("RandomNormal", attrs{"shape": []int{2, draws}, "mean": -1.0, "scale": 0.5})
	}},
	{0, 1, func(b *builder) string {
		return b.node("RandomNormalLike", attrs{"seed": 1.0}, b.constant(tensor.New(tensor.F32, draws)))
	}},
	{0.25, 3. / 16, func(b *builder) string {
		return b.node("Bernoulli", nil, b.constant(vector(slices.Repeat([]float32{0.25}, draws)...)))
	}},
	{1.5, 0.75, func(b *builder) string {
		logits := shaped([]int{1, 4}, 100, float32(math.Inf(-1)), 101.09861, float32(math.Inf(-1)))
		return b.node("Cast", attrs{"to": 1}, b.node("Multinomial", attrs{"sample_size": draws}, b.input(logits)))
	}},
}

func drawOnce(t *testing.T, s *Session, lot Lot, inputs []*tensor.Tensor, need Need) []*tensor.Tensor {
	t.Helper()
	s.Draw(lot)
	outputs, _, err := s.Run(inputs, Limits{}, need)
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

// The digest pins what is drawn. If it changes, so do the results of matches.
func TestDrawsFollowTheirDistributionsOnEveryMachine(t *testing.T) {
	digest := sha256.New()
	for i, c := range drawnCases {
		b := new(builder)
		file := b.file(c.build(b))
		out := checkPaths(t, rand.New(rand.NewPCG(1, 1)), file, b.inputs)[0]
		digest.Write(out.Data)
		var mean, square float64
		for _, v := range tensor.View[float32](out) {
			mean, square = mean+float64(v)/float64(out.Len()), square+float64(v*v)/float64(out.Len())
		}
		if variance := square - mean*mean; math.Abs(mean-c.mean) > 0.03 || math.Abs(variance/c.variance-1) > 0.05 {
			t.Errorf("case %d has mean %g and variance %g, want %g and %g", i, mean, variance, c.mean, c.variance)
		}
	}
	if got, want := fmt.Sprintf("%x", digest.Sum(nil)), "4fbcc494f2000bdca05d6c860af1678d21b1843bc76142452fe11281401ec9df"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyTheLotDecidesADraw(t *testing.T) {
	b := new(builder)
	small := attrs{"shape": []int{4}}
	file := b.file(b.node("RandomUniform", small), b.node("Neg", nil, b.node("Neg", nil, b.node("RandomUniform", small))))
	g, seen := mustLoad(t, file, fastest()), map[string]bool{}
	used := g.NewSession()
	for _, lot := range []Lot{{}, {Seed: 1}, {Seat: 1}, {Turn: 1}} {
		both, second := drawOnce(t, used, lot, nil, Need{}), drawOnce(t, g.NewSession(), lot, nil, Need{Outputs: []bool{false, true}})[1]
		if seen[string(both[0].Data)], seen[string(both[1].Data)] = true, true; !slices.Equal(both[1].Data, second.Data) {
			t.Errorf("at %+v, a new session that skips one node draws otherwise", lot)
		}
	}
	if len(seen) != 8 {
		t.Errorf("two nodes at four lots drew %d results", len(seen))
	}
}

func TestEachRoundOfALoopDrawsAnew(t *testing.T) {
	b := new(builder)
	file := b.file(b.loop(2, b.constant(whole(3)), "", b.constant(vector(0)), func(_, condition, v string) []string {
		return []string{condition, v, b.node("RandomNormalLike", nil, v)}
	})[1])
	drawn := tensor.View[float32](checkPaths(t, rand.New(rand.NewPCG(1, 1)), file, nil)[0])
	if slices.Sort(drawn); len(slices.Compact(drawn)) != 3 {
		t.Errorf("drew %v", drawn)
	}
}

func TestAShapeMayBeDrawn(t *testing.T) {
	b := new(builder)
	size := b.node("Cast", attrs{"to": 7}, b.node("RandomUniform", attrs{"shape": []int{1}, "high": 1000.0}))
	s := mustLoad(t, b.file(b.node("ConstantOfShape", nil, size)), fastest()).NewSession()
	if first, second := drawOnce(t, s, Lot{}, nil, Need{})[0].Len(), drawOnce(t, s, Lot{Turn: 1}, nil, Need{})[0].Len(); first == second {
		t.Errorf("both turns drew %d", first)
	}
}
