// Package guest turns the rules of one match, written in plain Go, into a
// cartridge. It supplies the component's exports, the five functions, waves,
// refs, both forms of actions, the turn limit, ranks, replays and errors.
//
// A cartridge is a main package that implements [Match] and registers it:
//
//	func init() { guest.Register(guest.Game{Slug: "nim", Open: open, Unpack: unpack}) }
//	func main() {}
//
// Every call runs in a fresh instance and pays for all that the program links,
// so this package brings its own JSON ([Value], [Writer]), state encoding
// ([Packer], [Unpacker]) and messages ([Errorf]). Use them in place of
// encoding/json and fmt. Rules must be a function of their inputs: no floats,
// no iteration over a map, no clock, and no randomness but a seeded [Rand].
package guest

// A Game makes matches.
type Game struct {
	// Slug names the game. Its functions are tb.<Slug>.worldgen and so on.
	Slug string

	// Open checks a board and returns the match at turn zero. It refuses a
	// board with an error from [Errorf].
	Open func(Setup) (Match, error)

	// Unpack rebuilds a match from what its Pack wrote.
	Unpack func(*Unpacker) Match

	// Public is true if no seat has anything to hide. Spectators of a live
	// match are then shown its frames, so Frame must work after Unpack too.
	Public bool

	// Rehearsal is a board's file, or empty. Register plays a few turns on it,
	// so that every instance starts with what Go sets up on first use (memory of
	// each size, method tables, a deep stack) already there. It changes no result.
	Rehearsal string
}

// Setup is what decides a match, apart from the moves.
type Setup struct {
	// Board is the board's file, always an object.
	Board Value
	Seed  uint64

	// MaxTurns is for information: the match is ended there without its help.
	MaxTurns int

	// Watched is true when a replay is being decoded. Such a match is never
	// packed, and unless the game is Public, no other is asked for a Frame. So
	// what only frames show (the last turn's events, say) can depend on it.
	Watched bool
}

// A Match is one position and the rules that advance it. View, Frame and Board
// write members into an object that is already open.
type Match interface {
	// Seats is the number of players.
	Seats() int

	// View writes what a seat may know.
	View(w *Writer, seat int)

	// Move shortens a seat's action, which may be any JSON or absent, to the
	// string that Step receives and that the replay stores. Its length must have
	// a bound that no action can raise; a [Reviewer] can cut it for each seat.
	Move(action Value) string

	// Step plays one turn, given a move for each seat. A move may be any
	// string; that of a silent seat is "". It returns the reason why the match
	// is over, or "" if it goes on.
	Step(moves []string) (ending string)

	// Scores has a score for each seat. Higher is better, and equal scores
	// share a rank.
	Scores() []int

	// Frame writes the whole position for a viewer. The members turn, done,
	// score and ranks are written for it.
	Frame(w *Writer)

	// Board writes the board as it was at turn zero, such that Open accepts
	// it. The members id and players are written for it.
	Board(w *Writer)

	// Pack writes all that the other methods need, for Game.Unpack to read.
	Pack(p *Packer)
}

// A TurnTaker is a Match in which not every seat moves on every turn. Its views
// gain the member to_move, and the move of a seat that is not to move is "".
type TurnTaker interface {
	ToMove(seat int) bool
}

// An Autoplayer is a Match that can choose plausible moves for all its seats.
// The builder draws the reference observations from such play, so it should
// reach positions as crowded as those of real matches.
type Autoplayer interface {
	Autoplay(random *Rand) (moves []string)
}

// registered is the game behind the component's exports.
var registered Game //nolint:unused // The exports are built for WebAssembly alone.

// Register makes game the one that the component plays. Call it from an init
// function: a component's main never runs.
func Register(game Game) {
	registered = game
	if game.Rehearsal != "" {
		game.rehearse()
	}
}

// rehearse stops the build of a game that refuses its own Rehearsal.
func (g Game) rehearse() {
	call := func(label, input string) Value {
		output, err := g.Call("tb."+g.Slug+"."+label, input)
		if err != nil {
			panic("the rehearsal failed: " + err.Error())
		}
		answer, _ := Parse(string(output))
		return answer
	}
	const turns = 2
	answer := call("worldgen", `{"seeds":[0],"map":`+g.Rehearsal+`}`)
	for range turns {
		request := `{"wave_state":` + answer.Get("wave_state").Raw() + `,"actions":[{"m":0,"seat":0,"action":[]}]}`
		call("observe", request)
		answer = call("step", request)
	}
}

// Call runs one function, such as "tb.nim.step", exactly as the component
// does. It lets tests play without a build. The error is always an [*Error].
func (g Game) Call(function, input string) (output []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			output, err = nil, panicked(cause)
		}
	}()

	request, err := Parse(input)
	if err != nil {
		return nil, err
	}
	w := newWriter(outputRoom(len(input)))
	w.BeginObject()
	switch g.label(function) {
	case "worldgen":
		err = g.worldgen(w, request)
	case "observe":
		err = g.observe(w, request)
	case "step":
		err = g.step(w, request)
	case "finish":
		err = g.finish(w, request)
	case "replay-decode":
		err = g.decode(w, request)
	default:
		err = Errorf("UNKNOWN_FUNCTION", "there is no function %s", function)
	}
	if err != nil {
		return nil, asError(err)
	}
	w.EndObject()
	return w.Bytes(), nil
}

// label returns what follows "tb.<slug>." in a function's name, or "".
func (g Game) label(function string) string {
	prefix := "tb." + g.Slug + "."
	if len(function) < len(prefix) || function[:len(prefix)] != prefix {
		return ""
	}
	return function[len(prefix):]
}

// outputRoom guesses the size of an answer. Views are several times the size
// of the state that they come from.
func outputRoom(inputBytes int) int {
	return min(4096+6*inputBytes, 64<<10)
}
