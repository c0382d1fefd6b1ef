package rules

// move rebuilds the list of ants seat by seat, each ant at its destination.
func (m *match) move(moves []string) {
	grid, water, food := m.torus, m.water, m.hasFood
	moved := m.ants[:0]
	for seat, orders := range moves {
		ants := m.antsOf(seat) // sorted, once for all seats, into a list of its own
		i := 0
		for _, order := range orders {
			if i == len(ants) {
				break
			}
			to := grid.next(ants[i].square, byte(min(order, 0x7f)))
			if cell := grid.cell(to); !water.Has(cell) && !food.Has(cell) {
				ants[i].square = to
			}
			i++
		}
		moved = append(moved, ants...)
	}
	m.ants, m.bySeat = moved, nil
}

// collide kills all ants that share a square, and fills antAt.
func (m *match) collide() {
	grid, ants, antAt := m.torus, m.ants, m.antAt
	collided := false
	for i := range ants {
		cell := grid.cell(ants[i].square)
		if other := antAt[cell]; other != 0 {
			ants[i].dead, ants[other-1].dead, collided = true, true, true
		}
		antAt[cell] = uint16(i + 1)
	}
	if !collided {
		return
	}
	for _, a := range ants {
		if a.dead {
			m.events.died(a, nil)
		}
	}
	m.bury()
}

// bury takes the dead out of the list and out of antAt.
func (m *match) bury() {
	living := m.ants[:0]
	for _, a := range m.ants {
		if a.dead {
			m.antAt[m.cell(a.square)] = 0
			m.noteDeathAt(a.square)
			continue
		}
		living = append(living, a)
		m.antAt[m.cell(a.square)] = uint16(len(living))
	}
	m.ants = living
}

// raze destroys each hill that has a rival's ant on it.
func (m *match) raze() {
	for i := range m.hills {
		h := &m.hills[i]
		switch occupant := m.antAt[m.cell(h.square)]; {
		case occupant == 0:
		case m.ants[occupant-1].owner == h.owner:
			h.touched = uint32(m.turn + 1)
		case !h.razed:
			m.destroy(h, int(m.ants[occupant-1].owner))
			m.cutoff.count = 0
		}
	}
}

func (m *match) destroy(h *hill, razer int) {
	h.razed = true
	m.colonies[razer].score += 2
	m.colonies[h.owner].score--
	m.events.razed(*h, razer)
}

// hatch turns hives into ants, first on the hills left alone the longest.
func (m *match) hatch() {
	for seat := range m.colonies {
		for c := &m.colonies[seat]; c.hive > 0; c.hive-- {
			h := m.nursery(seat)
			if h == nil {
				break
			}
			h.touched = uint32(m.turn + 1)
			m.addAnt(h.square, seat)
			m.antAt[m.cell(h.square)] = uint16(len(m.ants))
		}
	}
}

func (m *match) nursery(seat int) (best *hill) {
	for i := range m.hills {
		h := &m.hills[i]
		if int(h.owner) == seat && !h.razed && m.antAt[m.cell(h.square)] == 0 && (best == nil || h.touched < best.touched) {
			best = h
		}
	}
	return best
}

// gather removes each food that has an ant beside it. It goes to a hive only if
// all those ants are of one seat.
func (m *match) gather() {
	grid, antAt := m.torus, m.antAt
	left := m.food[:0]
	for _, s := range m.food {
		row, col := int(s.row), int(s.col)
		here := row * grid.cols
		north, south := antAt[wrap(row-1, grid.rows)*grid.cols+col], antAt[wrap(row+1, grid.rows)*grid.cols+col]
		west, east := antAt[here+wrap(col-1, grid.cols)], antAt[here+wrap(col+1, grid.cols)]
		if north|south|west|east == 0 { // No ant can be on the food itself.
			left = append(left, s)
			continue
		}
		m.hasFood.Remove(here + col)
		m.share([...]uint16{north, south, west, east})
	}
	m.food = left
}

func (m *match) share(neighbours [4]uint16) {
	taker := -1
	for _, neighbour := range neighbours {
		if neighbour == 0 {
			continue
		}
		owner := int(m.ants[neighbour-1].owner)
		if taker >= 0 && taker != owner {
			return
		}
		taker = owner
	}
	m.colonies[taker].hive++
}
