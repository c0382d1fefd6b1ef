package rounds

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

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

// TakeEvents returns the events since they were last taken.
func (r *Round) TakeEvents() []arcade.Event {
	taken := r.fresh
	r.fresh = nil
	return taken
}
