package ladder

import "math"

// A rating is a belief about a version's strength: a mean and its deviation.
type rating struct {
	Mu    float64 `json:"mu"`
	Sigma float64 `json:"sigma"`
}

// leastVarianceKept stops one match from making a variance zero or negative.
const leastVarianceKept = 1e-4

// rate returns the ratings after one match, by Weng and Lin's Plackett-Luce
// update. ranks[i] is the place of the seat rated before[i]: lower is better,
// and equal ranks draw.
func (p RatingRules) rate(before []rating, ranks []int) []rating {
	n := len(before)
	variance := make([]float64, n)
	spread, top := 0.0, math.Inf(-1)
	for i, r := range before {
		variance[i] = r.Sigma*r.Sigma + p.Tau*p.Tau
		spread += variance[i] + p.Beta*p.Beta
		top = max(top, r.Mu)
	}
	c := math.Sqrt(spread)

	// The floor keeps a weight above zero under any season's parameters.
	weight := make([]float64, n)
	for i, r := range before {
		weight[i] = math.Exp(max((r.Mu-top)/c, -700))
	}
	// Place q is contested by everyone who finished at q or lower, and is
	// shared by those who drew there.
	field, sharers := make([]float64, n), make([]float64, n)
	for q := range n {
		for i := range n {
			if ranks[i] >= ranks[q] {
				field[q] += weight[i]
			}
			if ranks[i] == ranks[q] {
				sharers[q]++
			}
		}
	}

	after := make([]rating, n)
	for i, r := range before {
		surprise, information := 1/sharers[i], 0.0
		for q := range n {
			if ranks[q] <= ranks[i] {
				chance := weight[i] / field[q]
				surprise -= chance / sharers[q]
				information += chance * (1 - chance) / sharers[q]
			}
		}
		sigma := math.Sqrt(variance[i])
		shrink := information * variance[i] / spread * sigma / c
		after[i] = rating{
			Mu:    r.Mu + surprise*variance[i]/c,
			Sigma: sigma * math.Sqrt(max(1-shrink, leastVarianceKept)),
		}
	}
	return after
}
