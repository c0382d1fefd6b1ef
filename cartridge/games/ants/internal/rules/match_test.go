package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/internal/testenv"
)

func openShipped(t testing.TB, id string, seed uint64) *match {
	board, err := guest.Parse(string(gametest.Read(t, testenv.Root(t, "boards/ants", id+".json"))))
	gametest.Must(t, err)
	m, err := open(guest.Setup{Board: board, Seed: seed})
	gametest.Must(t, err)
	return m.(*match)
}

func packed(m *match) []byte {
	var p guest.Packer
	m.Pack(&p)
	return p.Packed()
}

func viewOf(m *match, seat int) string {
	var w guest.Writer
	w.BeginObject()
	m.View(&w, seat)
	w.EndObject()
	return string(w.Bytes())
}

func TestAMatchPlaysTheSameThroughItsPackedState(t *testing.T) {
	kept, carried := openShipped(t, "basic-large-6p", 7), openShipped(t, "basic-large-6p", 7)
	random := guest.Rand(1)
	for range 300 {
		u := guest.NewUnpacker(packed(carried))
		if carried = unpack(u).(*match); !u.Done() {
			t.Fatalf("the state of turn %d does not read back", kept.turn)
		}
		moves := kept.Autoplay(&random)
		if kept.Step(moves) != carried.Step(moves) || !slices.Equal(packed(kept), packed(carried)) || viewOf(kept, 3) != viewOf(carried, 3) {
			t.Fatalf("they part on turn %d", kept.turn)
		}
	}
	if kept.supply.drawn <= lookahead {
		t.Errorf("only %d food sets fell due, too few to need a second look at the rotation", kept.supply.drawn)
	}
}

func TestTheSeedDecidesTheFood(t *testing.T) {
	food := func(seed uint64) []square {
		m := openShipped(t, "basic-tiny-2p", seed)
		for range 30 {
			m.Step([]string{"", ""})
		}
		return m.food
	}
	if first := food(1 << 63); !slices.Equal(first, food(1<<63)) || slices.Equal(first, food(1<<63+1)) {
		t.Error("one seed must give the same food, and the next seed other food")
	}
}

// When every seat gives its ants the orders that seat 0 gives theirs, each seat
// stays the image of the one before.
func TestSeatsAreSymmetric(t *testing.T) {
	m, random := openShipped(t, "basic-medium-4p", 3), guest.Rand(5)
	for ending := ""; ending == "" && m.turn < 300; {
		orders := map[square]byte{}
		for i, order := range []byte(m.Autoplay(&random)[0]) {
			for _, s := range m.appendOrbit(nil, m.antsOf(0)[i].square) {
				orders[s] = order
			}
		}
		moves := make([]string, m.seats)
		for seat := range moves {
			for _, a := range m.antsOf(seat) {
				moves[seat] += string(orders[a.square])
			}
		}
		ending = m.Step(moves)
		for _, a := range m.ants {
			next := m.antsOf((int(a.owner) + 1) % m.seats)
			if !slices.ContainsFunc(next, func(b ant) bool { return b.square == m.image(a.square) && b.id == a.id }) {
				t.Fatalf("turn %d: the ant at %s has no image", m.turn, a.square)
			}
		}
	}
	if m.colonies[0].hatched < 4 {
		t.Errorf("only %d ants hatched, which proves little", m.colonies[0].hatched)
	}
}

func TestAViewHoldsNothingFromOutOfSight(t *testing.T) {
	view := func(change func(*position)) string {
		p := position{Rows: 40, Cols: 40, Players: 3, Ants: [][]int{{5, 5, 1}, {5, 13, 0}}, Hills: [][]int{{6, 5, 2}}}
		change(&p)
		m := p.match()
		m.reveal()
		return viewOf(m, 1)
	}
	plain := view(func(*position) {})
	if want := `"mine":[[5,5]],"ids":[0],"foes":[[5,13,2]],"food":[],"hills":[[6,5,1]]`; !strings.Contains(plain, want) {
		t.Fatalf("got %s, want %s", plain, want)
	}
	for _, c := range []struct {
		row, col int
		seen     bool
	}{{8, 13, true}, {9, 13, false}, {37, 5, true}, {36, 5, false}} {
		for what, change := range map[string]func(*position){
			"ant":   func(p *position) { p.Ants = append(p.Ants, []int{c.row, c.col, 2}) },
			"food":  func(p *position) { p.Food = append(p.Food, []int{c.row, c.col}) },
			"water": func(p *position) { p.Water = append(p.Water, []int{c.row, c.col}) },
			"hill":  func(p *position) { p.Hills = append(p.Hills, []int{c.row, c.col, 1}) },
		} {
			if seen := view(change) != plain; seen != c.seen {
				t.Errorf("%s at (%d, %d): seen is %v", what, c.row, c.col, seen)
			}
		}
	}
}

func TestOrdersFollowTheView(t *testing.T) {
	// The hills, and so the ants, are listed against the order of the view.
	board := json.RawMessage(`{"rows":20,"cols":20,"players":2,"water":[0,400],"hills":[[5,2],[15,12],[1,3],[11,13]]}`)
	for _, c := range []struct{ action, delta, mine, fault string }{
		{`["E","S"]`, "ES", `[[1,4],[6,2]]`, ""},
		{`["-","\u002d"]`, "--", `[[1,3],[5,2]]`, ""},
		{`["E"]`, "E", `[[1,4],[5,2]]`, "note: the list is too short"},
		{`["N","W","S"]`, "NW", `[[0,3],[5,1]]`, "note: the list is too long"},
		{`["e",["S"],null,"NE"]`, "--", `[[1,3],[5,2]]`, "note: ant 0 holds"},
		{`"ES"`, "", `[[1,3],[5,2]]`, "note: every ant holds"},
	} {
		match := engine.Open(t, board, 1, 9)
		match.Step(json.RawMessage(c.action), nil)
		match.WantFault(0, c.fault)
		gametest.Same(t, c.action, gametest.Decode[gametest.Object](t, match.Views()[0])["mine"], json.RawMessage(c.mine))
		gametest.Same(t, c.action, match.Deltas[0], gametest.Object{"m": 0, "t": 0, "a": []string{c.delta, ""}})
	}
}

