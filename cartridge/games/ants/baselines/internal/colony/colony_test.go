package colony_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/cartridge/games/ants/baselines/internal/colony"
	"github.com/rung-ladder/rung/cartridge/games/ants/internal/rules"
	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/internal/testenv"
)

type player func(view guest.Value) []int

func marshal() player { return new(colony.Colony).Play }

func random(seed uint64) func() player {
	source := rand.New(rand.NewPCG(seed, 0))
	return func() player {
		return func(view guest.Value) (moves []int) {
			for range view.Get("mine").Items {
				moves = append(moves, source.IntN(4))
			}
			return moves
		}
	}
}

func parse(t *testing.T, text string) guest.Value {
	t.Helper()
	v, err := guest.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// play seats a and b alternately, and returns the mean score of each.
func play(t *testing.T, board string, seed uint64, a, b func() player) (means [2]float64) {
	t.Helper()
	data, err := os.ReadFile(board)
	if err != nil {
		t.Fatal(err)
	}
	match, err := rules.Game.Open(guest.Setup{Board: parse(t, string(data)), Seed: seed, MaxTurns: 250})
	if err != nil {
		t.Fatal(err)
	}
	var players []player
	var seats [2]float64
	side := func(seat int) int { return (seat + int(seed)) % 2 }
	for seat := range match.Seats() {
		players = append(players, []func() player{a, b}[side(seat)]())
		seats[side(seat)]++
	}
	for turns, ending := 0, ""; ending == "" && turns < 250; turns++ {
		orders := make([]string, len(players))
		for seat, p := range players {
			var w guest.Writer
			w.BeginObject()
			match.View(&w, seat)
			w.EndObject()
			for _, move := range p(parse(t, string(w.Bytes()))) {
				orders[seat] += colony.Moves[move : move+1]
			}
		}
		ending = match.Step(orders)
	}
	for seat, score := range match.Scores() {
		means[side(seat)] += float64(score) / seats[side(seat)]
	}
	return means
}

func TestMarshalBeatsRandomOnEveryBoard(t *testing.T) {
	boards, _ := filepath.Glob(testenv.Root(t, "boards", "ants", "*.json"))
	if len(boards) == 0 {
		t.Fatal("there are no boards")
	}
	for _, board := range boards {
		if means := play(t, board, 1, marshal, random(1)); means[0] <= means[1] {
			t.Errorf("%s: marshal scored %.1f and random %.1f", filepath.Base(board), means[0], means[1])
		}
	}
}

func view(t *testing.T, mine, foes, food, hills string) guest.Value {
	t.Helper()
	return parse(t, fmt.Sprintf(`{"size":[24,24],"mine":%s,"foes":%s,"food":%s,"hills":%s,"water":{"rle":[0,576]},"vis":{"rle":[1,576]}}`,
		mine, foes, food, hills))
}

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		name, mine, foes, food, hills string
		allowed                       []string // for each ant
	}{
		{"goes to food across the edge", "[[1,5]]", "[]", "[[22,5]]", "[]", []string{"N"}},
		{"shares out food", "[[5,5],[5,7]]", "[]", "[[5,2],[5,11]]", "[]", []string{"W", "E"}},
		{"razes", "[[5,5]]", "[]", "[[5,3]]", "[[5,6,1]]", []string{"E"}},
		{"will not meet two alone", "[[5,5]]", "[[9,5,1],[9,6,1]]", "[[8,5]]", "[]", []string{"NEW-"}},
		{"attacks two on one", "[[5,5],[5,6]]", "[[8,5,1]]", "[]", "[]", []string{"S", "S"}},
		{"gives its life for its hill", "[[5,5]]", "[[9,5,1]]", "[]", "[[4,5,0]]", []string{"S"}},
	} {
		for i, move := range marshal()(view(t, c.mine, c.foes, c.food, c.hills)) {
			if !slices.Contains([]byte(c.allowed[i]), colony.Moves[move]) {
				t.Errorf("%s: ant %d plays %c, want one of %s", c.name, i, colony.Moves[move], c.allowed[i])
			}
		}
	}
}
