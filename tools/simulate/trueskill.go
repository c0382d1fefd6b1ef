package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/rung-ladder/rung/ladder"
)

const drawProbability = 0.10

// drawMargin is the gap in performance under which two seats draw.
func drawMargin(p ladder.RatingRules) float64 {
	return math.Sqrt2 * math.Erfinv(drawProbability) * math.Sqrt2 * p.Beta
}

// belief is a normal distribution by its natural parameters, in which a
// product is a sum.
type belief struct{ precision, weighted float64 }

func normal(mean, variance float64) belief { return belief{1 / variance, mean / variance} }

func (b belief) times(o belief) belief {
	return belief{b.precision + o.precision, b.weighted + o.weighted}
}
func (b belief) over(o belief) belief {
	return belief{b.precision - o.precision, b.weighted - o.weighted}
}
func (b belief) mean() float64     { return b.weighted / b.precision }
func (b belief) variance() float64 { return 1 / b.precision }

// blur adds independent noise of the given variance.
func (b belief) blur(variance float64) belief {
	keep := 1 / (1 + variance*b.precision)
	return belief{keep * b.precision, keep * b.weighted}
}

// trueSkill is TinyBrains' rating update, here only to be compared with.
// Neighbours in the ranking exchange messages until they agree.
func trueSkill(p ladder.RatingRules, before []ladder.Account, ranks []int) []ladder.Account {
	n := len(before)
	order := make([]int, n)
	skill, performance := make([]belief, n), make([]belief, n)
	for i, r := range before {
		order[i] = i
		skill[i] = normal(r.Mu, r.Sigma*r.Sigma+p.Tau*p.Tau)
		performance[i] = skill[i].blur(p.Beta * p.Beta)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })

	fromBelow, fromAbove := make([]belief, n), make([]belief, n)
	compare := func(k int) (change float64) {
		upper, lower := order[k], order[k+1]
		a, b := performance[upper].times(fromAbove[upper]), performance[lower].times(fromBelow[lower])
		c := math.Sqrt(a.variance() + b.variance())
		v, w := truncate((a.mean()-b.mean())/c, drawMargin(p)/c, ranks[upper] == ranks[lower])
		moved := func(x belief, sign float64) belief {
			return normal(x.mean()+sign*x.variance()/c*v, x.variance()*(1-x.variance()/(c*c)*w)).over(x)
		}
		was := fromBelow[upper]
		fromBelow[upper], fromAbove[lower] = moved(a, 1), moved(b, -1)
		return math.Abs(fromBelow[upper].weighted - was.weighted)
	}
	for range 10 {
		change := 0.0
		for k := range n - 1 {
			change = max(change, compare(k))
		}
		for k := n - 3; k >= 0; k-- {
			change = max(change, compare(k))
		}
		if change <= 1e-4 {
			break
		}
	}

	after := make([]ladder.Account, n)
	for i := range after {
		s := skill[i].times(fromAbove[i].times(fromBelow[i]).blur(p.Beta * p.Beta))
		after[i] = ladder.Account{Mu: s.mean(), Sigma: math.Sqrt(s.variance())}
	}
	return after
}

// truncate returns how far the mean of a unit normal at gap moves, and what
// share of its variance goes, once it is known to be above margin or, for a
// draw, within it.
func truncate(gap, margin float64, draw bool) (v, w float64) {
	density := func(x float64) float64 { return math.Exp(-x*x/2) / math.Sqrt(2*math.Pi) }
	below := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	if !draw {
		v = density(gap-margin) / below(gap-margin)
		return v, v * (v + gap - margin)
	}
	high, low := margin-math.Abs(gap), -margin-math.Abs(gap)
	mass := below(high) - below(low)
	v = (density(low) - density(high)) / mass
	return v * math.Copysign(1, gap), v*v + (high*density(high)-low*density(low))/mass
}
