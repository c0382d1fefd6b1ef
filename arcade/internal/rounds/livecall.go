package rounds

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// A wave is one match of a cartridge, in the JSON form of a [cartridge.Wave].
type wave struct {
	// State is a JSON string, quotes included.
	State json.RawMessage `json:"wave_state"`
	Seats [1]int          `json:"seats"`
}

// A sight is what everyone sees of a wave.
type sight struct {
	// views is by seat, and nil once a match of whole turns is over. A view's
	// Legal is nil if the game lists none, and its ToMove is not set.
	views []View
	// public is the spectators' view, if the game gives one.
	public json.RawMessage
}

// A verdict is the rules' rejection of an action.
type verdict struct{ Code, Detail string }

// A reply is a cartridge's answer to one of the live calls of docs/javascript-games.md.
type reply struct {
	wave wave
	// state is the whole position, secrets included. result is nil until the match is over.
	state, result, events json.RawMessage
	// verdicts has, for each action, nil if it was played.
	verdicts []*verdict
	sight
}

func (g *Game) observeLive(ctx context.Context, w wave) (sight, error) {
	answer, err := g.callLive(ctx, "observe", w.Seats[0], fmt.Appendf(nil, `{"wave_state":%s,"live":{}}`, []byte(w.State)))
	return answer.sight, err
}

func (g *Game) callLive(ctx context.Context, label string, seats int, input []byte) (reply, error) {
	output, err := g.Cartridge.CallLive(ctx, label, input)
	if err != nil {
		return reply{}, err
	}
	answer, ok := readReply(output)
	answer.wave.Seats[0] = seats
	hasState := label == "observe" || answer.wave.State != nil && answer.state != nil
	hasViews := answer.views == nil || len(answer.views) == seats && !slices.ContainsFunc(answer.views, func(v View) bool { return v.State == nil })
	if !ok || !hasState || !hasViews {
		return reply{}, badResult("a live answer needs its wave_state and state, and a view for every seat or none")
	}
	return answer, nil
}

func readReply(output []byte) (answer reply, ok bool) {
	var err error
	c := rawjson.New(output)
	for key := range c.Object() {
		switch string(key) {
		case "wave_state":
			answer.wave.State = c.String()
		case "state":
			answer.state = c.Value()
		case "result":
			if result := c.Value(); string(result) != "null" {
				answer.result = result
			}
		case "events":
			answer.events = c.Value()
		case "verdicts":
			err = json.Unmarshal(c.Value(), &answer.verdicts)
		case "views":
			for range c.Array() {
				answer.views = append(answer.views, readView(c))
			}
		case "spectators":
			for range c.Array() {
				answer.public = rawjson.Member(c.Value(), "view")
			}
		}
	}
	return answer, !c.Failed && err == nil
}

func readView(c *rawjson.Cursor) (v View) {
	for key := range c.Object() {
		switch string(key) {
		case "view":
			v.State = rawjson.OneLine(c.Value())
		case "feedback":
			v.Feedback = c.Value()
		case "legal_actions":
			v.Legal = []json.RawMessage{}
			for range c.Array() {
				v.Legal = append(v.Legal, c.Value())
			}
		}
	}
	return v
}
