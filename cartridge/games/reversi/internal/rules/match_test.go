package rules

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
)

var engine = gametest.Source(Game)

type view struct {
	ToMove bool `json:"to_move"`
	Mine   [][2]int
	Legal  []json.RawMessage
}

func views(t *testing.T, match *gametest.Match) []view {
	return gametest.Decode[[]view](t, gametest.Encode(t, match.Views()))
}

func TestOnlyTheMoversLegalActionCounts(t *testing.T) {
	const first, named = `[[2,3],[3,3],[3,4],[4,3]]`, `[[3,4],[4,3],[4,4],[4,5]]`
	for action, want := range map[string]string{`{"row":4,"col":5}`: named, `{"row":0,"col":0}`: first, `{"row":4}`: first, `[4,5]`: first, `null`: first} {
		match := engine.Open(t, json.RawMessage(rehearsal), 0, 64) // Seat 1 is dark.
		if before := views(t, match); before[0].ToMove || len(before[0].Legal) != 0 || len(before[1].Legal) != 4 {
			t.Fatalf("the opening views are %+v", before)
		}
		match.Step(gametest.Object{"row": 5, "col": 4}, json.RawMessage(action))
		match.WantFault(0, "")
		match.WantFault(1, map[string]string{first: "strike: ", named: ""}[want])
		after := views(t, match)
		gametest.Same(t, action, []any{after[1].Mine, after[0].ToMove, after[1].ToMove}, []any{json.RawMessage(want), true, false})
	}
}

func TestTheSeedDealsColoursAndOpenings(t *testing.T) {
	board := json.RawMessage(strings.Replace(rehearsal, `"opening":0`, `"opening":4`, 1))
	positions, firstToMove := map[string]bool{}, 0
	for seed := range uint64(100) {
		match := engine.Open(t, board, seed, 64)
		positions[string(match.Views()[0])] = true
		if views(t, match)[0].ToMove {
			firstToMove++
		}
		for !match.Step(nil, nil) {
		}
		if r := match.Result(); r.Reason != "no_moves" || int(r.Scores[0]+r.Scores[1]) != 8+r.Turns {
			t.Fatalf("seed %d: %+v", seed, r)
		}
	}
	if len(positions) < 70 || firstToMove < 35 || firstToMove > 65 {
		t.Errorf("100 seeds gave %d positions, and seat 0 the first move %d times", len(positions), firstToMove)
	}
}

func TestBadBoards(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"rows":8`, `"rows":6`, "MAP_BAD_SHAPE: rows must be 8"},
		{`"players":2`, `"players":3`, "MAP_BAD_SHAPE: players must be 2"},
		{`"opening":0`, `"opening":21`, "MAP_BAD_SHAPE: opening must be"},
		{`"opening"`, `"openings"`, `MAP_BAD_SHAPE: there is an unknown key "openings"`},
		{`ox`, `OX`, `MAP_BAD_SHAPE: (3, 3) is "O"`},
		{`ox...","...xo`, `xx...","...xx`, "MAP_UNPLAYABLE: dark"},
	} {
		board := json.RawMessage(strings.Replace(rehearsal, c.old, c.new, 1))
		if got := engine.Refusal(t, "worldgen", gametest.Object{"seeds": []int{1}, "map": board}); got == nil || !strings.HasPrefix(got.Error(), c.want) {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func FuzzBoard(f *testing.F) { gametest.FuzzBoard(f, Game, rehearsal) }

func FuzzState(f *testing.F) { gametest.FuzzState(f, Game, rehearsal) }
