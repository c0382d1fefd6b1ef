package rounds

import (
	"context"
	"encoding/json"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// A Setup is what decides a round, apart from the actions and ticks.
type Setup struct {
	MatchID       string              `json:"matchId"`
	Seed          string              `json:"seed"`
	Configuration json.RawMessage     `json:"configuration"`
	Roster        []arcade.RosterSeat `json:"roster"`
}

// Transitions between checkpoints, where there is not one for each.
const (
	tickCheckpoints = 300
	turnCheckpoints = 100
)

// A Round is one game from its first state to its result, with the record of
// what happened. It has no clock, and one goroutine may use it at a time. A call
// that fails changes nothing.
type Round struct {
	game *Game
	Progress
	// unsaved is the record since a table last took it: all of it, without a table.
	unsaved Page
	// fresh are the events that nobody has been sent.
	fresh []arcade.Event
}

// Deal sets up a round, which [Round.Start] starts.
func Deal(ctx context.Context, game *Game, setup Setup) (*Round, error) {
	return deal(ctx, game, setup, latest)
}

func deal(ctx context.Context, game *Game, setup Setup, v version) (*Round, error) {
	first, err := game.rules().open(ctx, &setup, v)
	if err != nil {
		return nil, err
	}
	r := &Round{game: game, unsaved: Page{Setup: &setup}, Progress: Progress{
		Setup: setup, ReleaseID: game.ReleaseID, RulesDigest: game.rulesDigest(),
		Mode: game.Manifest.Spec.Mode, Position: first,
	}}
	r.checkpoint()
	return r, nil
}

// Begin deals and starts a round that no table owns.
func Begin(ctx context.Context, game *Game, setup Setup) (*Round, error) {
	round, err := Deal(ctx, game, setup)
	if err == nil {
		round.Start(1)
	}
	return round, err
}

// Start records the round's first event.
func (r *Round) Start(epoch int) {
	r.raise("match.started", rawjson.Of(map[string]int{"ownershipEpoch": epoch}))
	r.completeIfOver()
}

// Result is nil until the rules end the round.
func (r *Round) Result() json.RawMessage { return r.Position.Result }

// Tick advances a realtime game. Setting observe saves a call if the new state
// will be looked at.
func (r *Round) Tick(ctx context.Context, deltaMS int, observe bool) error {
	if !arcade.Ticks(r.Mode) || r.Ended {
		return refuse.Conflict("This round takes no ticks.")
	}
	next, err := scriptRules{r.game}.tick(ctx, r.Position, deltaMS, observe)
	if err != nil {
		return err
	}
	return r.advance(next, arcade.Moment{Kind: "tick", DeltaMS: deltaMS})
}

func (r *Round) advance(next *Position, moment arcade.Moment) error {
	events, err := readEvents(next.events)
	if err != nil {
		return err
	}
	next.unwatched, r.Position = r.Position.unwatched, next
	r.StateSequence++
	if moment.Kind == "tick" {
		r.Ticks++
	}
	every := 1
	if arcade.Ticks(r.Mode) {
		every, moment.Sequence = tickCheckpoints, r.StateSequence
		r.unsaved.Timeline = append(r.unsaved.Timeline, moment)
	} else if r.game.Document == nil {
		every = turnCheckpoints
	}
	for _, event := range events {
		r.record(event)
	}
	r.completeIfOver()
	if !r.Ended && r.StateSequence%every == 0 {
		r.checkpoint()
	}
	return nil
}

func (r *Round) completeIfOver() {
	if result := r.Result(); result != nil {
		r.end("match.completed", result)
	}
}

func (r *Round) end(event string, payload json.RawMessage) {
	r.raise(event, payload)
	r.Ended = true
	if r.Checkpointed < r.StateSequence {
		r.checkpoint()
	}
}
