package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/ladder"
)

// Every entry has its own owner, and all share one class and one board.
var (
	tinyBrains = policy{pair: pairAsTinyBrains, rate: rateAsTinyBrains}
	rung       = policy{pair: pairAsRung, rate: rateAsRung}
)

// pairAsTinyBrains serves each entry's whole want in turn, against the nearest
// rivals that still want a match.
func pairAsTinyBrains(s *season, room int) (matches [][]int) {
	present := s.arrived(len(s.results))
	want, hosts := make([]int, present), make([]int, present)
	for entry := range present {
		want[entry], hosts[entry] = s.want(entry), entry
	}
	slices.SortStableFunc(hosts, func(a, b int) int {
		return cmp.Or(cmp.Compare(want[b], want[a]), cmp.Compare(s.played[a], s.played[b]))
	})
	for _, host := range hosts {
		for want[host] > 0 && len(matches) < room {
			seats := []int{host}
			for len(seats) < s.Seats {
				seats = append(seats, nearestRival(s, seats, want))
			}
			for _, entry := range seats {
				want[entry] = max(want[entry]-1, 0)
			}
			matches = append(matches, seats)
		}
	}
	return matches
}

func nearestRival(s *season, seats, want []int) int {
	var free, wanting []int
	for _, entry := range s.rng.Perm(len(want)) {
		if !slices.Contains(seats, entry) {
			free = append(free, entry)
			if want[entry] > 0 {
				wanting = append(wanting, entry)
			}
		}
	}
	if len(wanting) > 0 {
		free = wanting
	}
	distance := func(entry int) float64 {
		if s.played[entry] == 0 {
			return 0
		}
		return math.Abs(s.ratings[seats[0]].Mu-s.ratings[entry].Mu) / (1 + s.ratings[entry].Sigma)
	}
	return slices.MinFunc(free, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
}

// recentMatches is how far back the server looks when it pairs.
const recentMatches = 256

func pairAsRung(s *season, room int) (matches [][]int) {
	pool := ladder.Pool{Boards: []ladder.Board{{Seats: s.Seats}}}
	for entry := range s.arrived(len(s.results)) {
		id := idsOf(entry)[0]
		pool.Contenders = append(pool.Contenders, ladder.Contender{
			ID: id, Owner: id, Account: s.ratings[entry], InFlight: s.inFlight[entry], Want: s.want(entry), Spare: burst,
		})
	}
	for _, seats := range slices.Concat(s.results[max(len(s.results)-recentMatches, 0):], s.queue) {
		pool.Recent = append(pool.Recent, ladder.Pairing{Seats: idsOf(seats...)})
	}
	for _, pairing := range ladder.Pair(pool, ladder.Rules{Rating: s.params}, room, s.rng) {
		seats := lo.Map(pairing.Seats, func(id uuid.UUID, _ int) int { return entryOf(id) })
		matches = append(matches, seats)
	}
	return matches
}

func rateAsRung(s *season, seats, ranks []int) []ladder.Account {
	return s.fold(seasonlog.Line{
		Kind: seasonlog.Match, MatchID: new(uuid.UUID), Versions: idsOf(seats...), Ranks: ranks, Scores: make([]int64, len(seats)),
	})
}

func rateAsTinyBrains(s *season, seats, ranks []int) []ladder.Account {
	before := lo.Map(seats, func(entry int, _ int) ladder.Account { return s.ratings[entry] })
	return trueSkill(s.params, before, ranks)
}
