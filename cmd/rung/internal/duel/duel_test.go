package duel

import (
	"testing"

	"github.com/rung-ladder/rung/internal/envelope"
)

func TestScorePair(t *testing.T) {
	ranked := func(ranks ...int) *envelope.Replay {
		return &envelope.Replay{EngineRanks: ranks, Scores: make([]int64, len(ranks))}
	}
	alone := func(score int64, forfeited bool) *envelope.Replay {
		return &envelope.Replay{EngineRanks: []int{1}, Scores: []int64{score}, Seats: []envelope.Seat{{Forfeited: forfeited}}}
	}
	for name, c := range map[string]struct {
		pair [2]*envelope.Replay
		want [2]float64
	}{
		"the first seat always wins": {[2]*envelope.Replay{ranked(1, 2), ranked(1, 2)}, [2]float64{1, 0}},
		"three seats":                {[2]*envelope.Replay{ranked(1, 2, 2), ranked(3, 1, 2)}, [2]float64{0.75, 1}},
		"alone":                      {[2]*envelope.Replay{alone(5, false), alone(9, false)}, [2]float64{0, 0}},
		"alone, B forfeits":          {[2]*envelope.Replay{alone(5, false), alone(9, true)}, [2]float64{1, 1}},
	} {
		if got := scorePair(c.pair); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
