package cartridge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// An Opening is where one match starts.
type Opening struct {
	// Board must have passed [Game.CheckBoard].
	Board Board
	// Seed decides all that the game draws by lot.
	Seed uint64
}

// A Wave is the position of matches that are stepped together. It never
// changes, so an earlier one can be stepped again.
type Wave struct {
	state json.RawMessage // the JSON string, quotes included
	seats []int           // of each match
}

// matches is the number of matches, finished ones included.
func (w Wave) matches() int { return len(w.seats) }

// Size is the bytes that the state takes in each request.
func (w Wave) Size() int { return len(w.state) }

// requests are reused, since copies of the state would be a third of a turn's garbage.
var requests = sync.Pool{New: func() any { return new([]byte) }}

// callOn sends a wave's state, and then members, each with a comma before it.
func (g *Game) callOn(ctx context.Context, label string, wave Wave, members []byte) ([]byte, error) {
	kept := requests.Get().(*[]byte)
	defer requests.Put(kept)
	input := append(append((*kept)[:0], `{"wave_state":`...), wave.state...)
	*kept = append(append(input, members...), '}')
	return g.Call(ctx, label, *kept)
}

// A View is what one seat of a live match sees.
type View struct {
	// Match is the index of its opening in the wave. Seats count from 0.
	Match, Seat int
	// JSON is on one line.
	JSON json.RawMessage
	// ToMove is false if the view has "to_move": false. Such a seat is not asked.
	ToMove bool
}

// An Action is one seat's answer to its view.
type Action struct {
	// Match is the index of its opening in the wave. Seats count from 0.
	Match, Seat int
	// JSON must have passed [terms.Terms.CheckAction].
	JSON json.RawMessage
}

// A Turn is what one step made of a wave.
type Turn struct {
	// Wave is the position after the step.
	Wave Wave
	// Done says, for each match, whether it is over.
	Done []bool
	// Deltas has what each match adds to its replay. It is nil for one that was already over.
	Deltas []json.RawMessage
	// Faults is nil if the cartridge does not report them. Its seats are unchecked.
	Faults []Fault
}

// A Result is how a match ended or, while Done is false, how it stands.
type Result struct {
	// Ranks are by seat. They count from 1 and may tie.
	Ranks []int `json:"ranks"`
	// Scores are by seat, in the game's own units.
	Scores []int64 `json:"scores"`
	// Reason is the game's word for how the match ended.
	Reason string `json:"reason"`
	// Turns is how many turns were played.
	Turns int `json:"turns"`
	// Done is true once the match is over.
	Done bool `json:"done"`
	// BoardID is the id of the board that it was played on.
	BoardID string `json:"map_id"`
	// Board is the board as a replay keeps it, once Done.
	Board json.RawMessage `json:"map"`
}

// Worldgen opens a wave with a match for each opening.
func (g *Game) Worldgen(ctx context.Context, maxTurns int, openings ...Opening) (Wave, error) {
	request := struct {
		Seeds    []uint64          `json:"seeds"`
		Map      json.RawMessage   `json:"map,omitempty"`
		Maps     []json.RawMessage `json:"maps,omitempty"`
		MaxTurns int               `json:"max_turns"`
	}{MaxTurns: maxTurns}
	var wave Wave
	for _, opening := range openings {
		request.Seeds = append(request.Seeds, opening.Seed)
		request.Maps = append(request.Maps, opening.Board.JSON)
		wave.seats = append(wave.seats, opening.Board.Players)
	}
	if len(slices.CompactFunc(slices.Clone(request.Maps), slices.Equal)) == 1 {
		request.Map, request.Maps = request.Maps[0], nil
	}
	input, err := rawjson.Encode(request)
	if err != nil {
		return Wave{}, err
	}
	output, err := g.Call(ctx, plugin.Worldgen, input)
	if err != nil {
		return Wave{}, err
	}

	c := rawjson.New(output)
	for key := range c.Object() {
		if string(key) == "wave_state" {
			wave.state = c.String()
		}
	}
	if c.Failed || wave.state == nil {
		return Wave{}, g.badResult(plugin.Worldgen, "the answer must be an object with a string wave_state")
	}
	return wave, nil
}

// Observe returns the view of every seat of every live match, by match and then
// by seat. With no views, the wave is over.
func (g *Game) Observe(ctx context.Context, wave Wave) ([]View, error) {
	output, err := g.callOn(ctx, plugin.Observe, wave, nil)
	if err != nil {
		return nil, err
	}
	var views []View
	c := rawjson.New(output)
	for key := range c.Object() {
		if string(key) == "views" {
			views = make([]View, 0, wave.seats[0]*len(wave.seats))
			for range c.Array() {
				views = append(views, readView(c))
			}
		}
	}
	if c.Failed || views == nil {
		return nil, g.badResult(plugin.Observe, "the answer must be an object with a list of views")
	}
	for i, view := range views {
		known := view.Match >= 0 && view.Match < len(wave.seats) && view.Seat >= 0 && view.Seat < wave.seats[view.Match]
		ordered := i == 0 || view.Match > views[i-1].Match || view.Match == views[i-1].Match && view.Seat > views[i-1].Seat
		if !known || !ordered || view.JSON == nil {
			return nil, g.badResult(plugin.Observe, fmt.Sprintf("views[%d] needs a view, and an m and a seat of this wave, in order", i))
		}
	}
	return views, nil
}

