package rounds

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

// The traces with which the host records what a bot did. A bot cannot be asked to
// try again, so its answer goes to the referee unchecked, as on the ladder.
const (
	// asWritten has the bot's action as its payload.
	asWritten = "as-written"
	// asGiven has a [given] as its payload, for an answer that JSON would not keep.
	asGiven = "as-given"
	// ruledTooSlow has the payload null.
	ruledTooSlow = "ruled-too-slow"
)

const (
	// missedTurn is the payload of a seat that gives no action, and takes a strike.
	missedTurn = "null"
	// writtenNull is the answer of a bot that wrote null, which is not a missed turn.
	writtenNull = "written-null"
	// maxQuoted is more than the referee quotes of what a struck seat wrote.
	maxQuoted = 128
)

// A given is what a seat hands the referee: an action's exact bytes, a strike, or silence.
type given struct {
	Action []byte  `json:"action,omitzero"`
	Strike *strike `json:"strike,omitempty"`
}

// A strike is a [terms.Strike] as a replay spells it.
type strike struct {
	Cause   string `json:"cause"`
	Message string `json:"message"`
	Wrote   []byte `json:"wrote,omitempty"`
}

// NoAction is the strike of a seat that was asked, and missed its turn.
func NoAction() *terms.Strike {
	return &terms.Strike{Cause: "no_action", Message: "the seat gave no legal action"}
}

// FromClient returns an action without any trace that only the host may give.
func FromClient(action arcade.Action) arcade.Action {
	if action.Trace == asWritten || action.Trace == asGiven || action.Trace == ruledTooSlow {
		action.Trace = ""
	}
	return action
}

// MissedTurn returns the action of a cartridge's seat that gives none.
func (r *Round) MissedTurn(seat int, policy string) arcade.Action {
	return r.Action(seat, json.RawMessage(missedTurn), policy)
}

// BotAction returns the action that records a bot's turn in a cartridge: its strike,
// or else its answer, which is nil if it had nothing to decide.
func (r *Round) BotAction(seat int, answer []byte, struck *terms.Strike, policy string) arcade.Action {
	action := r.MissedTurn(seat, policy)
	switch {
	case struck != nil && struck.Cause == envelope.CauseTooSlow:
		action.Trace = ruledTooSlow
	case versionOf(r.Position.Kept).isFirstEdition():
		if answer != nil {
			action.Payload, action.Trace = answer, asWritten
		}
	case struck != nil:
		brief := strike{struck.Cause, playlog.PublicMessage(struck.Cause, struck.Message), struck.Wrote[:min(len(struck.Wrote), maxQuoted)]}
		action.Payload, action.Trace = rawjson.Of(given{Strike: &brief}), asGiven
	case r.game.survivesAsJSON(answer):
		action.Payload, action.Trace = answer, asWritten
	default:
		action.Payload, action.Trace = rawjson.Of(given{Action: answer}), asGiven
	}
	return action
}

// survivesAsJSON reports whether an action is allowed, and keeps its values and the
// spelling of its numbers in canonical JSON. A cartridge may take 1 and refuse 1.0.
func (g *Game) survivesAsJSON(action []byte) bool {
	if g.Cartridge.Terms().CheckAction(action) != nil {
		return false
	}
	canonical, err := arcade.Canonical(action)
	if err != nil || len(canonical) > len(action) {
		return false
	}
	written, _ := rawjson.Decode(action) // Both are JSON.
	kept, _ := rawjson.Decode(canonical)
	return reflect.DeepEqual(written, kept)
}

// answerOf returns an action as the state keeps it until its turn is played: in
// canonical JSON, since a replay may spell it another way.
func (m *match) answerOf(seen View, action arcade.Action) (string, *verdict) {
	isGiven := action.Trace == asGiven && !m.isFirstEdition()
	var err error
	if isGiven {
		err = json.Unmarshal(action.Payload, new(given))
	} else {
		err = m.Cartridge.Terms().CheckAction(action.Payload)
	}
	if err != nil {
		return "", &verdict{"INVALID_SCHEMA", err.Error()}
	}
	if why := m.forbids(seen, action, isGiven || action.Trace == asWritten); why != "" {
		return "", &verdict{"NOT_LEGAL", why}
	}
	answer, err := arcade.Canonical(action.Payload)
	switch isNull := string(answer) == missedTurn; {
	case err != nil:
		return "", &verdict{"INVALID_SCHEMA", err.Error()}
	case isGiven:
		return asGiven + string(answer), nil
	case isNull && action.Trace == ruledTooSlow:
		return ruledTooSlow, nil
	case isNull && action.Trace == asWritten:
		return writtenNull, nil
	}
	return string(answer), nil
}

// forbids says why a seat must try again. Without a head, the cartridge makes what it can of any action.
func (m *match) forbids(seen View, action arcade.Action, byBot bool) string {
	head := m.Cartridge.Head()
	switch {
	case !seen.ToMove:
		return "This seat is not to move."
	case byBot || string(action.Payload) == missedTurn || kalam.WhyOffHead(head, seen.State, action.Payload) == "":
		return ""
	}
	options, _ := head.Options(seen.State) // The head has just read this view.
	return fmt.Sprintf("An action makes %d of the legal choices, in the form of legalActions.", options.Units)
}

// readAnswer is the reverse of [match.answerOf].
func readAnswer(answer string) (read given) {
	switch text, isGiven := strings.CutPrefix(answer, asGiven); {
	case isGiven:
		_ = json.Unmarshal([]byte(text), &read) // It was checked when it came.
	case answer == missedTurn:
		read.Strike = (*strike)(NoAction())
	case answer == ruledTooSlow:
		read.Strike = &strike{Cause: envelope.CauseTooSlow, Message: guard.TooSlow.Error()}
	case answer == writtenNull:
		read.Action = []byte("null")
	case answer != "":
		read.Action = []byte(answer)
	}
	return read
}
