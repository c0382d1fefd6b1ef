package kalam

import (
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
)

// The room for a match's deltas is divided so that no play can overfill it.
// A quarter is a pool, and nobody pays until it is used up: an honest match
// seldom gets that far. A quarter is spread over the turns, and is free too. The
// other half is the seats' shares. A seat pays from its share for what its action
// adds to a turn's delta beyond its part of the free bytes.

func (r *Referee) pool() int { return r.game.DeltaRoom() / 4 }

// freeBytes is the weight of a delta for which nobody pays. It covers plain
// actions even where the room does not, since a result matters more than its frames.
func (r *Referee) freeBytes(match int) int {
	turns := max(r.terms.MaxTurns, 1)
	plain := r.game.PlainWeight() * (len(r.records[match].seats) + 1)
	return max(r.game.DeltaRoom()/4/turns, min(plain, envelope.MaxDeltaBytes/turns))
}

// share is what each seat of a match may pay in all.
func (r *Referee) share(match int) int { return r.game.DeltaRoom() / 2 / len(r.records[match].seats) }

// chargeable reports whether the seats of a match must pay for a delta.
func (r *Referee) chargeable(match int, delta []byte) bool {
	weight := r.game.Weigh(delta)
	return weight > r.freeBytes(match) && r.records[match].deltaWeight+weight > r.pool()
}

// price returns what a seat pays for an action that turns one delta into another,
// and whether it can.
func (r *Referee) price(action cartridge.Action, without, with []byte) (bytes int, fits bool) {
	m := &r.records[action.Match]
	bytes = r.game.Weigh(with) - r.game.Weigh(without) - r.freeBytes(action.Match)/(len(m.seats)+1)
	if bytes <= 0 {
		return 0, true
	}
	return bytes, m.seats[action.Seat].bytes+bytes <= r.share(action.Match)
}

// leavesRoom reports whether a match can take a delta and still play all its
// turns, with deltas as long as a silent turn's. It matters where those are long.
func (r *Referee) leavesRoom(match int, delta, silent []byte) bool {
	later := (r.terms.MaxTurns - r.turn - 1) * (len(silent) + len(","))
	return r.records[match].deltaBytes+len(delta)+later <= envelope.MaxDeltaBytes
}
