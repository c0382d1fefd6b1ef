package ladder

import (
	"cmp"
	"math"
	"slices"

	"github.com/rung-ladder/rung/ladder/internal/plackett"
)

// Result is one rated match: who sat, and how each placed.
type Result struct {
	// Seats are indices into the field, each at most once.
	Seats []int
	// Ranks has a place for each seat: lower is better, and equal ranks draw.
	Ranks []int
}

// Standing is one version's place in a whole-history fit.
type Standing struct {
	// Rating is the fitted strength and its deviation. Standings are ordered
	// by Mu.
	Rating
	// Rank counts from 1. The true rank lies from RankLow to RankHigh with 95%
	// probability.
	Rank, RankLow, RankHigh int
}

// Fit returns the standing of each of a field of versions, numbered from 0, from
// a Plackett-Luce fit to all results at once. Unlike [RatingParams.Rate], it
// does not depend on the order of the results.
//
// Only versions for which ranked is true take a rank; the others, such as
// superseded ones, still carry what their matches say. Nil ranks all of them.
func (p RatingParams) Fit(field int, results []Result, ranked func(version int) bool) []Standing {
	scale := math.Sqrt2 * p.Beta // rating points to one unit of log-odds
	history := plackett.NewHistory(field)
	for _, r := range results {
		history.Add(r.Seats, r.Ranks)
	}
	posterior := history.Fit(p.PriorSigma / scale)

	var table []int
	for v := range field {
		if ranked == nil || ranked(v) {
			table = append(table, v)
		}
	}
	slices.SortStableFunc(table, func(a, b int) int { return cmp.Compare(posterior.Mode[b], posterior.Mode[a]) })
	deviation, low, high := posterior.Spread(table)

	standings := make([]Standing, field)
	for v := range standings {
		standings[v].Rating = Rating{p.PriorMu + scale*posterior.Mode[v], scale * deviation[v]}
	}
	for i, v := range table {
		s := &standings[v]
		s.Rank = i + 1
		s.RankLow, s.RankHigh = min(low[i], s.Rank), max(high[i], s.Rank)
	}
	return standings
}
