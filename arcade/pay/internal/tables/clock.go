package tables

import (
	"slices"
	"time"
)

// A chessClock keeps a loser from stalling a game of turns until its pool is refunded.
// It holds the thinking time that each seat has left for the whole game. A limit
// on each turn would not do, since many slow moves would still reach the deadline.
//
// A seat with no time left is played by the scorer, so the rules still name the
// winner, however many seats there are. A game with ticks has a nil clock.
type chessClock []time.Duration

// newChessClock shares out three quarters of the time until the settlement
// deadline. The rest is for the scorer's moves, and for settling.
func newChessClock(seats int, untilDeadline time.Duration) chessClock {
	return slices.Repeat(chessClock{untilDeadline * 3 / 4 / time.Duration(seats)}, seats)
}

// spend charges the seats that are to move, and reports whether one has just run
// out. While all are to move, nobody is kept waiting, so nobody is charged.
func (c chessClock) spend(toMove []int, elapsed time.Duration) (ranOut bool) {
	if len(toMove) >= len(c) {
		return false
	}
	for _, seat := range toMove {
		ranOut = ranOut || c[seat] > 0 && c[seat] <= elapsed
		c[seat] -= elapsed
	}
	return ranOut
}

// left is how long a seat may still think, if its time is running.
func (c chessClock) left(toMove []int, seat int) (_ time.Duration, running bool) {
	if len(toMove) >= len(c) || !slices.Contains(toMove, seat) || c.out(seat) {
		return 0, false
	}
	return c[seat], true
}

func (c chessClock) out(seat int) bool { return c != nil && c[seat] <= 0 }

// toMove lists the seats that have a legal action.
func (g *game) toMove() (seats []int) {
	for seat, view := range g.Position.Views {
		if view.ToMove {
			seats = append(seats, seat)
		}
	}
	return seats
}

// onAutoplay reports whether the scorer plays a seat, by its holder's wish or for want of time.
func (t *table) onAutoplay(seat int) bool {
	return t.AutoplayUntil[seat] > time.Now().UnixMilli() || t.game != nil && t.game.clock.out(seat)
}
