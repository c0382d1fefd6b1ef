package colony

import "math"

const far = math.MaxInt16

// search is the state of breadth-first searches, kept to save clearing it.
type search struct {
	visits []visit
	round  int32
	queue  []int32
	// starts has, for each handicap, the cells where a flood begins.
	starts [maxHandicap + 1][]int32
}

type visit struct{ round, steps int32 }

// A route leads an ant to a target.
type route struct {
	ant, target, steps int
	// closer flags the moves that shorten it.
	closer [hold]bool
}

// routes appends the routes to target of its nearest idle ants, up to most of
// them, and no longer than reach.
func (c *Colony) routes(routes []route, target, most, reach int) []route {
	s := &c.search
	s.round++
	s.visits[target] = visit{s.round, 0}
	s.queue = append(s.queue[:0], int32(target))
	for head := 0; head < len(s.queue) && most > 0; head++ {
		cell := s.queue[head]
		steps := s.visits[cell].steps
		if i := int(c.antAt[cell]) - 1; i >= 0 && !c.ants[i].busy {
			r := route{ant: i, target: target, steps: int(steps)}
			for move := range r.closer {
				r.closer[move] = s.visits[c.next[cell][move]] == visit{s.round, steps - 1}
			}
			routes = append(routes, r)
			most--
		}
		for _, to := range c.next[cell][:hold] {
			if int(steps) < reach && s.visits[to].round != s.round && c.marks[to]&water == 0 {
				s.visits[to] = visit{s.round, steps + 1}
				s.queue = append(s.queue, to)
			}
		}
	}
	return routes
}

const maxHandicap = 24

// flood fills field with the steps from the nearest start, plus its handicap,
// up to reach, and with far beyond that. It uses up the starts.
func (c *Colony) flood(field []int16, reach int) {
	s := &c.search
	field[0] = far
	for done := 1; done < len(field); done *= 2 {
		copy(field[done:], field[:done])
	}
	queue, head := s.queue[:0], 0
	for steps := int16(0); int(steps) <= reach && (steps <= maxHandicap || head < len(queue)); steps++ {
		if steps <= maxHandicap {
			for _, cell := range s.starts[steps] {
				if field[cell] == far {
					field[cell] = steps
					queue = append(queue, cell)
				}
			}
		}
		for end := len(queue); head < end; head++ {
			for _, to := range c.next[queue[head]][:hold] {
				if field[to] == far && c.marks[to]&water == 0 {
					field[to] = steps + 1
					queue = append(queue, to)
				}
			}
		}
	}
	s.queue = queue
	for i := range s.starts {
		s.starts[i] = s.starts[i][:0]
	}
}

func (c *Colony) floodFrom(field []int16, cells []int, reach int) {
	for _, cell := range cells {
		c.search.starts[0] = append(c.search.starts[0], int32(cell))
	}
	c.flood(field, reach)
}

// descend makes the moves that go down field worth that much more to an ant,
// and those that go up that much less.
func (c *Colony) descend(a *ant, field []int16, worth int) {
	for move, to := range c.next[a.cell] {
		a.worth[move] += worth * max(-1, min(int(field[a.cell])-int(field[to]), 1))
	}
}
