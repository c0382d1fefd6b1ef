package envelope_test

import (
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/envelope"
)

func TestPlacesRunFromOneWhoeverForfeits(t *testing.T) {
	const stays, unrecorded = -1, 0
	for name, c := range map[string]struct{ engine, forfeitMoves, places []int }{
		"the leader forfeits":       {[]int{1, 2, 3}, []int{9, stays, stays}, []int{3, 1, 2}},
		"two on the same move":      {[]int{1, 2, 3}, []int{5, stays, 5}, []int{2, 1, 2}},
		"one lasts longer":          {[]int{1, 2, 3}, []int{5, 6, stays}, []int{3, 2, 1}},
		"all on the same move":      {[]int{2, 1}, []int{5, 5}, []int{1, 1}},
		"a tie among those staying": {[]int{1, 2, 2, 4}, []int{5, stays, stays, stays}, []int{4, 1, 1, 3}},
		"semantics 1":               {[]int{3, 1, 2}, []int{unrecorded, unrecorded, stays}, []int{3, 2, 1}},
	} {
		replay := envelope.Replay{EngineRanks: c.engine}
		for seat, move := range c.forfeitMoves {
			replay.Seats = append(replay.Seats, envelope.Seat{Seat: seat, Forfeited: move != stays, ForfeitMove: max(move, 0)})
		}
		if got := replay.Places(); !slices.Equal(got, c.places) {
			t.Errorf("%s: places %v, want %v", name, got, c.places)
		}
	}
}
