package ledger

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/ladder"
)

// tieGrain is what the finals' strengths are rounded to. Equal records then tie,
// and the last bits of the fit decide nothing.
const tieGrain = 1e-6

// A History gathers the matches that count, for the final standings.
type History struct {
	index   map[uuid.UUID]int
	results []ladder.Result
	// roundStart is where the last round's results begin, and roundScores sums each version's scores in it.
	roundStart  int
	roundScores map[uuid.UUID]float64
}

// NewHistory returns an empty history.
func NewHistory() *History {
	return &History{index: map[uuid.UUID]int{}, roundScores: map[uuid.UUID]float64{}}
}

// Add takes in the next line of a log that book is folding.
func (h *History) Add(book *Ledger, line Line) {
	if line.Kind == Round {
		h.roundStart = len(h.results)
		clear(h.roundScores)
	}
	if !book.Counts(line) {
		return
	}
	result := ladder.Result{Ranks: line.Ranks}
	for seat, version := range line.Versions {
		result.Seats = append(result.Seats, h.number(version))
		h.roundScores[version] += float64(line.Scores[seat])
	}
	h.results = append(h.results, result)
}

func (h *History) number(version uuid.UUID) int {
	if _, ok := h.index[version]; !ok {
		h.index[version] = len(h.index)
	}
	return h.index[version]
}

// A Place is a version's line in the final standings.
type Place struct {
	Version uuid.UUID
	// Strength is fitted to the matches that decide, or is a solo season's mean score.
	Strength, Deviation float64
	// RankLow and RankHigh bound the 95% interval. A solo season has none.
	RankLow, RankHigh int
	// Played says that it sat in a match that decides.
	Played bool

	tiebreak float64
}

// Final returns the ranked versions, best first, so that strength never rises down
// the table. One that played no deciding match comes after all that did.
//
// Finals says that the log's last round was the finals. Their matches alone then
// decide, as byFinals reports, unless none of them counts. Equal strengths in the
// finals are parted by mean score, and then the earlier submission goes first.
func (l *Ledger) Final(history *History, ranked []uuid.UUID, finals bool) (places []Place, byFinals bool) {
	byFinals = finals && (l.solo || history.roundStart < len(history.results))
	for _, version := range ranked {
		account := l.Accounts[version]
		place := Place{Version: version, Strength: account.Shown, Played: account.Matches > 0}
		if l.solo || byFinals {
			place.Played = account.RoundMatches > 0
		}
		if byFinals {
			place.tiebreak = history.roundScores[version] / float64(max(account.RoundMatches, 1))
		}
		places = append(places, place)
	}
	if !l.solo && len(places) > 0 {
		l.fit(history, places, byFinals)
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

func (l *Ledger) fit(history *History, places []Place, byFinals bool) {
	results := history.results
	if byFinals {
		results = results[history.roundStart:]
	}
	played := map[int]bool{}
	for _, p := range places {
		played[history.number(p.Version)] = p.Played
	}
	fit := l.params.Fit(len(history.index), results, func(v int) bool { return played[v] })
	for i := range places {
		p, s := &places[i], fit[history.number(places[i].Version)]
		p.Strength, p.Deviation = s.Mu, s.Sigma
		p.RankLow, p.RankHigh = s.RankLow, s.RankHigh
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