func TestEndings(t *testing.T) {
	hills := [][]int{{0, 0, 0}, {15, 15, 1}}
	row := func(count int, rest ...int) (places [][]int) {
		for col := range count {
			places = append(places, append([]int{22, col}, rest...))
		}
		return places
	}
	for _, c := range []struct {
		ants, food [][]int
		want       string
	}{
		{[][]int{{5, 5, 0}, {5, 7, 1}}, nil, "extermination on turn 1 with [1 1]"},
		{[][]int{{5, 5, 0}, {6, 5, 0}, {5, 7, 1}}, nil, "lone_survivor on turn 1 with [3 0]"},
		{[][]int{{15, 15, 0}, {5, 7, 1}}, nil, "rank_stabilized on turn 1 with [3 0]"},
		{append(row(6, 0), []int{5, 7, 1}), nil, "domination on turn 150 with [1 1]"},
		{append(row(5, 0), []int{5, 7, 1}), nil, " on turn 200 with [1 1]"},
		{[][]int{{9, 20, 0}, {5, 7, 1}}, row(12), "idle_food on turn 150 with [1 1]"},
		{[][]int{{9, 20, 0}, {5, 7, 1}}, row(11), " on turn 200 with [1 1]"},
	} {
		m, ending := position{Rows: 30, Cols: 30, Players: 2, Hills: hills, Ants: c.ants, Food: c.food}.match(), ""
		for ending == "" && m.turn < 200 {
			ending = m.Step([]string{"", ""})
		}
		if got := fmt.Sprintf("%s on turn %d with %v", ending, m.turn, m.Scores()); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestADeathOnARivalsHillPausesTheCutoff(t *testing.T) {
	for owner, want := range []int{11, 10} {
		p := position{Rows: 30, Cols: 30, Players: 2, Hills: [][]int{{1, 1, owner}}, Ants: [][]int{{1, 0, 0}, {1, 2, 0}, {10, 10, 1}}}
		for col := range 9 {
			p.Ants = append(p.Ants, []int{20, col, 0})
		}
		m := p.match()
		m.cutoff = cutoff{holder: 0, count: 10}
		if m.play([]string{"EW", ""}); m.cutoff.count != want {
			t.Errorf("on seat %d's hill the count is %d, want %d", owner, m.cutoff.count, want)
		}
	}
}

func TestTiesShareARank(t *testing.T) {
	// Seat 0's ants collide, and each of the others' stand still.
	board := json.RawMessage(`{"rows":30,"cols":30,"players":3,"water":[0,900],"hills":[[0,0],[10,10],[20,20],[0,2],[10,12],[20,22]]}`)
	match := engine.Open(t, board, 1, 9)
	match.Step([]string{"E", "W"}, nil, nil)
	for !match.Step(nil, []string{"-"}, nil) {
	}
	result := match.Result()
	gametest.Same(t, "ants break no ties", []any{result.Reason, result.Turns, result.Ranks}, []any{"turn_limit", 9, []int{1, 1, 1}})

	match = engine.Open(t, board, 1, 9)
	match.Step([]string{"E", "W"}, []string{"E", "W"}, nil)
	result = match.Result()
	gametest.Same(t, "a shared second", []any{result.Scores, result.Ranks}, []any{[]int{0, 0, 10}, []int{2, 2, 1}})
}

// The fast forms of sight and of the search for enemies agree with the distances
// that define them, also on boards so small that a range wraps onto itself.
func TestRangesAgreeWithDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.OneOf(rapid.IntRange(1, 20), rapid.IntRange(1, mostSide))
		p := position{Rows: side.Draw(t, "rows"), Cols: side.Draw(t, "cols"), Players: 3}
		corner := [2]int{rapid.IntRange(0, p.Rows).Draw(t, "row"), rapid.IntRange(0, p.Cols).Draw(t, "col")}
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 12*12*3-1), 0, 12).Draw(t, "ants") {
			p.Ants = append(p.Ants, []int{(corner[0] + n%12) % p.Rows, (corner[1] + n/12%12) % p.Cols, n / 144})
		}
		m := p.match()
		m.beginTurn()
		m.collide()

		seen := guest.NewBits(m.cells())
		m.look(seen, m.ants)
		for cell := range m.cells() {
			if want := slices.ContainsFunc(m.ants, func(a ant) bool { return m.distance2(a.square, m.square(cell)) <= 77 }); seen.Has(cell) != want {
				t.Fatalf("%s: seen is %v", m.square(cell), !want)
			}
		}
		found := make([][]uint16, len(m.ants))
		for _, f := range m.fighters() {
			found[f.index] = slices.Sorted(slices.Values(f.enemies))
		}
		for i, a := range m.ants {
			var want []uint16
			for j, b := range m.ants {
				if a.owner != b.owner && m.distance2(a.square, b.square) <= attackRadius2 {
					want = append(want, uint16(j))
				}
			}
			if !slices.Equal(found[i], want) {
				t.Fatalf("the enemies of %s are %v, want %v", a.square, found[i], want)
			}
		}
	})
}
