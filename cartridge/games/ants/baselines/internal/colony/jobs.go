package colony

import "slices"

// Distances in steps.
const (
	stormReach  = 5  // ants this near an enemy hill drop everything
	alarmReach  = 11 // foes this near an own hill are intruders
	defendReach = 16
	foodReach   = 20
	guardReach  = 40
	sightReach  = 14 // what a nearsighted colony plans within
)

// antsPerGuard is how many ants a colony needs for each that stays home.
const antsPerGuard = 6

func (c *Colony) reach(steps int) int {
	if c.nearsighted {
		return min(steps, sightReach)
	}
	return steps
}

func (c *Colony) follow(r route) *ant {
	a := &c.ants[r.ant]
	a.busy = true
	for move, closer := range r.closer {
		if closer {
			a.worth[move] += worthJob
		} else {
			a.worth[move] -= worthStep
		}
	}
	c.lean(a, 1)
	return a
}

// lean favours the diagonal that is an ant's own, so that ants part ways. The
// diagonals turn as the colony grows, which frees an ant from a dead end. The
// trained baselines' manifest has the same formula.
func (c *Colony) lean(a *ant, worth int) {
	heading := a.id + len(c.ants)/8
	south, east := heading%2*2-1, heading/2%2*2-1
	for move, offset := range offsets {
		a.worth[move] += worth * (offset[0]*south + offset[1]*east)
	}
}

// storm sends in the ants that are at an enemy hill's door.
func (c *Colony) storm() {
	for _, hill := range c.enemyHills {
		for _, r := range c.routes(nil, hill, len(c.ants), stormReach) {
			c.follow(r).bold = true
		}
	}
}

// defend sends two ants at each intruder, the deepest first.
func (c *Colony) defend() {
	c.floodFrom(c.home, c.ownHills, alarmReach)
	slices.SortStableFunc(c.foes, func(p, q int) int { return int(c.home[p]) - int(c.home[q]) })
	for _, foe := range c.foes {
		if c.home[foe] > alarmReach {
			break
		}
		for _, r := range c.routes(nil, foe, 2, c.reach(defendReach)) {
			a := &c.ants[r.ant]
			if c.home[a.cell] > c.home[foe] && c.home[a.cell] != far { // It has been passed, and races home.
				a.busy = true
				c.descend(a, c.home, worthJob)
			} else {
				c.follow(r)
			}
			a.bold = c.home[foe] <= alarmReach/2+1
		}
	}
}

// gather gives each food to one ant, the shortest walks first.
func (c *Colony) gather() {
	var routes []route
	for _, cell := range c.food {
		routes = c.routes(routes, cell, 3, c.reach(foodReach))
	}
	slices.SortStableFunc(routes, func(a, b route) int { return a.steps - b.steps })
	var taken []int
	for _, r := range routes {
		if c.ants[r.ant].busy || slices.Contains(taken, r.target) {
			continue
		}
		taken = append(taken, r.target)
		if a := c.follow(r); r.steps == 1 {
			a.worth[hold] += worthJob
		}
	}
}

// guard keeps an ant near each hill, to see intruders coming.
func (c *Colony) guard() {
	guards := len(c.ants) / antsPerGuard
	for _, hill := range c.ownHills[:min(guards, len(c.ownHills))] {
		for _, r := range c.routes(nil, hill, 1, c.reach(guardReach)) {
			if a := &c.ants[r.ant]; r.steps > 2 {
				c.follow(r)
			} else {
				a.busy = true
				a.worth[hold] += worthStep
			}
		}
	}
}

// march sends idle ants at the enemy hills that are known: from further away
// the larger the colony is. One ant in four stays an explorer.
func (c *Colony) march() {
	if len(c.enemyHills) == 0 {
		return
	}
	reach := c.reach(sightReach + 2*len(c.ants))
	c.floodFrom(c.field, c.enemyHills, reach)
	for i := range c.ants {
		a := &c.ants[i]
		if steps := int(c.field[a.cell]); !a.busy && steps <= reach && (steps <= sightReach || a.id%4 != 0) {
			a.busy = true
			c.descend(a, c.field, worthJob*2/3)
			c.lean(a, 1)
		}
	}
}

// explore sends the rest toward what has been out of sight the longest.
func (c *Colony) explore() {
	for cell, seen := range c.seen {
		age := c.turn - int(seen)
		if age == 0 || c.marks[cell]&water != 0 {
			continue
		}
		handicap := max(maxHandicap-age/4, maxHandicap/3)
		if seen == 0 {
			handicap = 0
			if next := &c.next[cell]; c.seen[next[0]]|c.seen[next[1]]|c.seen[next[2]]|c.seen[next[3]] == 0 {
				continue // Only the edge of the unknown matters.
			}
		}
		c.search.starts[handicap] = append(c.search.starts[handicap], int32(cell))
	}
	c.flood(c.field, c.reach(far-1))
	for i := range c.ants {
		if a := &c.ants[i]; !a.busy {
			c.descend(a, c.field, worthStep)
			c.lean(a, worthHeading)
			a.worth[hold] -= worthStep
		}
	}
}
