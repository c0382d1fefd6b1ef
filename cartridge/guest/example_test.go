package guest_test

import (
	"fmt"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// nim is a whole game: two seats take turns to remove one to three stones, and
// whoever takes the last one wins.
type nim struct{ start, stones, mover int }

var nimGame = guest.Game{
	Slug:   "nim",
	Public: true,
	Open: func(setup guest.Setup) (guest.Match, error) {
		stones, ok := setup.Board.Get("stones").Int(1, 1000)
		if !ok {
			return nil, guest.Errorf("MAP_BAD_SHAPE", "stones must be from 1 to %d", 1000)
		}
		return &nim{stones, stones, int(setup.Seed % 2)}, nil
	},
	Unpack: func(u *guest.Unpacker) guest.Match {
		return &nim{u.Int(1, 1000), u.Int(0, 1000), u.Int(0, 1)}
	},
}

func (n *nim) Seats() int                  { return 2 }
func (n *nim) ToMove(seat int) bool        { return seat == n.mover }
func (n *nim) View(w *guest.Writer, _ int) { n.Frame(w) }
func (n *nim) Frame(w *guest.Writer)       { w.Key("stones").Int(n.stones) }
func (n *nim) Board(w *guest.Writer)       { w.Key("stones").Int(n.start) }

func (n *nim) Move(action guest.Value) string {
	count, _ := action.Int(1, 3)
	return "xxx"[:count]
}

func (n *nim) Step(moves []string) (ending string) {
	if n.stones -= min(max(len(moves[n.mover]), 1), 3, n.stones); n.stones == 0 {
		return "last_stone"
	}
	n.mover = 1 - n.mover
	return ""
}

func (n *nim) Scores() []int {
	scores := []int{0, 0}
	if n.stones == 0 {
		scores[n.mover] = 1
	}
	return scores
}

func (n *nim) Pack(p *guest.Packer) {
	p.Int(n.start)
	p.Int(n.stones)
	p.Int(n.mover)
}

// A cartridge registers its game from init. A test can call the game directly.
func Example() {
	frame, err := nimGame.Call("tb.nim.replay-decode", `{"turn":2, "payload":{
		"map":{"stones":5},
		"deltas":[{"t":0,"a":["xx",""]}, {"t":1,"a":["","xxx"]}]}}`)
	fmt.Println(string(frame), err)
	// Output: {"frame":{"turn":2,"done":true,"score":[0,1],"ranks":[2,1],"stones":0}} <nil>
}
