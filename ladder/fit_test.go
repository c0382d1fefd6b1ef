package ladder

import (
	"math"
	"math/rand/v2"
	"testing"
)

// playedOut plays by the fit's own model. Version i has strength i/10.
func playedOut(rng *rand.Rand, versions, matches int) (results []result) {
	for range matches {
		r := result{seats: rng.Perm(versions)[:2+rng.IntN(3)]}
		var performance []float64
		for _, v := range r.seats {
			performance = append(performance, float64(v)/10-math.Log(rng.ExpFloat64()))
		}
		for _, own := range performance {
			rank := 1
			for _, other := range performance {
				if other > own {
					rank++
				}
			}
			r.ranks = append(r.ranks, rank)
		}
		results = append(results, r)
	}
	return results
}

func TestFitRecoversStrengthsInAnyOrderOfPlay(t *testing.T) {
	p, rng := defaultRules().Rating, rand.New(rand.NewPCG(3, 3))
	results := playedOut(rng, 20, 6000)
	want := p.fit(20, results, nil)
	for v, s := range want {
		if truth := 25 + (float64(v)/10-0.95)*math.Sqrt2*p.Beta; math.Abs(s.Mu-truth) > 4*s.Sigma || s.Sigma > 0.5 {
			t.Errorf("version %d: %+v, but its strength is %.2f", v, s, truth)
		}
	}
	rng.Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
	for v, s := range p.fit(20, results, nil) {
		if w := want[v]; math.Abs(s.Mu-w.Mu) > 1e-6 || s.rank != w.rank || s.rankLow != w.rankLow || s.rankHigh != w.rankHigh {
			t.Errorf("version %d: %+v after shuffling, %+v before", v, s, w)
		}
	}
}

func TestFitOfFieldsThatSayLittle(t *testing.T) {
	p := defaultRules().Rating
	if got := p.fit(0, nil, nil); len(got) != 0 {
		t.Errorf("no versions: %v", got)
	}
	// Version 0 never loses, 2 never plays, and 3 is not ranked.
	var results []result
	for range 200 {
		results = append(results, result{[]int{0, 1}, []int{1, 2}}, result{[]int{1, 3}, []int{1, 1}})
	}
	got := p.fit(4, results, func(v int) bool { return v != 3 })
	if got[0].rank != 1 || got[1].rank != 3 || got[3].rank != 0 || got[2].rankLow != 1 || got[2].rankHigh != 3 || !(got[0].Mu < 200) {
		t.Errorf("got %+v", got)
	}
}
