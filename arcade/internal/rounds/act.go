package rounds

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/terms"
)

const maxPayloadBytes = 192 << 10

func checkValue(value []byte, maxBytes int) error {
	if !utf8.Valid(value) {
		return fmt.Errorf("the action is not UTF-8")
	}
	return terms.Terms{MaxActionBytes: maxBytes}.CheckAction(value)
}

// Act judges an action, from the check of its state sequence on, and plays it if
// it passes. An error is a fault of the rules or the platform.
func (r *Round) Act(ctx context.Context, action arcade.Action) (arcade.Result, error) {
	if result, late := r.CheckTiming(action); late {
		return result, nil
	}
	seat := slices.IndexFunc(r.Roster, func(s arcade.RosterSeat) bool { return s.SeatID == action.SeatID })
	if seat < 0 {
		return r.Reject(action, "CONTROL_REVOKED", "There is no such seat."), nil
	}
	if err := checkValue(action.Payload, maxPayloadBytes); err != nil {
		return r.Reject(action, "INVALID_SCHEMA", err.Error()), nil
	}
	if r.game.Document == nil {
		if err := r.Look(ctx); err != nil {
			return arcade.Result{}, err
		}
	}
	next, rejected, err := r.game.rules().act(ctx, r.Position, seat, action)
	if err != nil {
		return arcade.Result{}, err
	}
	if rejected != nil {
		return r.Reject(action, rejected.Code, rejected.Detail), nil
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

// CheckTiming rejects an action that is not for the round as it stands.
func (r *Round) CheckTiming(action arcade.Action) (_ arcade.Result, rejected bool) {
	inTurns := r.Mode == arcade.TurnBased
	switch {
	case r.Ended || r.EventSequence == 0:
		return r.Reject(action, "MATCH_NOT_RUNNING", "The match is not running."), true
	case action.BasedOnStateSequence > r.StateSequence || inTurns && action.BasedOnStateSequence < r.StateSequence:
		return r.Reject(action, "STALE_OBSERVATION", fmt.Sprintf("The state sequence is %d.", r.StateSequence)), true
	case inTurns && action.TargetTurn != nil && *action.TargetTurn != r.StateSequence+1:
		return r.Reject(action, "TOO_LATE", fmt.Sprintf("This is turn %d.", r.StateSequence+1)), true
	case !inTurns && action.TargetTick != nil && *action.TargetTick <= r.Ticks:
		return r.Reject(action, "TOO_LATE", fmt.Sprintf("Tick %d has been played.", r.Ticks)), true
	}
	return arcade.Result{}, false
}

var rejections = []string{"NOT_LEGAL", "STALE_OBSERVATION", "TOO_LATE", "RATE_LIMITED", "CONTROL_REVOKED", "INVALID_SCHEMA", "MATCH_NOT_RUNNING"}

// Reject returns the result of an action that is not played.
func (r *Round) Reject(action arcade.Action, code, detail string) arcade.Result {
	if !slices.Contains(rejections, code) {
		code = "NOT_LEGAL"
	}
	return arcade.Result{
		ActionID: action.ActionID, Disposition: arcade.Rejected, Code: code, Detail: fmt.Sprintf("%.500s", detail),
		StateSequence: r.StateSequence, EventSequence: r.EventSequence,
	}
}

// Action returns an action of the host's own making, for the current state.
func (r *Round) Action(seat int, payload json.RawMessage, policy string) arcade.Action {
	return arcade.Action{
		ActionID: arcade.NewID("act"), MatchID: r.MatchID, SeatID: r.Roster[seat].SeatID, ClientSequence: r.Commands + 1,
		BasedOnStateSequence: r.StateSequence, Payload: payload, PolicyExecutionID: policy,
	}
}
