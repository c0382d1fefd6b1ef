// Package colony is how marshal plays. Each ant gets one job, which gives each
// of its moves a worth; danger adjusts the worths; and the ants then take their
// best moves that do not collide.
package colony

import (
	"cmp"
	"slices"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// Moves are an ant's orders, in the order of a Worth.
const Moves = "NESW-"

const hold = 4

// Worth is what each move is worth to one ant.
type Worth [len(Moves)]int

// What a move is worth.
const (
	worthStep      = 10 // toward unseen ground
	worthHeading   = 4  // along the ant's own heading, for each axis
	worthJob       = 30 // toward food, an intruder or a hill
	worthRaze      = 200
	worthKill      = 25
	worthTrade     = -45 // one for one, when it is not wanted
	worthDeath     = -70
	worthHillBlock = -20 // standing where a new ant would hatch
	worthBlocked   = -1000
)

// Colony is one seat. The zero Colony is ready for its first view.
type Colony struct {
	board
	ants []ant
	foes []int
	// nearsighted keeps plans within what a small network can see.
	nearsighted bool

	search        search
	home          []int16 // steps to the nearest own hill
	field         []int16
	threat, cover []uint8
}

type ant struct {
	cell, id int
	worth    Worth
	busy     bool
	bold     bool // it would give its life for a foe's
}

// Play returns an index in Moves for each ant of a view.
func (c *Colony) Play(view guest.Value) []int {
	c.think(view)
	return c.order()
}

// Advise returns the worth of each ant's moves, from this view alone.
func (c *Colony) Advise(view guest.Value) []Worth {
	c.nearsighted = true
	c.forget()
	c.think(view)
	worths := make([]Worth, len(c.ants))
	for i, a := range c.ants {
		worths[i] = a.worth
	}
	return worths
}

func (c *Colony) think(view guest.Value) {
	c.look(view)
	c.storm()
	c.defend()
	c.gather()
	c.guard()
	c.march()
	c.explore()
	c.fight()
	c.mindTheGround()
}

func (c *Colony) mindTheGround() {
	for i := range c.ants {
		a := &c.ants[i]
		for move, to := range c.next[a.cell] {
			switch {
			case c.marks[to]&(water|food) != 0 && move != hold:
				a.worth[move] = worthBlocked
			case c.marks[to]&ownHill != 0:
				a.worth[move] += worthHillBlock
			}
		}
	}
}

// order grants wishes, those that matter most to their ants first. A cell is
// free only once its ant has moved off, so every ant can always hold.
func (c *Colony) order() []int {
	moves := slices.Repeat([]int{hold}, len(c.ants))
	queue := make([]int, len(c.ants))
	for i := range queue {
		queue[i] = i
	}
	urgency := func(i int) int { return slices.Max(c.ants[i].worth[:]) - c.ants[i].worth[hold] }
	slices.SortStableFunc(queue, func(i, j int) int { return cmp.Compare(urgency(j), urgency(i)) })

	asked := make([]bool, len(c.ants))
	var settle func(i int)
	settle = func(i int) {
		if asked[i] {
			return
		}
		asked[i] = true
		a := &c.ants[i]
		wishes := []int{hold, 0, 1, 2, 3}
		slices.SortStableFunc(wishes, func(m, n int) int { return cmp.Compare(a.worth[n], a.worth[m]) })
		for _, move := range wishes[:slices.Index(wishes, hold)] {
			to := c.next[a.cell][move]
			if other := c.antAt[to]; other > 0 {
				settle(int(other) - 1)
			}
			if c.antAt[to] <= 0 {
				c.antAt[a.cell], c.antAt[to], moves[i] = 0, int16(i+1), move
				return
			}
		}
	}
	for _, i := range queue {
		settle(i)
	}
	return moves
}
