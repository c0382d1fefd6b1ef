package live

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	rememberedResults = 1024
	// maxMistakes is how often the rules may fail on a listed action before the match
	// does, and how often a seat may exhaust them with another before it loses.
	maxMistakes = 3
	// An action of up to freePayloadBytes costs its seat none of its share of the replay.
	freePayloadBytes = 256

	hostBusy = "The host is busy. Send the action again."
)

// Submit plays an action of the link's session. The link is sent the updates
// and then an action.result, or an error.
func (l *Link) Submit(ctx context.Context, action arcade.Action) {
	t, session := l.table, l.session
	allowed := session.seat != nil && session.seat.limiter.Allow()
	// A bot that only answers each new state is slowed, not refused: it would wait for ever for the next.
	if !allowed && l.inStep > 0 && action.BasedOnStateSequence >= l.inStep {
		allowed = session.seat.limiter.Wait(ctx) == nil
	}
	l.inStep = 0
	_ = t.do(func() error { // A table that closes tells its links.
		s := session.seat
		if s == nil || t.sessions[session.id] != session || action.ControlLease != session.lease || action.MatchID != t.Match.ID || action.SeatID != s.ID {
			t.stage(l, message("error", arcade.FrameError{Code: "CONTROL_REVOKED", Detail: "This session does not control that seat under that lease."}))
			return nil
		}
		result, failure := t.submit(s, action, allowed)
		if failure != nil {
			t.stage(l, message("error", failure))
			return nil
		}
		if result.Disposition == arcade.Accepted && !arcade.Ticks(t.Match.Mode) {
			l.inStep = result.StateSequence
		}
		t.stage(l, message("action.result", result))
		return nil
	})
}

// Observe returns what one of the actor's seats knows, without a session.
func (t *Table) Observe(actor, seatID string) (seen arcade.Observation, err error) {
	_, err = t.call(actor, func() error {
		s, err := t.ownSeat(actor, seatID)
		if err == nil {
			t.attend()
			seen = t.observation(s)
		}
		return err
	})
	return seen, err
}

// Move plays an action for one of the actor's seats, without a session.
func (t *Table) Move(actor, seatID string, move arcade.Move) (result arcade.Result, err error) {
	_, err = t.call(actor, func() error {
		s, err := t.ownSeat(actor, seatID)
		if err != nil {
			return err
		}
		t.attend()
		action := t.round.Action(s.index, move.Payload, "")
		action.BasedOnStateSequence = move.BasedOnStateSequence
		if move.ActionID != "" {
			action.ActionID = move.ActionID
		}
		var failure *arcade.FrameError
		if result, failure = t.submit(s, action, s.limiter.Allow()); failure == nil {
			return nil
		}
		if failure.Code == "CONTROL_REVOKED" {
			return refuse.Control("%s", failure.Detail)
		}
		return refusal.Invalid.New("RULES_FAILED", "%s", failure.Detail)
	})
	return result, err
}

// submit takes a controller's own action through every check, in the protocol's order.
func (t *Table) submit(s *seat, action arcade.Action, withinRate bool) (arcade.Result, *arcade.FrameError) {
	if s.Bot != nil || s.Plan.engaged() {
		return arcade.Result{}, &arcade.FrameError{Code: "CONTROL_REVOKED", Detail: "A strategy or a bot runs this seat."}
	}
	action = rounds.FromClient(action)
	key := [2]string{s.ID, action.ActionID}
	if result, known := t.results.Get(key); known {
		result.Disposition = arcade.Duplicate
		return result, nil
	}
	result, rejected := t.round.CheckTiming(action)
	// A held control can always be let go.
	if !rejected && !withinRate && strategy.Find([]json.RawMessage{s.Release}, action.Payload) == nil {
		result, rejected = t.round.Reject(action, "RATE_LIMITED", "This seat is sending actions too fast."), true
	}
	if !rejected {
		var ok bool
		if result, ok = t.play(s, action); !ok {
			// The rules' own words could hold a secret.
			return result, &arcade.FrameError{Code: "INTERNAL_ERROR", Detail: "The game's rules failed on this action."}
		}
	}
	if !passing(result) {
		t.results.Add(key, result)
	}
	return result, nil
}

// passing reports whether a rejection says only "not now". The same action may then be sent again.
func passing(result arcade.Result) bool {
	return result.Code == "RATE_LIMITED" || result.Code == "MATCH_NOT_RUNNING"
}

// play is where every action meets the rules, whoever sends it. It reports false if they failed.
func (t *Table) play(s *seat, action arcade.Action) (arcade.Result, bool) {
	cost, fits := t.price(s, action.Payload)
	if !fits {
		detail := fmt.Sprintf("This seat's actions have filled its share of the replay. It may still send actions of up to %d bytes.", freePayloadBytes)
		return t.round.Reject(action, "INVALID_SCHEMA", detail), true
	}
	before := t.round.Position.Views
	if before == nil {
		before = t.lastViews
	}
	result, err := t.round.Act(always, action)
	var listed json.RawMessage
	if before != nil {
		listed = strategy.Find(before[s.index].Legal, action.Payload)
	}
	if sandbox.Busy(err) {
		return t.round.Reject(action, "RATE_LIMITED", hostBusy), true
	}
	if err != nil {
		t.blame(s, listed != nil, err)
		return result, false
	}
	if result.Disposition != arcade.Accepted {
		return result, true
	}
	t.mistakes, s.Release = 0, nil
	t.Paid[s.index] += cost
	if listed != nil {
		s.Release = strategy.LetGo(listed, before[s.index].Legal, t.round.Position.Views[s.index].Legal)
	}
	t.moved()
	return result, true
}

// price returns what a payload takes from its seat's share of the replay, and
// whether that covers it. The shares come to half, so no padding can fill a replay.
func (t *Table) price(s *seat, payload json.RawMessage) (bytes int, fits bool) {
	bytes = max(len(rawjson.Of(payload))-freePayloadBytes, 0)
	return bytes, t.Paid[s.index]+bytes <= maxReplayBytes/2/len(t.seats)
}

// blame deals with rules that failed on a seat's action. The match fails only if
// that was not the seat's doing, so that no player can void it by sending nonsense.
func (t *Table) blame(s *seat, listed bool, err error) {
	_, byRules := rounds.RulesFault(err)
	switch {
	case !byRules || t.game.Document == nil: // The referee has struck any action that was to blame.
		t.fail(err)
	case listed:
		t.mistakes, t.lastMistake = t.mistakes+1, err
		if !rounds.IsMistake(err) || t.mistakes >= maxMistakes {
			t.fail(err)
		}
	case !rounds.IsMistake(err):
		if s.overruns++; s.overruns >= maxMistakes {
			t.defeat([]*seat{s}, "rules-exhausted")
		}
	}
}

// letGo releases the seat's held control, if it has one.
func (t *Table) letGo(s *seat) {
	release := s.Release
	if s.Release = nil; release != nil && t.Match.Status == arcade.Running {
		t.play(s, t.round.Action(s.index, release, "release-held-control"))
	}
}
