package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/internal/testenv"
)

// A position is a match laid out by hand, which need not be symmetric.
type position struct {
	Rows, Cols, Players      int
	Water, Food, Hills, Ants [][]int
}

// match has no supply of food.
func (p position) match() *match {
	at := func(place []int) square { return square{uint8(place[0]), uint8(place[1])} }
	b := &board{torus: torus{p.Rows, p.Cols}, seats: p.Players, water: guest.NewBits(p.Rows * p.Cols)}
	for _, place := range p.Water {
		b.water.Add(b.cell(at(place)))
	}
	for _, place := range p.Food {
		b.openingFood = append(b.openingFood, at(place))
	}
	m := newMatch(b)
	m.supply, m.events = supply{period: 1}, newEvents(m)
	for _, place := range p.Hills {
		m.hills = append(m.hills, hill{square: at(place), owner: uint8(place[2])})
		m.colonies[place[2]].score++
	}
	for _, place := range p.Ants {
		m.addAnt(at(place), place[2])
	}
	return m
}

type outcome struct {
	Ants, Dead, Food, Razed [][]int
	Scores, Stored, Visible []int
}

func outcomeOf(m *match) outcome {
	o := outcome{Ants: [][]int{}, Dead: [][]int{}, Food: [][]int{}, Razed: [][]int{}, Scores: m.Scores()}
	for _, a := range m.ants {
		o.Ants = append(o.Ants, []int{int(a.row), int(a.col), int(a.owner)})
	}
	for _, d := range m.events.deaths {
		o.Dead = append(o.Dead, []int{int(d.victim.row), int(d.victim.col), int(d.victim.owner)})
	}
	for _, s := range m.food {
		o.Food = append(o.Food, []int{int(s.row), int(s.col)})
	}
	for _, h := range m.hills {
		if h.razed {
			o.Razed = append(o.Razed, []int{int(h.row), int(h.col)})
		}
	}
	for _, list := range [][][]int{o.Ants, o.Dead, o.Food, o.Razed} {
		slices.SortFunc(list, slices.Compare)
	}
	for seat, c := range m.colonies {
		visible := guest.NewBits(m.cells())
		m.look(visible, m.antsOf(seat))
		o.Stored, o.Visible = append(o.Stored, c.hive), append(o.Visible, visible.Count())
	}
	return o
}

// movesOf turns orders by square into each seat's string.
func movesOf(m *match, orders [][3]any) []string {
	moves := make([]string, m.seats)
	for seat := range moves {
		for _, a := range m.antsOf(seat) {
			i := slices.IndexFunc(orders, func(o [3]any) bool { return o[0] == float64(a.row) && o[1] == float64(a.col) })
			if i < 0 {
				moves[seat] += "-"
			} else {
				moves[seat] += strings.ToUpper(orders[i][2].(string))
			}
		}
	}
	return moves
}

func TestScenarios2011(t *testing.T) {
	type end struct {
		Reason string
		Scores []int
	}
	count := 0
	for dec := json.NewDecoder(bytes.NewReader(gametest.Read(t, testenv.Data(t, "ants-2011/scenarios.jsonl")))); dec.More(); count++ {
		var scenario struct {
			ID string
			position
			Visible []int
			Turns   []struct {
				Orders [][3]any
				outcome
			}
			End *end
		}
		gametest.Must(t, dec.Decode(&scenario))
		t.Run(scenario.ID, func(t *testing.T) {
			m := scenario.match()
			gametest.Same(t, "the opening sight", outcomeOf(m).Visible, scenario.Visible)
			var ended *end
			for i, turn := range scenario.Turns {
				if ended != nil {
					t.Fatalf("ended as %s before turn %d", ended.Reason, i+1)
				}
				m.play(movesOf(m, turn.Orders))
				gametest.Same(t, fmt.Sprint("turn ", i+1), outcomeOf(m), turn.outcome)
				if reason := m.judge(); reason != "" {
					ended = &end{reason, m.Scores()}
				}
			}
			gametest.Same(t, "the end", ended, scenario.End)
		})
	}
	if count != 200 {
		t.Errorf("ran %d scenarios, want 200", count)
	}
}
