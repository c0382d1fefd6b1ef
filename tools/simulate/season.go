package main

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/ladder"
)

// Both policies work under TinyBrains' default demand.
const (
	queueDepth   = 64
	burst        = 8
	steadyCap    = 2
	settledSigma = 3.0
)

// season is the state that both policies share: a queue of matches, played
// and rated in order.
type season struct {
	*world
	// games, if set, is the number of matches that a round owes each entry.
	games int
	// book has the results that Rung's policy has rated.
	book             *ladder.Ledger
	ratings          []ladder.Account
	played, inFlight []int
	queue            [][]int
	results          [][]int
}

// policy is a way to run a ladder.
type policy struct {
	pair func(s *season, room int) [][]int
	rate func(s *season, seats, ranks []int) []ladder.Account
}

func newSeason(w *world, games int) *season {
	s := &season{
		world: w, games: games, book: ladder.NewLedger(w.params, false, nil),
		played: make([]int, w.Entries), inFlight: make([]int, w.Entries),
	}
	for entry := range w.Entries {
		s.ratings = append(s.ratings, s.fold(seasonlog.Line{Kind: seasonlog.Enter, Versions: idsOf(entry)})...)
	}
	return s
}

// idsOf names entries as the ladder does, and entryOf undoes that.
func idsOf(entries ...int) []uuid.UUID {
	ids := make([]uuid.UUID, len(entries))
	for i, entry := range entries {
		binary.BigEndian.PutUint32(ids[i][:], uint32(entry))
	}
	return ids
}

func entryOf(id uuid.UUID) int { return int(binary.BigEndian.Uint32(id[:])) }

func (s *season) fold(line seasonlog.Line) []ladder.Account {
	_, after, err := s.book.Fold(line)
	if err != nil {
		panic(err) // The simulator wrote the line itself.
	}
	return after
}

// want is how many more matches an entry is owed now.
func (s *season) want(entry int) int {
	owed := 0
	switch {
	case s.games > 0:
		owed = min(burst, s.games-s.played[entry])
	case s.played[entry] < burst:
		owed = burst
	case s.ratings[entry].Sigma > settledSigma:
		owed = steadyCap
	}
	return max(owed-s.inFlight[entry], 0)
}

// batch is how many matches finish between two ticks of the pairing clock.
const batch = 8

// settled reports whether 95% of the entries are owed no more matches.
func (s *season) settled() bool {
	owed := 0
	for entry := range s.Entries {
		if s.want(entry)+s.inFlight[entry] > 0 {
			owed++
		}
	}
	return owed*20 <= s.Entries
}

// run plays on until the season has so many results. It returns false if
// nobody is owed a match before that.
func (s *season) run(p policy, matches int) bool {
	for len(s.results) < matches {
		if len(s.results)%batch == 0 || len(s.queue) == 0 {
			for _, seats := range p.pair(s, queueDepth-len(s.queue)) {
				s.queue = append(s.queue, seats)
				for _, entry := range seats {
					s.inFlight[entry]++
				}
			}
		}
		if len(s.queue) == 0 {
			return false
		}
		seats := s.queue[0]
		s.queue = s.queue[1:]
		s.results = append(s.results, seats)
		for i, after := range p.rate(s, seats, s.play(seats)) {
			s.ratings[seats[i]] = after
			s.played[seats[i]]++
			s.inFlight[seats[i]]--
		}
	}
	return true
}

// liveAccuracy is that of the table ordered by shown rating.
func (s *season) liveAccuracy() float64 {
	shown := lo.Map(s.ratings, func(r ladder.Account, _ int) float64 { return r.Mu - 3*r.Sigma })
	return s.accuracy(shown)
}

// final returns the whole-history standings and their accuracy.
func (s *season) final() ([]ladder.Place, float64) {
	places, _ := s.book.Final(slices.SortedFunc(maps.Keys(s.book.Accounts), func(a, b uuid.UUID) int { return entryOf(a) - entryOf(b) }), false)
	standings, strengths := make([]ladder.Place, s.Entries), make([]float64, s.Entries)
	for _, place := range places {
		entry := entryOf(place.Version)
		standings[entry], strengths[entry] = place, place.Strength
	}
	return standings, s.accuracy(strengths)
}

// descending returns the indices of values, from the largest value down.
func descending(values []float64) []int {
	order := lo.Range(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}
