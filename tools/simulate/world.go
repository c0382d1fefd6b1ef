package main

import (
	"math"
	"math/rand/v2"

	"github.com/rung-ladder/rung/ladder"
)

// scenario describes a field of entries whose true strengths are known.
type scenario struct {
	Name    string
	Entries int
	Seats   int
	// DrawMargin is the gap in performance under which neighbours draw, as a
	// multiple of the margin that TrueSkill assumes.
	DrawMargin float64
	// Late is the share of entries that arrive one by one during the season.
	Late float64
	// Cycle is the edge, in rating points, that each of three styles has over the next.
	Cycle float64
	// Gumbel draws luck as Plackett-Luce assumes it, not as TrueSkill does.
	Gumbel bool
}

// world plays matches by TrueSkill's own model, which favours it: strengths
// are drawn from its prior, and a performance is a strength plus normal noise.
type world struct {
	scenario
	params   ladder.RatingRules
	strength []float64
	rng      *rand.Rand
}

func newWorld(s scenario, seed uint64) *world {
	w := &world{scenario: s, params: ladder.DefaultSeason().Rules.Rating, rng: rand.New(rand.NewPCG(seed, 1))}
	for range s.Entries {
		w.strength = append(w.strength, w.params.PriorMu+w.params.PriorSigma*w.rng.NormFloat64())
	}
	return w
}

// lateGap is how many seats are played between two late arrivals.
const lateGap = 20

// arrived is how many entries are in the season after so many matches.
func (w *world) arrived(matches int) int {
	return min(w.Entries, w.Entries-int(w.Late*float64(w.Entries))+matches*w.Seats/lateGap)
}

// luck has a deviation of 1.
func (w *world) luck() float64 {
	if w.Gumbel {
		return -math.Log(w.rng.ExpFloat64()) * math.Sqrt(6) / math.Pi
	}
	return w.rng.NormFloat64()
}

func (w *world) play(seats []int) (ranks []int) {
	performance := make([]float64, len(seats))
	for i, entry := range seats {
		performance[i] = w.strength[entry] + w.params.Beta*w.luck()
		for _, rival := range seats {
			if (entry+1)%3 == rival%3 {
				performance[i] += w.Cycle / float64(len(seats)-1)
			}
		}
	}
	margin := w.DrawMargin * drawMargin(w.params)
	ranks = make([]int, len(seats))
	order := descending(performance)
	for place, i := range order {
		ranks[i] = place + 1
		if place > 0 && performance[order[place-1]]-performance[i] < margin {
			ranks[i] = ranks[order[place-1]]
		}
	}
	return ranks
}

// accuracy is Kendall's tau between a table's figures and the true strengths.
func (w *world) accuracy(figures []float64) float64 {
	agree := 0.0
	for i := range figures {
		for j := range i {
			if product := (figures[i] - figures[j]) * (w.strength[i] - w.strength[j]); product != 0 {
				agree += math.Copysign(1, product)
			}
		}
	}
	return agree / float64(len(figures)*(len(figures)-1)/2)
}

// coverage is the share of entries whose true rank is within their interval.
func (w *world) coverage(standings []ladder.Place) float64 {
	covered := 0
	for place, entry := range descending(w.strength) {
		if s := standings[entry]; s.RankLow <= place+1 && place+1 <= s.RankHigh {
			covered++
		}
	}
	return float64(covered) / float64(len(standings))
}
