package kalam

import (
	"cmp"
	"context"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
)

// Conform plays a replay's match again, with an entrant for each seat, and
// returns a [*playlog.Difference] unless every action, strike and the result are the
// same. A replay without terms is played on the game's.
//
// A seat that was ruled too slow forfeits on the recorded turn, without running.
func Conform(ctx context.Context, game *cartridge.Game, recorded *envelope.Replay, entrants []Entrant) error {
	board, err := cartridge.ParseBoard("the replay's map", recorded.Board)
	if err != nil {
		return err
	}
	match := Match{Board: board, Seed: recorded.Seed, Terms: game.Terms(), Again: true}
	match.Terms.MaxTurns = recorded.MaxTurns
	match.Terms.StrikeCeiling = cmp.Or(recorded.StrikeCeiling, match.Terms.StrikeCeiling)
	if recorded.Terms != nil {
		match.Terms = *recorded.Terms
	}
	for i, entrant := range entrants {
		match.Seats = append(match.Seats, Seat{Entrant: entrant})
		if i < len(recorded.Seats) {
			match.Seats[i].MaxWork = recorded.Seats[i].MaxWork
			match.Seats[i].Ruling = recorded.Seats[i].Ruling()
		}
	}
	outcome, err := Play(ctx, game, match)
	if err != nil {
		return err
	}
	return playlog.Compare(recorded, outcome.Replay)
}
