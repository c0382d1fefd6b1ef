package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/terms"
)

// A Setup is what decides a round, apart from the actions and ticks.
type Setup struct {
	MatchID       string              `json:"matchId"`
	Seed          string              `json:"seed"`
	Configuration json.RawMessage     `json:"configuration"`
	Roster        []arcade.RosterSeat `json:"roster"`
}

// Seats checks a configuration, and returns the seats of a match that has it.
// Their ids are sea_<stem>_<n>.
func (g *Game) Seats(stem string, configuration json.RawMessage) ([]arcade.Seat, error) {
	if err := checkValue(configuration, maxConfigurationBytes); err != nil {
		return nil, invalid("configuration", "is too large or too deep: it may have 32 KiB and 32 levels")
	}
	seating, err := g.rules().seating(configuration)
	return seating.Expand(stem), err
}

// Roster returns seats as the rules know them.
func Roster(seats []arcade.Seat) []arcade.RosterSeat {
	roster := make([]arcade.RosterSeat, len(seats))
	for i, seat := range seats {
		roster[i] = arcade.RosterSeat{SeatID: seat.ID, Role: seat.Role, Team: seat.Team}
	}
	return roster
}

const (
	maxConfigurationBytes = 32 << 10
	maxPayloadBytes       = 192 << 10

	// Transitions between checkpoints, where there is not one for each.
	tickCheckpoints = 300
	turnCheckpoints = 100
)

func checkValue(value []byte, maxBytes int) error {
	if !utf8.Valid(value) {
		return fmt.Errorf("the action is not UTF-8")
	}
	return terms.Terms{MaxActionBytes: maxBytes}.CheckAction(value)
}

// A Round is one game from its first state to its result, with the record of
// what happened. It has no clock, and one goroutine may use it at a time. A call
// that fails changes nothing.
type Round struct {
	game *Game
	progress
	// unsaved is the record since a table last took it: all of it, without a table.
	unsaved page
	// fresh are the events that nobody has been sent.
	fresh []arcade.Event
}

// progress is what a table saves of its round.
type progress struct {
	Setup
	ReleaseID     string    `json:"releaseId"`
	RulesDigest   string    `json:"rulesDigest"`
	Mode          string    `json:"mode"`
	Position      *position `json:"position"`
	StateSequence int       `json:"stateSequence"`
	EventSequence int       `json:"eventSequence"`
	Ticks         int       `json:"ticks"`
	Commands      int       `json:"commands"`
	Checkpointed  int       `json:"checkpointed"`
	Ended         bool      `json:"ended"`
}

// A page is part of a round's record. One with a Setup starts it afresh.
type page struct {
	Setup       *Setup              `json:"setup,omitempty"`
	Commands    []arcade.Command    `json:"commands,omitempty"`
	Timeline    []arcade.Moment     `json:"timeline,omitempty"`
	Events      []arcade.Event      `json:"events,omitempty"`
	Checkpoints []arcade.Checkpoint `json:"checkpoints,omitempty"`
}

// Deal sets up a round, which [Round.Start] starts.
func Deal(ctx context.Context, game *Game, setup Setup) (*Round, error) {
	return deal(ctx, game, setup, terms.LatestSemantics)
}

func deal(ctx context.Context, game *Game, setup Setup, semantics int) (*Round, error) {
	first, err := game.rules().open(ctx, &setup, semantics)
	if err != nil {
		return nil, err
	}
	runtime := game.Manifest.Spec.Runtime
	r := &Round{game: game, unsaved: page{Setup: &setup}, progress: progress{
		Setup: setup, ReleaseID: game.ReleaseID, RulesDigest: cmp.Or(runtime.Digest, runtime.Artifact),
		Mode: game.Manifest.Spec.Mode, Position: first,
	}}
	r.checkpoint()
	return r, nil
}

// Start records the round's first event.
func (r *Round) Start(epoch int) {
	r.raise("match.started", encode(map[string]int{"ownershipEpoch": epoch}))
	r.completeIfOver()
}

// Result is nil until the rules end the round.
func (r *Round) Result() json.RawMessage { return r.Position.Result }

