package ladder

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomMatch has from 2 to 8 seats, and ties are common.
func randomMatch(rng *rand.Rand) (before []rating, ranks []int) {
	seats := 2 + rng.IntN(7)
	for range seats {
		before = append(before, rating{Mu: rng.Float64()*60 - 5, Sigma: 0.3 + rng.Float64()*8})
		ranks = append(ranks, 1+rng.IntN(seats))
	}
	return before, ranks
}

func TestFirstMatchOfTwoNewcomers(t *testing.T) {
	p := defaultRules().Rating
	after := p.rate([]rating{{p.PriorMu, p.PriorSigma}, {p.PriorMu, p.PriorSigma}}, []int{1, 2})
	variance := p.PriorSigma*p.PriorSigma + p.Tau*p.Tau
	gain := variance / math.Sqrt(2*(variance+p.Beta*p.Beta)) / 2
	if math.Abs(after[0].Mu-25-gain) > 1e-12 || math.Abs(after[1].Mu-25+gain) > 1e-12 || after[0].Sigma >= p.PriorSigma {
		t.Errorf("got %v, want a gain and a loss of %v", after, gain)
	}
}

func TestRatingIgnoresSeatOrderAndGapsInRanks(t *testing.T) {
	p, rng := defaultRules().Rating, rand.New(rand.NewPCG(1, 1))
	for range 500 {
		before, ranks := randomMatch(rng)
		want := p.rate(before, ranks)
		slices.Reverse(before)
		slices.Reverse(ranks)
		for i := range ranks {
			ranks[i] *= 3
		}
		got := p.rate(before, ranks)
		slices.Reverse(got)
		if !slices.EqualFunc(got, want, func(a, b rating) bool { return math.Abs(a.Mu-b.Mu)+math.Abs(a.Sigma-b.Sigma) < 1e-9 }) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestExtremeRatingsStayFinite(t *testing.T) {
	p := RatingRules{PriorSigma: 1, Beta: 0.001}
	for _, r := range p.rate([]rating{{1e6, 0.001}, {-1e6, 0.001}, {-1e6, 1e6}}, []int{3, 2, 1}) {
		if math.IsNaN(r.Mu) || math.IsInf(r.Mu, 0) || !(r.Sigma > 0) {
			t.Errorf("got %v", r)
		}
	}
}
