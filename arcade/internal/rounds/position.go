package rounds

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Position is a round between two transitions. It never changes, except that
// its views are filled in when first needed.
type Position struct {
	// Kept is what the rules need to go on.
	Kept   json.RawMessage `json:"kept"`
	State  json.RawMessage `json:"state"`
	Result json.RawMessage `json:"result,omitempty"`
	// Turn changes when the seats face a new decision.
	Turn   int             `json:"turn"`
	Views  []View          `json:"views,omitempty"`
	Public json.RawMessage `json:"public,omitempty"`

	// events are those of the transition that led here, as a JSON list.
	events json.RawMessage
	// unwatched is set on the positions of a table with no spectators. Rules may then leave out Public.
	unwatched bool
	// wave spares a game in JavaScript the reading of Kept.
	wave *wave
	// given are the views as the referee gave them, which spares the next one a call.
	given []cartridge.View
}

// A View is what one seat sees, and may do.
type View struct {
	State    json.RawMessage   `json:"state"`
	Legal    []json.RawMessage `json:"legal"`
	Feedback json.RawMessage   `json:"feedback,omitempty"`
	ToMove   bool              `json:"toMove"`
	// forfeited is set for a seat that the referee will not ask again.
	forfeited bool
}

func isAsked(v View) bool { return v.ToMove }

// rest leaves the seat nothing to do.
func (v *View) rest() { v.ToMove, v.Legal = false, []json.RawMessage{} }

func blankViews(seats int) []View {
	return slices.Repeat([]View{{Legal: []json.RawMessage{}}}, seats)
}

// Look fills in the position's views, if they are not there yet.
func (r *Round) Look(ctx context.Context) error {
	if r.Position.Views != nil {
		return nil
	}
	return r.game.rules().look(ctx, r.Position)
}

// Observe returns what the seat of that index knows.
func (r *Round) Observe(ctx context.Context, seat int) (arcade.Observation, error) {
	if err := r.Look(ctx); err != nil {
		return arcade.Observation{}, err
	}
	return r.Observation(seat), nil
}

// Observation is Observe for a round that has its views. Until the end it hashes only
// what the seat sees: the hash of the whole state would confirm a guess at its secrets.
func (r *Round) Observation(seat int) arcade.Observation {
	v := r.Position.Views[seat]
	o := arcade.Observation{
		MatchID: r.MatchID, SeatID: r.Roster[seat].SeatID, SchemaVersion: arcade.WireVersion,
		StateSequence: r.StateSequence, EventSequence: r.EventSequence,
		VisibleState: v.State, LegalActions: v.Legal, Feedback: v.Feedback, Events: []arcade.Event{},
	}
	if r.Ended {
		o.LegalActions, o.StateHash = []json.RawMessage{}, Hash(r.Position.State)
	} else {
		o.StateHash = Hash(v.State)
	}
	if r.Mode == arcade.TurnBased {
		o.Turn = new(r.StateSequence + 1)
	} else {
		o.Tick = new(r.Ticks)
	}
	return o
}

// Forfeited reports whether the round goes on without a seat, as far as its views tell.
func (r *Round) Forfeited(seat int) bool {
	return r.Position.Views != nil && r.Position.Views[seat].forfeited
}

// Blank gives the seats empty views if they have none, for rules that cannot be run.
func (r *Round) Blank() {
	if r.Position.Views == nil {
		r.Position.Views = blankViews(len(r.Roster))
	}
}

// SetWatched says whether there are spectators. Without any, rules may leave out their view.
func (r *Round) SetWatched(watched bool) { r.Position.unwatched = !watched }

// LookPublic fills in the spectators' view if the rules left it out. If they
// fail it is null, unless the sandbox was only busy.
func (r *Round) LookPublic(ctx context.Context) error {
	if r.Position.Public != nil || r.game.Document == nil {
		return nil
	}
	seen := Position{Kept: r.Position.Kept, Public: json.RawMessage("null")}
	err := r.game.rules().look(ctx, &seen)
	if !sandbox.Busy(err) {
		r.Position.Public = seen.Public
	}
	return err
}