// Act judges an action, from the check of its state sequence on, and plays it if
// it passes. An error is a fault of the rules or the platform.
func (r *Round) Act(ctx context.Context, action arcade.Action) (arcade.Result, error) {
	if result, late := r.checkTiming(action); late {
		return result, nil
	}
	seat := slices.IndexFunc(r.Roster, func(s arcade.RosterSeat) bool { return s.SeatID == action.SeatID })
	if seat < 0 {
		return r.reject(action, "CONTROL_REVOKED", "There is no such seat."), nil
	}
	if err := checkValue(action.Payload, maxPayloadBytes); err != nil {
		return r.reject(action, "INVALID_SCHEMA", err.Error()), nil
	}
	if r.game.Document == nil {
		if err := r.look(ctx); err != nil {
			return arcade.Result{}, err
		}
	}
	next, verdict, err := r.game.rules().act(ctx, r.Position, seat, action)
	if err != nil {
		return arcade.Result{}, err
	}
	if verdict != nil {
		return r.reject(action, verdict.Code, verdict.Detail), nil
	}
	if err := r.advance(next, arcade.Moment{Kind: "action", CommandSequence: r.Commands + 1}); err != nil {
		return arcade.Result{}, err
	}
	result := arcade.Result{ActionID: action.ActionID, Disposition: arcade.Accepted, StateSequence: r.StateSequence, EventSequence: r.EventSequence}
	if r.Mode == arcade.TurnBased {
		result.AcceptedForTurn = new(r.StateSequence)
	} else {
		result.AcceptedForTick = cmp.Or(action.TargetTick, new(r.Ticks+1))
	}
	action.ControlLease = ""
	r.Commands++
	r.unsaved.Commands = append(r.unsaved.Commands, arcade.Command{Sequence: r.Commands, Action: action, Result: result})
	return result, nil
}

func (r *Round) checkTiming(action arcade.Action) (_ arcade.Result, rejected bool) {
	inTurns := r.Mode == arcade.TurnBased
	switch {
	case r.Ended || r.EventSequence == 0:
		return r.reject(action, "MATCH_NOT_RUNNING", "The match is not running."), true
	case action.BasedOnStateSequence > r.StateSequence || inTurns && action.BasedOnStateSequence < r.StateSequence:
		return r.reject(action, "STALE_OBSERVATION", fmt.Sprintf("The state sequence is %d.", r.StateSequence)), true
	case inTurns && action.TargetTurn != nil && *action.TargetTurn != r.StateSequence+1:
		return r.reject(action, "TOO_LATE", fmt.Sprintf("This is turn %d.", r.StateSequence+1)), true
	case !inTurns && action.TargetTick != nil && *action.TargetTick <= r.Ticks:
		return r.reject(action, "TOO_LATE", fmt.Sprintf("Tick %d has been played.", r.Ticks)), true
	}
	return arcade.Result{}, false
}

var rejections = []string{"NOT_LEGAL", "STALE_OBSERVATION", "TOO_LATE", "RATE_LIMITED", "CONTROL_REVOKED", "INVALID_SCHEMA", "MATCH_NOT_RUNNING"}

func (r *Round) reject(action arcade.Action, code, detail string) arcade.Result {
	if !slices.Contains(rejections, code) {
		code = "NOT_LEGAL"
	}
	return arcade.Result{
		ActionID: action.ActionID, Disposition: arcade.Rejected, Code: code, Detail: fmt.Sprintf("%.500s", detail),
		StateSequence: r.StateSequence, EventSequence: r.EventSequence,
	}
}

// Tick advances a realtime game. Setting observe saves a call if the new state
// will be looked at.
func (r *Round) Tick(ctx context.Context, deltaMS int, observe bool) error {
	if !arcade.Ticks(r.Mode) || r.Ended {
		return conflict("This round takes no ticks.")
	}
	next, err := scriptRules{r.game}.tick(ctx, r.Position, deltaMS, observe)
	if err != nil {
		return err
	}
	return r.advance(next, arcade.Moment{Kind: "tick", DeltaMS: deltaMS})
}

