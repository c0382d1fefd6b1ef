package main

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/ladder"
)

// Every entry has its own owner, and all share one class and one board.
var (
	tinyBrains = policy{pair: pairAsTinyBrains, rate: trueSkill}
	rung       = policy{pair: pairAsRung, rate: ladder.RatingParams.Rate}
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
	pool := ladder.Pool{Params: s.params, Boards: []ladder.Board{{Seats: s.Seats}}}
	for entry := range s.arrived(len(s.results)) {
		id := strconv.Itoa(entry)
		pool.Contenders = append(pool.Contenders, ladder.Contender{
			ID: id, Owner: id, Rating: s.ratings[entry],
			Played: s.played[entry], InFlight: s.inFlight[entry], Want: s.want(entry), Spare: burst,
		})
	}
	remember := func(seats []int) {
		var past ladder.Pairing
		for _, entry := range seats {
			past.Seats = append(past.Seats, pool.Contenders[entry].ID)
		}
		pool.Recent = append(pool.Recent, past)
	}
	for _, result := range s.results[max(len(s.results)-recentMatches, 0):] {
		remember(result.Seats)
	}
	for _, seats := range s.queue {
		remember(seats)
	}
	for _, pairing := range ladder.Pair(pool, room, s.rng) {
		seats := make([]int, len(pairing.Seats))
		for i, id := range pairing.Seats {
			seats[i], _ = strconv.Atoi(id) // written by Itoa above
		}
		matches = append(matches, seats)
	}
	return matches
}
