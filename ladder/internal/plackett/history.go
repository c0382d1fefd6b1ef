// Package plackett fits the Plackett-Luce model to a whole history of matches.
//
// A match is read as a series of contests: everyone contests first place, the
// rest contest second, and so on, each winning with odds exp(strength). Draws
// take Efron's approximation, under which a draw between two is a win each.
// Strengths have a normal prior whose width is learned from the field.
package plackett

import (
	"cmp"
	"math"
	"slices"
)

// History is a set of matches among players numbered from 0.
type History struct {
	players int
	seats   []seat // of all matches, each match in order of rank
	starts  []int  // match m has seats[starts[m]:starts[m+1]]
	pairs   []pair // every two players who met
	pairOf  map[pair]int32
}

type seat struct{ player, rank int32 }

type pair struct{ a, b int32 }

func NewHistory(players int) *History {
	return &History{players: players, starts: []int{0}, pairOf: map[pair]int32{}}
}

// Add records a match. Lower ranks are better.
func (h *History) Add(players, ranks []int) {
	start := len(h.seats)
	for i, player := range players {
		h.seats = append(h.seats, seat{int32(player), int32(ranks[i])})
	}
	match := h.seats[start:]
	slices.SortFunc(match, func(a, b seat) int { return cmp.Compare(a.rank, b.rank) })
	h.starts = append(h.starts, len(h.seats))
	for i, a := range match {
		for _, b := range match[:i] {
			key := meeting(a, b)
			if _, met := h.pairOf[key]; !met {
				h.pairOf[key] = int32(len(h.pairs))
				h.pairs = append(h.pairs, key)
			}
		}
	}
}

func meeting(a, b seat) pair { return pair{min(a.player, b.player), max(a.player, b.player)} }

// slope is the log-likelihood at some strengths, with its derivatives.
type slope struct {
	likelihood float64
	gradient   []float64
	// The negated Hessian is the Laplacian of the graph of meetings, with
	// these weights on History.pairs.
	curvature []float64
}

func (h *History) slopeAt(strength []float64) slope {
	s := slope{gradient: make([]float64, h.players), curvature: make([]float64, len(h.pairs))}
	odds := make([]float64, h.players)
	for i, x := range strength {
		odds[i] = math.Exp(x)
	}
	var chance, joint []float64
	for m := range len(h.starts) - 1 {
		match := h.seats[h.starts[m]:h.starts[m+1]]
		n := len(match)
		chance = slices.Grow(chance[:0], n)[:n]
		joint = slices.Grow(joint[:0], n*n)[:n*n]
		clear(joint)

		first, end := 0, 0 // the seats that share the place being contested
		for place, winner := range match {
			if place == end {
				for first = place; end < n && match[end].rank == winner.rank; {
					end++
				}
			}
			total := 0.0
			for i := first; i < n; i++ {
				chance[i] = odds[match[i].player]
				if i < end {
					chance[i] *= float64(end-place) / float64(end-first)
				}
				total += chance[i]
			}
			s.likelihood += strength[winner.player] - math.Log(total)
			s.gradient[winner.player]++
			for i := first; i < n; i++ {
				chance[i] /= total
				s.gradient[match[i].player] -= chance[i]
				for j := first; j < i; j++ {
					joint[i*n+j] += chance[i] * chance[j]
				}
			}
		}
		for i, a := range match {
			for j, b := range match[:i] {
				s.curvature[h.pairOf[meeting(a, b)]] += joint[i*n+j]
			}
		}
	}
	return s
}