func (r *Round) advance(next *position, moment arcade.Moment) error {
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

var eventType = regexp.MustCompile(`^[a-z][a-z0-9]*(\.[a-z][a-z0-9]*)+$`)

// raised is an event as rules give it.
type raised struct {
	Type, Visibility, AudienceID string
	Payload                      json.RawMessage
}

func readEvents(list json.RawMessage) ([]arcade.Event, error) {
	if len(list) <= len("[]") {
		return nil, nil
	}
	var all []raised
	if json.Unmarshal(list, &all) != nil {
		return nil, badResult("an event must be {type, visibility, audienceId, payload}")
	}
	events := make([]arcade.Event, len(all))
	for i, e := range all {
		if !eventType.MatchString(e.Type) {
			return nil, badResult(fmt.Sprintf("the event type %.64q is not lower-case words joined by dots, like game.move", e.Type))
		}
		if !slices.Contains([]string{"public", "team", "seat", "referee"}, e.Visibility) {
			return nil, badResult(fmt.Sprintf("the event %.64s needs a visibility: public, team, seat or referee", e.Type))
		}
		if e.Payload == nil {
			e.Payload = json.RawMessage("{}")
		}
		events[i] = arcade.Event{Type: e.Type, Visibility: e.Visibility, AudienceID: e.AudienceID, Payload: e.Payload}
	}
	return events, nil
}

func (r *Round) raise(kind string, payload json.RawMessage) {
	r.record(arcade.Event{Type: kind, Visibility: "public", Payload: payload})
}

func (r *Round) record(event arcade.Event) {
	r.EventSequence++
	event.ID = fmt.Sprintf("evt_%s_%08d", arcade.Suffix(r.MatchID), r.EventSequence)
	event.MatchID, event.Sequence, event.At = r.MatchID, r.EventSequence, arcade.Now()
	if r.Mode == arcade.TurnBased {
		event.Turn = new(r.StateSequence)
	} else {
		event.Tick = new(r.Ticks)
	}
	r.unsaved.Events = append(r.unsaved.Events, event)
	r.fresh = append(r.fresh, event)
}

// hash names a value that the sandbox has checked to be JSON.
func hash(value json.RawMessage) string {
	sum, err := arcade.Hash(value)
	if err != nil {
		return digest.Of(value)
	}
	return sum
}

func (r *Round) checkpoint() {
	r.Checkpointed = r.StateSequence
	r.unsaved.Checkpoints = append(r.unsaved.Checkpoints, arcade.Checkpoint{
		StateSequence: r.StateSequence, EventSequence: r.EventSequence, State: r.Position.State, StateHash: hash(r.Position.State),
	})
}

func (r *Round) look(ctx context.Context) error {
	if r.Position.Views != nil {
		return nil
	}
	return r.game.rules().look(ctx, r.Position)
}

// Observe returns what the seat of that index knows.
func (r *Round) Observe(ctx context.Context, seat int) (arcade.Observation, error) {
	if err := r.look(ctx); err != nil {
		return arcade.Observation{}, err
	}
	return r.observation(seat), nil
}

// observation hashes only what the seat sees, until the end: the hash of the
// whole state would confirm a guess at its secrets.
func (r *Round) observation(seat int) arcade.Observation {
	v := r.Position.Views[seat]
	o := arcade.Observation{
		MatchID: r.MatchID, SeatID: r.Roster[seat].SeatID, SchemaVersion: arcade.WireVersion,
		StateSequence: r.StateSequence, EventSequence: r.EventSequence,
		VisibleState: v.State, LegalActions: v.Legal, Feedback: v.Feedback, Events: []arcade.Event{},
	}
	if r.Ended {
		o.LegalActions, o.StateHash = []json.RawMessage{}, hash(r.Position.State)
	} else {
		o.StateHash = hash(v.State)
	}
	if r.Mode == arcade.TurnBased {
		o.Turn = new(r.StateSequence + 1)
	} else {
		o.Tick = new(r.Ticks)
	}
	return o
}

// Action returns an action of the host's own making, for the current state.
func (r *Round) Action(seat int, payload json.RawMessage, policy string) arcade.Action {
	return arcade.Action{
		ActionID: arcade.NewID("act"), MatchID: r.MatchID, SeatID: r.Roster[seat].SeatID, ClientSequence: r.Commands + 1,
		BasedOnStateSequence: r.StateSequence, Payload: payload, PolicyExecutionID: policy,
	}
}
