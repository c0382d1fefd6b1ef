package main

import (
	"cmp"
	"slices"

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
	games            int
	ratings          []ladder.Rating
	played, inFlight []int
	queue            [][]int
	results          []ladder.Result
}

// policy is a way to run a ladder.
type policy struct {
	pair func(s *season, room int) [][]int
	rate func(p ladder.RatingParams, before []ladder.Rating, ranks []int) []ladder.Rating
}

func newSeason(w *world, games int) *season {
	return &season{
		world: w, games: games,
		ratings: slices.Repeat([]ladder.Rating{w.params.Prior()}, w.Entries),
		played:  make([]int, w.Entries), inFlight: make([]int, w.Entries),
	}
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
		ranks := s.play(seats)
		s.results = append(s.results, ladder.Result{Seats: seats, Ranks: ranks})
		before := make([]ladder.Rating, len(seats))
		for i, entry := range seats {
			before[i] = s.ratings[entry]
		}
		for i, after := range p.rate(s.params, before, ranks) {
			s.ratings[seats[i]] = after
			s.played[seats[i]]++
			s.inFlight[seats[i]]--
		}
	}
	return true
}

// liveAccuracy is that of the table ordered by shown rating.
func (s *season) liveAccuracy() float64 {
	shown := make([]float64, s.Entries)
	for i, r := range s.ratings {
		shown[i] = r.Shown()
	}
	return s.accuracy(shown)
}

// final returns the whole-history standings and their accuracy.
func (s *season) final() ([]ladder.Standing, float64) {
	standings := s.params.Fit(s.Entries, s.results, nil)
	mu := make([]float64, s.Entries)
	for i, standing := range standings {
		mu[i] = standing.Mu
	}
	return standings, s.accuracy(mu)
}

// descending returns the indices of values, from the largest value down.
func descending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}
