// Command surveyor is the strongest baseline of Light Cycles. It takes the move
// that leaves it the most squares that no rival reaches first, and fills a room of
// its own by keeping to the walls.
package main

import (
	"bufio"
	"os"

	"github.com/rung-ladder/rung/cartridge/guest"
)

const compass = "NESW"

// An arena has a wall all round it, so that every free cell has four neighbours.
type arena struct {
	free  []bool
	steps [len(compass)]int
	own   int
	foes  []int
}

func main() {
	views := bufio.NewScanner(os.Stdin)
	for views.Scan() {
		view, err := guest.Parse(views.Text())
		if err != nil {
			os.Exit(1)
		}
		if _, err := os.Stdout.WriteString(`["` + readArena(view).choose() + `"]` + "\n"); err != nil {
			os.Exit(1)
		}
	}
}

func readArena(view guest.Value) *arena {
	pair := func(list guest.Value) (first, second int) {
		first, _ = list.At(0).Int(0, 1<<10)
		second, _ = list.At(1).Int(0, 1<<10)
		return first, second
	}
	rows, cols := pair(view.Get("size"))
	width := cols + 2
	cell := func(row, col int) int { return (row+1)*width + col + 1 }

	a := &arena{free: make([]bool, (rows+2)*width), steps: [...]int{-width, 1, width, -1}, own: cell(pair(view.Get("mine").At(0)))}
	blocked, _ := view.Get("blocked").Get("rle").Runs(rows * cols)
	for i := range rows * cols {
		a.free[cell(i/cols, i%cols)] = !blocked.Has(i)
	}
	for _, foe := range view.Get("foes").Items {
		a.foes = append(a.foes, cell(pair(foe)))
	}
	return a
}

func (a *arena) choose() string {
	const (
		perSquare = 8
		// headOn is the cost, in squares, of one that a rival may take at the same time.
		headOn = 40
	)
	theirs := a.distances(a.foes)
	order, best := "-", -1<<30
	for heading, step := range a.steps {
		next := a.own + step
		if !a.free[next] {
			continue
		}
		worth := 0
		for cell, distance := range a.distances([]int{next}) {
			if distance > 0 && (theirs[cell] == 0 || distance+1 < theirs[cell]) {
				worth += perSquare
			}
		}
		for _, side := range a.steps {
			if a.free[next+side] {
				worth--
			}
		}
		if theirs[next] == 2 {
			worth -= headOn * perSquare
		}
		if worth > best {
			order, best = compass[heading:heading+1], worth
		}
	}
	return order
}

// distances gives each cell 1 more than its steps from the nearest source, or 0
// if it is out of reach.
func (a *arena) distances(sources []int) []int {
	distance := make([]int, len(a.free))
	queue := append([]int(nil), sources...)
	for _, cell := range sources {
		distance[cell] = 1
	}
	for i := 0; i < len(queue); i++ {
		for _, step := range a.steps {
			if next := queue[i] + step; a.free[next] && distance[next] == 0 {
				distance[next] = distance[queue[i]] + 1
				queue = append(queue, next)
			}
		}
	}
	return distance
}
