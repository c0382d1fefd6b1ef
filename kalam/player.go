package kalam

import (
	"context"
	"encoding/json"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
)

// An Entrant can take a seat, in any number of matches at once. A
// [Shelf] and [Script] make them.
type Entrant interface {
	// Sit returns the player of one seat for one match.
	Sit(ctx context.Context, terms terms.Terms, seat int) (Player, error)
	// Sign writes in a seat's record what a replay needs to know the entrant again.
	Sign(record *envelope.Seat)
}

// A Player plays one seat of one match.
type Player interface {
	// Act answers the view of a turn. The action is valid until the next call,
	// and nil if the game's head says that the seat has nothing to decide. A
	// [*terms.Strike] is the player's own fault; any other error is the platform's.
	Act(ctx context.Context, turn int, view json.RawMessage) (json.RawMessage, error)
	// Log returns what the player has written for its owner.
	Log() []byte
	// Close ends the player once its match is over.
	Close() error
}
