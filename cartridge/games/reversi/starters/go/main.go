// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// What you write with log goes to your log.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"
)

// Move is an action.
type Move struct {
	Row int `json:"row"`
	Col int `json:"col"`
}

// View is what the bot can see. A square is [row, col].
type View struct {
	Mine, Theirs, Holes [][2]int
	Legal               []Move
}

// What a square holds.
const (
	empty = iota
	mine
	theirs
	wall
)

// The last four directions are the first four, backwards.
var directions = []struct{ down, right int }{{0, 1}, {1, 0}, {1, 1}, {1, -1}, {0, -1}, {-1, 0}, {-1, -1}, {-1, 1}}

func (v View) at(row, col int) int {
	switch square := [2]int{row, col}; {
	case row < 0 || row > 7 || col < 0 || col > 7 || slices.Contains(v.Holes, square):
		return wall
	case slices.Contains(v.Mine, square):
		return mine
	case slices.Contains(v.Theirs, square):
		return theirs
	}
	return empty
}

// A disc on a corner can never be turned, since each line through it meets a wall. Holes make corners too.
func (v View) isCorner(row, col int) bool {
	for _, d := range directions[:4] {
		if v.at(row+d.down, col+d.right) != wall && v.at(row-d.down, col-d.right) != wall {
			return false
		}
	}
	return true
}

// worth is what we think of a move. A disc beside an empty corner lets the rival take it.
func (v View) worth(row, col int) int {
	turned, place := 0, 0
	for _, d := range directions {
		if v.at(row+d.down, col+d.right) == empty && v.isCorner(row+d.down, col+d.right) {
			place = -100
		}
		steps := 1
		for v.at(row+steps*d.down, col+steps*d.right) == theirs {
			steps++
		}
		if v.at(row+steps*d.down, col+steps*d.right) == mine {
			turned += steps - 1
		}
	}
	if v.isCorner(row, col) {
		place = 100
	}
	return turned + place
}

// act returns one of view.Legal.
func act(view View) (choice Move) {
	best := -1000
	for _, move := range view.Legal {
		if worth := view.worth(move.Row, move.Col); worth > best {
			choice, best = move, worth
		}
	}
	return choice
}

// main reads one view on each line, and writes one action on each line.
func main() {
	views, actions := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for views.More() {
		var view View
		if err := views.Decode(&view); err != nil {
			log.Fatal(err)
		}
		if err := actions.Encode(act(view)); err != nil {
			log.Fatal(err)
		}
	}
}
