package ladder

import (
	"cmp"
	"math"
	"slices"

	"github.com/rung-ladder/rung/ladder/internal/plackett"
)

// A result is one rated match: who sat, and how each placed.
type result struct {
	// seats are indices into the field, each at most once.
	seats []int
	// ranks has a place for each seat: lower is better, and equal ranks draw.
	ranks []int
}

// A standing is one version's place in a whole-history fit.
type standing struct {
	// rating is the fitted strength and its deviation. Standings are ordered
	// by Mu.
	rating
	// rank counts from 1. The true rank lies from rankLow to rankHigh with 95%
	// probability.
	rank, rankLow, rankHigh int
}

// fit returns the standing of each of a field of versions, numbered from 0, from
// a Plackett-Luce fit to all results at once. Unlike [RatingRules.rate], it
// does not depend on the order of the results.
//
// Only versions for which ranked is true take a rank; the others, such as
// superseded ones, still carry what their matches say. Nil ranks all of them.
func (p RatingRules) fit(field int, results []result, ranked func(version int) bool) []standing {
	scale := math.Sqrt2 * p.Beta // rating points to one unit of log-odds
	history := plackett.NewHistory(field)
	for _, r := range results {
		history.Add(r.seats, r.ranks)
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

	standings := make([]standing, field)
	for v := range standings {
		standings[v].rating = rating{p.PriorMu + scale*posterior.Mode[v], scale * deviation[v]}
	}
	for i, v := range table {
		s := &standings[v]
		s.rank = i + 1
		s.rankLow, s.rankHigh = min(low[i], s.rank), max(high[i], s.rank)
	}
	return standings
}
