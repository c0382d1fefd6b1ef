// A Light Cycles bot. It turns toward the most room, and rides straight on if it can.
//
// To make it better: keep off the squares that a rival may take next (View.Foes), and try to cut rivals off.
// What you write with log goes to your log.
package main

import (
	"encoding/json"
	"log"
	"os"
)

// View is what the bot can see. A place is [row, col].
type View struct {
	Size       [2]int
	Mine, Foes [][2]int
	Heading    string
	Blocked    struct{ RLE []int }
}

var steps = []struct {
	order       string
	down, right int
}{{"N", -1, 0}, {"E", 0, 1}, {"S", 1, 0}, {"W", 0, -1}}

type arena struct {
	rows, cols int
	blocked    []bool // by row*cols + col
}

// readArena reads [value, run, value, run, ...], which covers the arena row by row.
func readArena(view View) arena {
	a := arena{rows: view.Size[0], cols: view.Size[1]}
	rle := view.Blocked.RLE
	for i := 0; i < len(rle); i += 2 {
		for range rle[i+1] {
			a.blocked = append(a.blocked, rle[i] == 1)
		}
	}
	return a
}

// fill blocks the free squares that can be reached by riding to one, and counts them. This is a flood fill.
func (a arena) fill(row, col int) int {
	if row < 0 || row >= a.rows || col < 0 || col >= a.cols || a.blocked[row*a.cols+col] {
		return 0
	}
	a.blocked[row*a.cols+col] = true
	count := 1
	for _, step := range steps {
		count += a.fill(row+step.down, col+step.right)
	}
	return count
}

// act returns a list with one order.
func act(view View) []string {
	row, col := view.Mine[0][0], view.Mine[0][1]
	order, best := "-", 0
	for _, step := range steps {
		worth := 2 * readArena(view).fill(row+step.down, col+step.right)
		if step.order == view.Heading {
			worth++ // This only breaks a tie.
		}
		if worth > best {
			order, best = step.order, worth
		}
	}
	return []string{order}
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
