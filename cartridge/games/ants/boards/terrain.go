package boards

import "github.com/rung-ladder/rung/cartridge/guest"

// terrains lay out water on an empty grid.
var terrains = map[string]func(*grid, *guest.Rand){
	"open":  ponds,
	"cave":  cave,
	"maze":  walls{pitch: 6, loops: 25}.build,
	"rooms": walls{pitch: 12, loops: 70, door: 3}.build,
}

// ponds scatters blots, each a short stroll of discs.
func ponds(g *grid, random *guest.Rand) {
	const squaresPerPond = 110
	for range 1 + len(g.water)/g.seats/squaresPerPond {
		cell := random.Below(len(g.water))
		for range 1 + random.Below(4) {
			g.setDisc(cell, random.Below(2), true)
			cell = g.moved(cell, offset{random.Below(3) - 1, random.Below(3) - 1})
		}
	}
}

// cave smooths noise by letting each square follow the majority around it.
func cave(g *grid, random *guest.Rand) {
	const wetPercent, rounds = 43, 4
	for cell := range g.water {
		g.set(cell, random.Below(100) < wetPercent)
	}
	for range rounds {
		next := make([]bool, len(g.water))
		for cell := range next {
			next[cell] = g.count(cell, 1, true) >= 5
		}
		g.water = next
	}
}

// walls rule a board into chambers, then open enough to join them all, and some more.
type walls struct {
	// pitch is about how far apart the walls are.
	pitch int
	// loops is the percentage of the other walls that open too.
	loops int
	// door is the width of an opening. Zero takes the whole wall away.
	door int
}

// A wall is the stretch between two corners.
type wall struct {
	first         int
	length        int
	along, across offset
}

func (w walls) build(g *grid, random *guest.Rand) {
	rows, cols := w.lines(g.rows, g.shift.down), w.lines(g.cols, g.shift.right)
	var all []wall
	for i, row := range rows[:len(rows)-1] {
		for j, col := range cols[:len(cols)-1] {
			all = append(all,
				wall{g.cell(row, col+1), cols[j+1] - col - 1, offset{0, 1}, offset{1, 0}},
				wall{g.cell(row+1, col), rows[i+1] - row - 1, offset{1, 0}, offset{0, 1}})
			g.water[g.cell(row, col)] = true
		}
	}
	for _, stretch := range all {
		stretch.fill(g, 0, stretch.length, true)
	}

	decided := map[[2]int]bool{}
	for len(all) > 0 {
		i := random.Below(len(all))
		stretch := all[i]
		all[i], all = all[len(all)-1], all[:len(all)-1]
		if decided[[2]int{stretch.first, stretch.along.down}] {
			continue
		}
		for _, image := range g.orbit(stretch.first) {
			decided[[2]int{image, stretch.along.down}] = true
		}
		if stretch.divides(g) || random.Below(100) < w.loops {
			w.open(g, stretch, random)
		}
	}
}

// lines returns where walls cross a side, and then the side's length. They
// repeat as often as the shift needs for walls to land on walls.
func (w walls) lines(side, shift int) (lines []int) {
	period := side
	for rest := shift; rest != 0; {
		period, rest = rest, period%rest
	}
	parts := max((period+w.pitch/2)/w.pitch, 1)
	for start := 0; start < side; start += period {
		for part := range parts {
			lines = append(lines, start+part*period/parts)
		}
	}
	return append(lines, side)
}

func (w walls) open(g *grid, stretch wall, random *guest.Rand) {
	if w.door == 0 || stretch.length <= w.door {
		stretch.fill(g, 0, stretch.length, false)
		return
	}
	start := random.Below(stretch.length - w.door + 1)
	stretch.fill(g, start, start+w.door, false)
}

func (s wall) fill(g *grid, from, to int, water bool) {
	for i := from; i < to; i++ {
		g.set(g.moved(s.first, offset{i * s.along.down, i * s.along.right}), water)
	}
}

// divides reports that there is no way yet from one side of the wall to the other.
func (s wall) divides(g *grid) bool {
	_, steps := g.walk(g.moved(s.first, s.across))
	return steps[g.moved(s.first, offset{-s.across.down, -s.across.right})] < 0
}
