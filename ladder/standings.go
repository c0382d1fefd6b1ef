package ladder

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/ladder/internal/plackett"
)

// tieGrain is what the finals' strengths are rounded to. Equal records then tie,
// and the last bits of the fit decide nothing.
const tieGrain = 1e-6

// A history gathers the matches that count, for the final standings.
type history struct {
	index   map[uuid.UUID]int
	results []result
	// roundStart is where the last round's results begin, and roundScores sums each version's scores in it.
	roundStart  int
	roundScores map[uuid.UUID]float64
}

func (h *history) add(line seasonlog.Line) {
	result := result{ranks: line.Ranks}
	for seat, version := range line.Versions {
		result.seats = append(result.seats, h.number(version))
		h.roundScores[version] += float64(line.Scores[seat])
	}
	h.results = append(h.results, result)
}

func (h *history) number(version uuid.UUID) int {
	if _, ok := h.index[version]; !ok {
		h.index[version] = len(h.index)
	}
	return h.index[version]
}

// A Place is a version's line in the final standings.
type Place struct {
	// Version is whose place it is.
	Version uuid.UUID
	// Strength is fitted to the matches that decide, or is a solo season's mean score.
	Strength float64
	// Deviation is that of Strength. It is zero in a solo season, as are RankLow and RankHigh.
	Deviation float64
	// RankLow is the best rank of the 95% interval, counted from 1.
	RankLow int
	// RankHigh is the worst.
	RankHigh int
	// Played says that it sat in a match that decides.
	Played bool

	tiebreak float64
}

// Final returns the ranked versions, best first, once a whole log has been folded. Strength
// never rises down the table. One that played no deciding match comes after all that did.
//
// Finals says that the log's last round was the finals. Their matches alone then
// decide, as byFinals reports, unless none of them counts. Equal strengths in the
// finals are parted by mean score, and then the earlier submission goes first.
func (l *Ledger) Final(ranked []uuid.UUID, finals bool) (places []Place, byFinals bool) {
	byFinals = finals && (l.solo || l.history.roundStart < len(l.history.results))
	for _, version := range ranked {
		account := l.Accounts[version]
		place := Place{Version: version, Strength: account.Shown, Played: account.Matches > 0}
		if l.solo || byFinals {
			place.Played = account.RoundMatches > 0
		}
		if byFinals {
			place.tiebreak = l.history.roundScores[version] / float64(max(account.RoundMatches, 1))
		}
		places = append(places, place)
	}
	if !l.solo && len(places) > 0 {
		l.fit(places, byFinals)
	}
	slices.SortFunc(places, better)
	for i := range places {
		p := &places[i]
		if i > 0 && !p.Played {
			p.Strength = min(p.Strength, places[i-1].Strength)
		}
		if p.RankLow > 0 {
			p.RankLow, p.RankHigh = min(p.RankLow, i+1), max(p.RankHigh, i+1)
		}
	}
	return places, byFinals
}

func (l *Ledger) fit(places []Place, byFinals bool) {
	results := l.history.results
	if byFinals {
		results = results[l.history.roundStart:]
	}
	played := lo.Associate(places, func(p Place) (int, bool) { return l.history.number(p.Version), p.Played })
	fit := l.rules.fit(len(l.history.index), results, func(v int) bool { return played[v] })
	for i := range places {
		p, s := &places[i], fit[l.history.number(places[i].Version)]
		p.Strength, p.Deviation = s.Mu, s.Sigma
		p.RankLow, p.RankHigh = s.rankLow, s.rankHigh
		if byFinals {
			p.Strength = math.Round(p.Strength/tieGrain) * tieGrain
		}
	}
}

func better(a, b Place) int {
	switch {
	case a.Played && !b.Played:
		return -1
	case b.Played && !a.Played:
		return 1
	}
	return cmp.Or(cmp.Compare(b.Strength, a.Strength), cmp.Compare(b.tiebreak, a.tiebreak), bytes.Compare(a.Version[:], b.Version[:]))
}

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
