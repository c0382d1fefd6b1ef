package rules

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/cartridge/guest"
)

func TestRides(t *testing.T) {
	for name, c := range map[string]struct {
		starts []pose
		turns  [][]string
		want   string
	}{
		"into the edge":            {[]pose{{0, 3, 1}}, nil, "all_crashed [1]"},
		"into a wall":              {[]pose{{4, 0, 1}}, nil, "all_crashed [3]"},
		"right round is ignored":   {[]pose{{0, 0, 1}}, [][]string{{"W"}}, "all_crashed [4]"},
		"into its own trail":       {[]pose{{0, 0, 1}}, [][]string{{"E"}, {"S"}, {"W"}, {"N"}}, "all_crashed [3]"},
		"two for one square":       {[]pose{{0, 0, 1}, {0, 4, 3}}, nil, "all_crashed [1 1]"},
		"face to face":             {[]pose{{0, 0, 1}, {0, 3, 3}}, nil, "all_crashed [1 1]"},
		"the last rides one more":  {[]pose{{0, 0, 1}, {1, 2, 1}}, nil, "last_rider [3 2]"},
		"a wreck wants no square":  {[]pose{{0, 0, 1}, {0, 2, 3}, {2, 1, 0}, {3, 0, 1}}, nil, "last_rider [0 0 2 3]"},
		"a wreck stays in the way": {[]pose{{0, 2, 0}, {0, 0, 1}, {2, 0, 1}}, nil, "last_rider [0 1 2]"},
	} {
		b := &board{rows: 5, cols: 5, walls: guest.Bits{1 << 24}, starts: c.starts}
		m, ending := newMatch(b, 0), ""
		for seat, start := range c.starts {
			m.cycles[seat] = cycle{pose: start, start: start}
		}
		for turn := 0; ending == ""; turn++ {
			moves := make([]string, len(c.starts))
			if turn < len(c.turns) {
				moves = c.turns[turn]
			}
			ending = m.Step(moves)
		}
		if got := fmt.Sprint(ending, " ", m.Scores()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheSeedDealsStartsAndMirroredRubble(t *testing.T) {
	b := &board{rows: 15, cols: 20, walls: guest.NewBits(300), starts: []pose{{0, 0, 1}, {7, 9, 1}, {14, 0, 0}}, rubble: 9}
	deals := map[[2]pose]int{}
	for seed := range uint64(300) {
		m := newMatch(b, seed)
		deals[[2]pose{m.cycles[0].start, m.cycles[1].start}]++
		for cell := range m.solid.All {
			p := pose{row: cell / b.cols, col: cell % b.cols}
			if b.nearStart([]pose{p}) || !m.solid.Has(b.cell(pose{14 - p.row, p.col, 0})) || !m.solid.Has(b.cell(pose{p.row, 19 - p.col, 0})) {
				t.Fatalf("seed %d drops rubble at %v", seed, p)
			}
		}
	}
	for deal, count := range deals {
		if len(deals) != 6 || count < 30 {
			t.Errorf("of %d deals, %v came %d times in 300", len(deals), deal, count)
		}
	}
}

func TestAnUnreadOrderIsAStrike(t *testing.T) {
	board := json.RawMessage(`{"id":"lane","players":1,"rows":3,"cols":8,"rubble":0,"starts":[[1,1,"E"]],"squares":["........","........","........"]}`)
	for action, want := range map[string]string{
		`["N"]`: "", `["-"]`: "", `["W"]`: "note: a cycle cannot turn", `["N","S"]`: "note: only the first",
		`["n"]`: "strike: ", `"N"`: "strike: ", `[]`: "strike: ", `[null]`: "strike: ", `null`: "strike: ",
	} {
		match := gametest.Source(Game).Open(t, board, 0, 9)
		match.Step(json.RawMessage(action))
		match.WantFault(0, want)
	}
}

func TestBadBoards(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"rows":3`, `"rows":65`, "MAP_BAD_SHAPE: rows and cols"},
		{`"players":2`, `"players":3`, "MAP_BAD_SHAPE: players"},
		{`"rubble":0`, `"rubble":-1`, "MAP_BAD_SHAPE: rubble"},
		{`"rubble"`, `"ruble"`, `MAP_BAD_SHAPE: there is an unknown key "ruble"`},
		{`[2,7,"W"]`, `[2,8,"W"]`, "MAP_BAD_SHAPE: starts[1]"},
		{`[2,7,"W"]`, `[2,7,"west"]`, "MAP_BAD_SHAPE: starts[1]"},
		{`[2,7,"W"]`, `[1,3,"W"]`, "MAP_UNPLAYABLE: the start at (1, 3)"},
		{`[2,7,"W"]`, `[0,0,"W"]`, "MAP_UNPLAYABLE: the start at (0, 0)"},
	} {
		request := gametest.Object{"seeds": []int{1}, "map": json.RawMessage(strings.Replace(rehearsal, c.old, c.new, 1))}
		if got := gametest.Source(Game).Refusal(t, "worldgen", request); got == nil || !strings.HasPrefix(got.Error(), c.want) {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func FuzzBoard(f *testing.F) { gametest.FuzzBoard(f, Game, rehearsal) }

func FuzzState(f *testing.F) { gametest.FuzzState(f, Game, rehearsal) }
