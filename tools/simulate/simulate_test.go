package main

import (
	"math"
	"testing"

	"github.com/rung-ladder/rung/ladder"
)

// The peer must be the real one: these are the figures of PyPI's trueskill.
func TestTrueSkill(t *testing.T) {
	p := ladder.DefaultSeason().Rules.Rating
	for _, c := range []struct {
		before []ladder.Account
		ranks  []int
		want   []float64
	}{
		{[]ladder.Account{{Mu: p.PriorMu, Sigma: p.PriorSigma}, {Mu: p.PriorMu, Sigma: p.PriorSigma}}, []int{1, 2}, []float64{29.395832, 7.171476, 20.604168, 7.171476}},
		{[]ladder.Account{{Mu: p.PriorMu, Sigma: p.PriorSigma}, {Mu: p.PriorMu, Sigma: p.PriorSigma}}, []int{1, 1}, []float64{25, 6.457520, 25, 6.457520}},
		{
			[]ladder.Account{{Mu: 28, Sigma: 5}, {Mu: 25, Sigma: 8}, {Mu: 22, Sigma: 3}}, []int{1, 2, 2},
			[]float64{29.496435, 4.478341, 22.278356, 4.907225, 21.844002, 2.808927},
		},
	} {
		for i, r := range trueSkill(p, c.before, c.ranks) {
			if math.Abs(r.Mu-c.want[2*i])+math.Abs(r.Sigma-c.want[2*i+1]) > 1e-4 {
				t.Errorf("%v, ranks %v: seat %d is %v", c.before, c.ranks, i, r)
			}
		}
	}
}

func TestStandingsSettleSooner(t *testing.T) {
	c := compare(scenarios[0], 3, 0)
	if c.ourMatches == 0 || c.share() > 2.0/3 || c.coverage < 0.93 {
		t.Errorf("got %+v", c)
	}
}
