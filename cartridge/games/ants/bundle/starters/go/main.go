// An Ants bot. Each ant walks to the nearest food, rival hill or square that we have not seen.
//
// To make it better: send only one ant to each food, and stay out of fights that you would lose (View.Foes).
// What you write with log goes to your log.
package main

import (
	"encoding/json"
	"log"
	"math"
	"os"
	"slices"
)

// View is what the bot can see. A place is [row, col], and then the owner if it has one.
type View struct {
	Size                    [2]int
	Mine, Food, Foes, Hills [][]int
	Water, Vis              struct{ RLE []int }
}

const far = math.MaxInt

// A square is one number here: row*cols + col.
var rows, cols int

// The bot lasts the whole match, so it can remember.
var seen []bool

func squareOf(place []int) int { return place[0]*cols + place[1] }

// readGrid reads [value, run, value, run, ...], which covers the board row by row.
func readGrid(rle []int) (grid []bool) {
	for i := 0; i < len(rle); i += 2 {
		for range rle[i+1] {
			grid = append(grid, rle[i] == 1)
		}
	}
	return grid
}

// neighbours returns the squares to the north, east, south and west. The board wraps at its edges.
func neighbours(square int) [4]int {
	row, col := square/cols, square%cols
	return [4]int{(row+rows-1)%rows*cols + col, row*cols + (col+1)%cols, (row+1)%rows*cols + col, row*cols + (col+cols-1)%cols}
}

// distances finds how many steps each square is from the nearest goal. This is a breadth-first search.
func distances(goals []int, water []bool) []int {
	distance := make([]int, rows*cols)
	for square := range distance {
		distance[square] = far
	}
	for _, goal := range goals {
		distance[goal] = 0
	}
	for queue := goals; len(queue) > 0; queue = queue[1:] {
		for _, near := range neighbours(queue[0]) {
			if distance[near] == far && !water[near] {
				distance[near] = distance[queue[0]] + 1
				queue = append(queue, near)
			}
		}
	}
	return distance
}

// goals returns the squares that are worth walking to.
func goals(view View, water []bool) (squares []int) {
	for _, food := range view.Food {
		squares = append(squares, squareOf(food))
	}
	for _, hill := range view.Hills {
		if hill[2] != 0 {
			squares = append(squares, squareOf(hill))
		}
	}
	if !slices.Contains(seen, false) {
		seen = make([]bool, rows*cols) // Explore it all again.
	}
	for square, visible := range readGrid(view.Vis.RLE) {
		seen[square] = seen[square] || visible || water[square]
		if !seen[square] {
			squares = append(squares, square)
		}
	}
	return squares
}

// act returns an order for each ant of view.Mine.
func act(view View) []string {
	rows, cols = view.Size[0], view.Size[1]
	water := readGrid(view.Water.RLE)
	distance := distances(goals(view, water), water)

	taken := map[int]bool{} // Food is in the way, and two ants on one square both die.
	for _, place := range slices.Concat(view.Food, view.Mine) {
		taken[squareOf(place)] = true
	}
	orders := []string{}
	for _, place := range view.Mine {
		ant := squareOf(place)
		order, target, best := "-", ant, far
		for i, near := range neighbours(ant) {
			if !taken[near] && distance[near] < best {
				order, target, best = "NESW"[i:i+1], near, distance[near]
			}
		}
		taken[ant] = false
		taken[target] = true
		orders = append(orders, order)
	}
	return orders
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
