package envelope

import (
	"slices"

	"github.com/samber/lo"
)

// Ranks returns the final order, as ratings read it: lower is better, and equal
// ranks tie. A seat that did not forfeit keeps the cartridge's rank, and one that
// did has a rank above the number of seats. Show people [Replay.Places].
//
// Among those that forfeited, the one that lasted more of its own moves is ahead.
// A replay that records no such moves leaves them in the cartridge's order.
func (r *Replay) Ranks() []int {
	ranks := slices.Clone(r.EngineRanks)
	for _, seat := range r.Seats {
		if !seat.Forfeited || seat.Seat < 0 || seat.Seat >= len(ranks) {
			continue
		}
		if seat.ForfeitMove > 0 {
			ranks[seat.Seat] = 1 + r.forfeitsAfter(seat.ForfeitMove)
		}
		ranks[seat.Seat] += len(ranks)
	}
	return ranks
}

func (r *Replay) forfeitsAfter(move int) (count int) {
	for _, seat := range r.Seats {
		if seat.Forfeited && seat.ForfeitMove > move {
			count++
		}
	}
	return count
}

// Places is [Places] of the replay's final ranks.
func (r *Replay) Places() []int { return Places(r.Ranks()) }

// Places renumbers ranks from 1 to at most their number, in the same order: a
// seat's place is 1 more than the number of seats ahead of it.
func Places(ranks []int) []int {
	sorted := slices.Sorted(slices.Values(ranks))
	return lo.Map(ranks, func(rank int, _ int) int { return 1 + slices.Index(sorted, rank) })
}
