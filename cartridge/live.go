package cartridge

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// DocumentFile holds a bundle's game document. A cartridge that has one takes
// the live forms of worldgen and step.
const DocumentFile = "arcade.json"

// MarshalJSON keeps a wave for another process.
func (w Wave) MarshalJSON() ([]byte, error) {
	return rawjson.Encode(keptWave{w.state, w.seats})
}

// UnmarshalJSON reads what MarshalJSON wrote. The wave suits only the cartridge
// that made it.
func (w *Wave) UnmarshalJSON(data []byte) error {
	var kept keptWave
	err := json.Unmarshal(data, &kept)
	*w = Wave{kept.State, kept.Seats}
	return err
}

type keptWave struct {
	State json.RawMessage `json:"wave_state"`
	Seats []int           `json:"seats"`
}

// A LiveOpening starts one match whose seats act when they please.
type LiveOpening struct {
	Board   Board    `json:"-"`
	MatchID string   `json:"match_id"`
	Seed    string   `json:"seed"`
	SeatIDs []string `json:"seat_ids"`
}

// A LiveStep is some actions, which are played in order, and then a tick if
// ElapsedMS is set.
type LiveStep struct {
	Actions   []Action
	ElapsedMS int
	// Observe asks for the Sight too, which saves a call.
	Observe bool
	// Unwatched leaves the spectators' view out of that Sight.
	Unwatched bool
}

// A LiveTurn is a live match after a call.
type LiveTurn struct {
	Wave Wave
	// State is the whole position, secrets included.
	State json.RawMessage
	// Result is nil until the match is over.
	Result json.RawMessage
	// Events is a JSON list.
	Events json.RawMessage
	// Verdicts has, for each action, nil if it was played.
	Verdicts []*Verdict
	Sight
}

// A Verdict is the rules' rejection of an action.
type Verdict struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// A Sight is what everyone sees of one match.
type Sight struct {
	// Seats is by seat. It is empty once a match of whole turns is over.
	Seats []SeatSight
	// Public is the spectators' view, if the game gives one.
	Public json.RawMessage
}

// A SeatSight is a seat's view, with what the game adds for live play.
type SeatSight struct {
	View json.RawMessage
	// LegalActions is nil if the game does not list them.
	LegalActions []json.RawMessage
	Feedback     json.RawMessage
	// ToMove is false if the view has "to_move": false.
	ToMove bool
}

// WorldgenLive opens a live match, and observes it.
func (g *Game) WorldgenLive(ctx context.Context, opening LiveOpening) (LiveTurn, error) {
	live, err := rawjson.Encode(struct {
		LiveOpening
		Observe bool `json:"observe"`
	}{opening, true})
	if err != nil {
		return LiveTurn{}, err
	}
	input := fmt.Appendf(nil, `{"seeds":[0],"map":%s,"live":%s}`, []byte(opening.Board.JSON), live)
	return g.callLive(ctx, plugin.Worldgen, input, []int{opening.Board.Players})
}

// StepLive plays a step of a match from [Game.WorldgenLive].
func (g *Game) StepLive(ctx context.Context, wave Wave, step LiveStep) (LiveTurn, error) {
	members := append(make([]byte, 0, 128), `,"actions":[`...)
	for i, action := range step.Actions {
		if i > 0 {
			members = append(members, ',')
		}
		members = fmt.Appendf(members, `{"m":0,"seat":%d,"action":%s}`, action.Seat, []byte(action.JSON))
	}
	members = fmt.Appendf(members, `],"live":{"elapsed_ms":%d,"observe":%t,"unwatched":%t}`, step.ElapsedMS, step.Observe, step.Unwatched)
	input, done := wave.request(members)
	defer done()
	turn, err := g.callLive(ctx, plugin.Step, input, wave.seats)
	if err == nil && len(turn.Verdicts) != len(step.Actions) {
		err = g.badResult(plugin.Step, "the answer needs a verdict for each action")
	}
	return turn, err
}

// ObserveLive observes a wave of one match, of any cartridge.
func (g *Game) ObserveLive(ctx context.Context, wave Wave) (Sight, error) {
	input, done := wave.request([]byte(`,"live":{}`))
	defer done()
	turn, err := g.callLive(ctx, plugin.Observe, input, wave.seats)
	return turn.Sight, err
}

// callLive has the sizes of a long call, since one answer holds the state and
// every view, but the time of an ordinary one.
func (g *Game) callLive(ctx context.Context, label string, input []byte, seats []int) (LiveTurn, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(g.engine.Limits().MaxTimeoutMS)*time.Millisecond)
	defer cancel()
	output, err := g.engine.Long().Call(ctx, g.function(label), input)
	if err != nil {
		return LiveTurn{}, err
	}
	turn := LiveTurn{Wave: Wave{seats: seats}}
	c := rawjson.New(output)
	for key := range c.Object() {
		switch string(key) {
		case "wave_state":
			turn.Wave.state = c.String()
		case "state":
			turn.State = c.Value()
		case "result":
			if result := c.Value(); string(result) != "null" {
				turn.Result = result
			}
		case "events":
			turn.Events = c.Value()
		case "verdicts":
			err = json.Unmarshal(c.Value(), &turn.Verdicts)
		case "views":
			for range c.Array() {
				turn.Seats = append(turn.Seats, readSeatSight(c))
			}
		case "spectators":
			for range c.Array() {
				turn.Public = rawjson.Member(c.Value(), "view")
			}
		}
	}
	whole := label == plugin.Observe || turn.Wave.state != nil && turn.State != nil
	for _, seat := range turn.Seats {
		whole = whole && seat.View != nil && len(turn.Seats) == seats[0]
	}
	if c.Failed || err != nil || !whole {
		return LiveTurn{}, g.badResult(label, "a live answer needs its wave_state and state, and a view for every seat or none")
	}
	return turn, nil
}

func readSeatSight(c *rawjson.Cursor) (seat SeatSight) {
	for key := range c.Object() {
		switch string(key) {
		case "view":
			seat.View = rawjson.OneLine(c.Value())
			seat.ToMove = string(rawjson.Member(seat.View, "to_move")) != "false"
		case "feedback":
			seat.Feedback = c.Value()
		case "legal_actions":
			seat.LegalActions = []json.RawMessage{}
			for range c.Array() {
				seat.LegalActions = append(seat.LegalActions, c.Value())
			}
		}
	}
	return seat
}
