package colony

import (
	"math"
	"slices"
)

// Squared distances.
const (
	attackRadius = 5
	battleRadius = 50 // ants this near count toward local numbers
)

var (
	// attackRange is where an ant strikes, and stepRange where it can after one move.
	attackRange = within(func(row, col int) bool { return row*row+col*col <= attackRadius })
	stepRange   = within(func(row, col int) bool {
		return slices.ContainsFunc(offsets[:], func(step [2]int) bool {
			return slices.Contains(attackRange, [2]int{row - step[0], col - step[1]})
		})
	})
)

func within(test func(row, col int) bool) (offsets [][2]int) {
	for row := -3; row <= 3; row++ {
		for col := -3; col <= 3; col++ {
			if test(row, col) {
				offsets = append(offsets, [2]int{row, col})
			}
		}
	}
	return offsets
}

func (c *Colony) spread(counts []uint8, cell int) {
	row, col := cell/c.cols, cell%c.cols
	for _, offset := range stepRange {
		counts[c.shift(row, col, offset)]++
	}
}

// fight prices each move by the focus rule: an ant dies if an enemy in range
// has no more enemies than it has. It supposes that every ant of either side
// that could join in does.
func (c *Colony) fight() {
	clear(c.threat)
	clear(c.cover)
	for _, foe := range c.foes {
		c.spread(c.threat, foe)
	}
	var fighters []*ant
	for i := range c.ants {
		a := &c.ants[i]
		if slices.ContainsFunc(c.next[a.cell][:], func(to int32) bool { return c.threat[to] > 0 }) {
			fighters = append(fighters, a)
			c.spread(c.cover, a.cell)
		}
		for move, to := range c.next[a.cell] {
			if c.marks[to]&enemyHill != 0 && c.threat[to] == 0 {
				a.worth[move] += worthRaze
			}
		}
	}
	for _, a := range fighters {
		bold := a.bold || c.outnumbers(a.cell)
		for move, to := range c.next[a.cell] {
			switch own, least := int(c.threat[to]), c.leastFocus(int(to)); {
			case own == 0 || own < least && least == math.MaxInt:
			case own < least:
				a.worth[move] += worthKill
			case own == least && bold:
			case own == least:
				a.worth[move] += worthTrade
			case bold:
				a.worth[move] += worthTrade
			default:
				a.worth[move] += worthDeath
			}
		}
	}
}

// leastFocus is the fewest enemies that a foe could have while it strikes cell.
func (c *Colony) leastFocus(cell int) int {
	least := math.MaxInt
	for _, foe := range c.foes {
		if c.apart(cell, foe) > 10 {
			continue
		}
		for _, to := range c.next[foe] {
			if c.marks[to]&water == 0 && c.apart(cell, int(to)) <= attackRadius {
				least = min(least, int(c.cover[to]))
			}
		}
	}
	return least
}

// outnumbers reports whether the colony can afford to trade ants around cell.
func (c *Colony) outnumbers(cell int) bool {
	lead := 0
	for _, a := range c.ants {
		if c.apart(cell, a.cell) <= battleRadius {
			lead++
		}
	}
	for _, foe := range c.foes {
		if c.apart(cell, foe) <= battleRadius {
			lead--
		}
	}
	return lead >= 3
}
