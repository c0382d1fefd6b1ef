package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// View numbers owners from the observer, which is 0.
func (m *match) View(w *guest.Writer, seat int) {
	grid, mine := m.torus, m.antsOf(seat)
	visible := m.blankSet()
	m.look(visible, mine)

	w.Key("size").Ints(grid.rows, grid.cols)
	w.Key("mine").BeginArray()
	for _, a := range mine {
		w.Pair(int(a.row), int(a.col))
	}
	w.EndArray()
	w.Key("ids").BeginArray()
	for _, a := range mine {
		w.Int(int(a.id))
	}
	w.EndArray()

	w.Key("foes").BeginArray()
	for i := nextIn(visible, m.antCells, 0); i < len(m.ants); i = nextIn(visible, m.antCells, i+1) {
		if a := &m.ants[i]; int(a.owner) != seat {
			w.Ints(int(a.row), int(a.col), wrap(int(a.owner)-seat, m.seats))
		}
	}
	w.EndArray()
	w.Key("food").BeginArray()
	for _, s := range m.food {
		if visible.Has(grid.cell(s)) {
			w.Pair(int(s.row), int(s.col))
		}
	}
	w.EndArray()
	w.Key("hills").BeginArray()
	for _, h := range m.hills {
		if !h.razed && visible.Has(grid.cell(h.square)) {
			w.Ints(int(h.row), int(h.col), wrap(int(h.owner)-seat, m.seats))
		}
	}
	w.EndArray()

	m.writeMask(w.Key("vis"), visible)
	m.writeMask(w.Key("water"), m.knownWater(visible, seat))
}

// nextIn returns the index, from i on, of the first of the cells that is in the
// set, or their number. Apart from its caller, its loop has no call to slow it.
//
//go:noinline
func nextIn(set guest.Bits, cells []uint16, i int) int {
	for i < len(cells) && !set.Has(int(cells[i])) {
		i++
	}
	return i
}

// blankSet returns an empty set of cells, which is the same one each time.
func (m *match) blankSet() guest.Bits {
	if m.spare == nil {
		m.spare = guest.NewBits(m.cells())
	}
	clear(m.spare)
	return m.spare
}

// knownWater fills into with the water that a seat has seen, and returns it.
func (m *match) knownWater(into guest.Bits, seat int) guest.Bits {
	known, water := m.colonies[seat].known[:len(into)], m.water[:len(into)]
	for i := range into {
		into[i] = known[i] & water[i]
	}
	return into
}

func (t torus) writeMask(w *guest.Writer, set guest.Bits) {
	w.BeginObject()
	w.Key("rle").Runs(set, t.cells())
	w.EndObject()
}