func readView(c *rawjson.Cursor) View {
	view := View{Match: -1, Seat: -1, ToMove: true}
	for key := range c.Object() {
		switch string(key) {
		case "m":
			view.Match = c.Int()
		case "seat":
			view.Seat = c.Int()
		case "view":
			view.JSON = rawjson.OneLine(c.Value())
			view.ToMove = string(rawjson.Member(view.JSON, "to_move")) != "false"
		}
	}
	return view
}

// Step plays one turn of every live match. A seat without an action is silent.
func (g *Game) Step(ctx context.Context, wave Wave, actions []Action) (Turn, error) {
	output, err := g.callOn(ctx, plugin.Step, wave, actionsMember(actions))
	if err != nil {
		return Turn{}, err
	}
	turn := Turn{Wave: Wave{seats: wave.seats}, Deltas: make([]json.RawMessage, wave.matches())}
	c := rawjson.New(output)
	for key := range c.Object() {
		switch string(key) {
		case "wave_state":
			turn.Wave.state = c.String()
		case "done":
			for range c.Array() {
				turn.Done = append(turn.Done, c.Bool())
			}
		case "faults":
			turn.Faults = readFaults(c)
		case "replay_delta":
			for i := range c.Array() {
				delta := c.Value()
				m, err := strconv.Atoi(string(rawjson.Member(delta, "m")))
				if err != nil || m < 0 || m >= wave.matches() || turn.Deltas[m] != nil {
					return Turn{}, g.badResult(plugin.Step, fmt.Sprintf("replay_delta[%d] needs an m of its own in this wave", i))
				}
				turn.Deltas[m] = slices.Clone(delta) // A replay keeps it, and must not keep every state with it.
			}
		}
	}
	if c.Failed || turn.Wave.state == nil || len(turn.Done) != wave.matches() {
		return Turn{}, g.badResult(plugin.Step, "the answer must be an object with wave_state, replay_delta, a done flag for each match and any faults as {m, seat, message, strike}")
	}
	return turn, nil
}

// actionsMember uses the explicit form, in which an empty list would be misread
// as positional.
func actionsMember(actions []Action) []byte {
	if len(actions) == 0 {
		actions = []Action{{}}
	}
	room := 16
	for _, action := range actions {
		room += len(action.JSON) + 40
	}
	input := append(make([]byte, 0, room), `,"actions":[`...)
	for _, action := range actions {
		input = strconv.AppendInt(append(input, `{"m":`...), int64(action.Match), 10)
		input = strconv.AppendInt(append(input, `,"seat":`...), int64(action.Seat), 10)
		if input = append(input, `,"action":`...); len(action.JSON) == 0 {
			input = append(input, "null"...)
		}
		input = append(append(input, action.JSON...), "},"...)
	}
	return append(input[:len(input)-1], ']')
}

// Finish returns each match's result. It may be called at any time.
func (g *Game) Finish(ctx context.Context, wave Wave) ([]Result, error) {
	output, err := g.callOn(ctx, plugin.Finish, wave, nil)
	if err != nil {
		return nil, err
	}
	results := make([]Result, 0, wave.matches())
	c := rawjson.New(output)
	for key := range c.Object() {
		if string(key) == "results" {
			for range c.Array() {
				results = append(results, readResult(c))
			}
		}
	}
	if c.Failed || len(results) != wave.matches() {
		return nil, g.badResult(plugin.Finish, "the answer must have a result for each match, with whole ranks, scores and turns")
	}
	for m, result := range results {
		seats := wave.seats[m]
		if len(result.Ranks) != seats || len(result.Scores) != seats || slices.Min(result.Ranks) < 1 || slices.Max(result.Ranks) > seats {
			return nil, g.badResult(plugin.Finish, fmt.Sprintf("results[%d] needs a score and a rank from 1 to %d for each seat", m, seats))
		}
	}
	return results, nil
}

func readResult(c *rawjson.Cursor) (result Result) {
	for key := range c.Object() {
		switch name := string(key); {
		case name == "map":
			result.Board = c.Value()
		case c.AtNull():
		case name == "ranks":
			result.Ranks = rawjson.Ints[int](c)
		case name == "scores":
			result.Scores = rawjson.Ints[int64](c)
		case name == "reason":
			result.Reason = c.Text()
		case name == "turns":
			result.Turns = c.Int()
		case name == "done":
			result.Done = c.Bool()
		case name == "map_id":
			result.BoardID = c.Text()
		}
	}
	return result
}
