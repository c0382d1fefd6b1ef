package ladder

import "math"

// Rating is a belief about a version's strength: a mean and its deviation.
type Rating struct {
	Mu    float64 `json:"mu"`
	Sigma float64 `json:"sigma"`
}

// Shown is the figure that tables are ordered by, one that the true strength
// very likely exceeds.
func (r Rating) Shown() float64 { return r.Mu - 3*r.Sigma }

// RatingParams set the scale of a season's ratings.
type RatingParams struct {
	// PriorMu and PriorSigma are where a first version starts.
	PriorMu, PriorSigma float64
	// Beta is the deviation of one performance from the true strength.
	Beta float64
	// Tau is added to each deviation before a match, so that no rating freezes.
	Tau float64
}

// DefaultRatingParams returns the scale that OpenSkill and TinyBrains share.
func DefaultRatingParams() RatingParams {
	return RatingParams{PriorMu: 25, PriorSigma: 25.0 / 3, Beta: 25.0 / 6, Tau: 25.0 / 300}
}

// Prior is the rating of a version that has not played.
func (p RatingParams) Prior() Rating { return Rating{p.PriorMu, p.PriorSigma} }

// leastVarianceKept stops one match from making a variance zero or negative.
const leastVarianceKept = 1e-4

// Rate returns the ratings after one match, by Weng and Lin's Plackett-Luce
// update. ranks[i] is the place of the seat rated before[i]: lower is better,
// and equal ranks draw.
func (p RatingParams) Rate(before []Rating, ranks []int) []Rating {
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

	after := make([]Rating, n)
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
		after[i] = Rating{
			Mu:    r.Mu + surprise*variance[i]/c,
			Sigma: sigma * math.Sqrt(max(1-shrink, leastVarianceKept)),
		}
	}
	return after
}
