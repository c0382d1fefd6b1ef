package colony

import (
	"cmp"
	"math"
	"slices"
)

// Squared distances.
const (
	attackRadius = 5
	battleRadius = 50 // ants this near count toward local numbers
)

var (
	attackRange = within(func(row, col int) bool { return row*row+col*col <= attackRadius })
	battleRange = within(func(row, col int) bool { return row*row+col*col <= battleRadius })
	// stepRange is where an ant can strike after one move.
	stepRange = within(func(row, col int) bool {
		return slices.ContainsFunc(offsets[:], func(step [2]int) bool {
			return slices.Contains(attackRange, [2]int{row - step[0], col - step[1]})
		})
	})
)

func within(test func(row, col int) bool) (offsets [][2]int) {
	for row := -8; row <= 8; row++ {
		for col := -8; col <= 8; col++ {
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
			own := int(c.threat[to])
			if own == 0 {
				continue
			}
			switch stepping, holding := c.focus(int(to)); {
			case own <= stepping && own < holding: // a win unless the foe moves, and at worst a trade
				a.worth[move] += worthKill
			case own < stepping: // a win if the foe comes on
				a.worth[move] += worthKill / 2
			case stepping == 0, own == stepping && bold:
			case own == stepping, bold:
				a.worth[move] += worthTrade
			default:
				a.worth[move] += worthDeath
			}
		}
	}
}

// focus is how many enemies the best-placed foe that strikes cell would have:
// if each takes its best step, and if each holds. It is 0 if there is no such foe.
func (c *Colony) focus(cell int) (stepping, holding int) {
	least := func(so, to int) int { return min(cmp.Or(so, math.MaxInt), int(c.cover[to])) }
	row, col := cell/c.cols, cell%c.cols
	for _, offset := range attackRange {
		to := c.shift(row, col, offset)
		if c.marks[to]&water == 0 && slices.ContainsFunc(c.next[to][:], func(from int32) bool { return c.antAt[from] < 0 }) {
			stepping = least(stepping, to)
		}
		if c.antAt[to] < 0 {
			holding = least(holding, to)
		}
	}
	return stepping, holding
}

// outnumbers reports whether the colony can afford to trade ants around cell.
func (c *Colony) outnumbers(cell int) bool {
	lead, row, col := 0, cell/c.cols, cell%c.cols
	for _, offset := range battleRange {
		lead += cmp.Compare(c.antAt[c.shift(row, col, offset)], 0)
	}
	return lead >= 3
}
