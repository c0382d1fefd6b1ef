package ledger

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/ladder"
)

// A History gathers the matches that count, for the final standings.
type History struct {
	index   map[uuid.UUID]int
	results []ladder.Result
}

// Add takes in a match's line.
func (h *History) Add(line Line) {
	result := ladder.Result{Ranks: line.Ranks}
	for _, version := range line.Versions {
		result.Seats = append(result.Seats, h.number(version))
	}
	h.results = append(h.results, result)
}

func (h *History) number(version uuid.UUID) int {
	if h.index == nil {
		h.index = map[uuid.UUID]int{}
	}
	if _, ok := h.index[version]; !ok {
		h.index[version] = len(h.index)
	}
	return h.index[version]
}

// A Place is a version's line in the final standings.
type Place struct {
	Version uuid.UUID
	// Strength is fitted to the whole history, or is a solo season's mean score.
	Strength float64
	// RankLow and RankHigh bound the 95% interval. A solo season has none.
	RankLow, RankHigh int
}

// Final returns the ranked versions, best first. One that never played comes
// after all that did.
func (l *Ledger) Final(history *History, ranked []uuid.UUID) []Place {
	places := make([]Place, len(ranked))
	played := func(version uuid.UUID) int {
		if l.solo {
			return min(l.Accounts[version].RoundMatches, 1)
		}
		return min(l.Accounts[version].Matches, 1)
	}
	fitted := map[int]bool{}
	for i, version := range ranked {
		places[i] = Place{Version: version, Strength: l.Accounts[version].Shown}
		fitted[history.number(version)] = played(version) > 0
	}
	if !l.solo && len(ranked) > 0 {
		fit := l.params.Fit(len(history.index), history.results, func(v int) bool { return fitted[v] })
		for i, version := range ranked {
			s := fit[history.number(version)]
			places[i] = Place{version, s.Mu, s.RankLow, s.RankHigh}
		}
	}
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(played(b.Version)-played(a.Version), cmp.Compare(b.Strength, a.Strength), bytes.Compare(a.Version[:], b.Version[:]))
	})
	return places
}
