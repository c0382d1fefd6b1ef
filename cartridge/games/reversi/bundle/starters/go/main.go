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

// turned counts the discs that a move turns.
func turned(view View, move Move) (count int) {
	for down := -1; down <= 1; down++ {
		for right := -1; right <= 1; right++ {
			square, line := [2]int{move.Row + down, move.Col + right}, 0
			for slices.Contains(view.Theirs, square) {
				square, line = [2]int{square[0] + down, square[1] + right}, line+1
			}
			if slices.Contains(view.Mine, square) {
				count += line
			}
		}
	}
	return count
}

// placeWorth is high for a corner, which can never be turned. A disc beside one lets the rival take it.
func placeWorth(move Move) int {
	switch max(min(move.Row, 7-move.Row), min(move.Col, 7-move.Col)) {
	case 0:
		return 100
	case 1:
		return -100
	}
	return 0
}

// act returns one of view.Legal.
func act(view View) (choice Move) {
	best := -1000
	for _, move := range view.Legal {
		if worth := placeWorth(move) + turned(view, move); worth > best {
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
