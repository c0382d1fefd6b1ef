// Package boards makes boards for Ants: from a seed and a recipe, or from the
// maps of the 2011 AI Challenge. It also draws them.
package boards

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

const mostSide = 255

// A grid is a board in the making: a torus of cells, numbered row by row.
// Whatever changes it changes a whole orbit, so it is fair by construction.
type grid struct {
	rows, cols, seats int
	shift             offset
	water             []bool
	// hills and food are cells, listed orbit by orbit.
	hills, food []int
}

type offset struct{ down, right int }

var compass = [...]offset{{-1, 0}, {0, 1}, {1, 0}, {0, -1}}

func mod(n, side int) int { return (n%side + side) % side }

func (g *grid) cell(row, col int) int { return mod(row, g.rows)*g.cols + mod(col, g.cols) }

func (g *grid) moved(cell int, by offset) int {
	return g.cell(cell/g.cols+by.down, cell%g.cols+by.right)
}

func (g *grid) place(cell int) string { return fmt.Sprintf("(%d, %d)", cell/g.cols, cell%g.cols) }

func (g *grid) distance2(a, b int) int {
	down, right := mod(a/g.cols-b/g.cols, g.rows), mod(a%g.cols-b%g.cols, g.cols)
	down, right = min(down, g.rows-down), min(right, g.cols-right)
	return down*down + right*right
}

// order is the number of steps in which a shift returns home.
func (g *grid) order(shift offset) int {
	steps := 1
	for cell := g.moved(0, shift); cell != 0; cell = g.moved(cell, shift) {
		steps++
	}
	return steps
}

// orbit lists a cell as each seat has it.
func (g *grid) orbit(cell int) []int {
	cells := make([]int, g.seats)
	for seat := range cells {
		cells[seat], cell = cell, g.moved(cell, g.shift)
	}
	return cells
}

func (g *grid) set(cell int, water bool) {
	for _, image := range g.orbit(cell) {
		g.water[image] = water
	}
}

func (g *grid) setDisc(centre, radius int, water bool) {
	for down := -radius; down <= radius; down++ {
		for right := -radius; right <= radius; right++ {
			if down*down+right*right <= radius*radius+1 {
				g.set(g.moved(centre, offset{down, right}), water)
			}
		}
	}
}

// walk lists the land that can be reached from a cell, nearest first, and gives
// each cell's number of steps, or -1.
func (g *grid) walk(from int) (reached, steps []int) {
	steps = slices.Repeat([]int{-1}, len(g.water))
	reached, steps[from] = []int{from}, 0
	for i := 0; i < len(reached); i++ {
		for _, heading := range compass {
			if next := g.moved(reached[i], heading); !g.water[next] && steps[next] < 0 {
				steps[next] = steps[reached[i]] + 1
				reached = append(reached, next)
			}
		}
	}
	return reached, steps
}

// pieces lists the stretches of land that water keeps apart.
func (g *grid) pieces() (pieces [][]int) {
	done := slices.Clone(g.water)
	for first := range done {
		if done[first] {
			continue
		}
		piece := []int{first}
		done[first] = true
		for i := 0; i < len(piece); i++ {
			for _, heading := range compass {
				if next := g.moved(piece[i], heading); !done[next] {
					done[next] = true
					piece = append(piece, next)
				}
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// encode writes the board's file, a key to a line. origin says where it came from.
func (g *grid) encode(id string, origin any) ([]byte, error) {
	var runs []int
	for cell, water := range g.water {
		if cell == 0 || water != g.water[cell-1] {
			runs = append(runs, 0, 0)
		}
		if runs[len(runs)-1]++; water {
			runs[len(runs)-2] = 1
		}
	}
	var file bytes.Buffer
	separator := "{\n"
	for _, member := range []struct {
		key   string
		value any
	}{
		{"id", id}, {"rows", g.rows}, {"cols", g.cols}, {"players", g.seats},
		{"symmetry", map[string]int{"dr": g.shift.down, "dc": g.shift.right}}, {"generator", origin},
		{"hills", g.pairs(g.hills)}, {"food", g.pairs(g.food)}, {"food_target", len(g.food)}, {"water", runs},
	} {
		text, err := json.Marshal(member.value)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&file, "%s  %q: %s", separator, member.key, text)
		separator = ",\n"
	}
	file.WriteString("\n}\n")
	return file.Bytes(), nil
}

func (g *grid) pairs(cells []int) [][2]int {
	pairs := make([][2]int, len(cells))
	for i, cell := range cells {
		pairs[i] = [2]int{cell / g.cols, cell % g.cols}
	}
	return pairs
}
