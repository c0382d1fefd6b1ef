package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// View lists the seat's one cycle under "mine", and none once it has crashed.
func (m *match) View(w *guest.Writer, seat int) {
	own := m.cycles[seat]
	w.Key("size").Ints(m.rows, m.cols)
	w.Key("mine").BeginArray()
	if !own.crashed {
		w.Ints(own.row, own.col)
	}
	w.EndArray()
	w.Key("heading").String(compass[own.heading:][:1])
	w.Key("foes").BeginArray()
	for i := 1; i < len(m.cycles); i++ {
		if c := m.cycles[(seat+i)%len(m.cycles)]; !c.crashed {
			w.Ints(c.row, c.col)
		}
	}
	w.EndArray()
	m.writeMask(w.Key("blocked"), m.blocked)
}

func (m *match) Frame(w *guest.Writer) {
	w.Key("size").Ints(m.rows, m.cols)
	m.writeMask(w.Key("walls"), m.solid)
	w.Key("cycles").BeginArray()
	for _, c := range m.cycles {
		w.BeginObject()
		w.Key("at").Ints(c.row, c.col)
		w.Key("heading").String(compass[c.heading:][:1])
		w.Key("crashed").Bool(c.crashed)
		w.Key("start").Ints(c.start.row, c.start.col)
		w.Key("path").String(string(c.path))
		w.EndObject()
	}
	w.EndArray()
}

func (b *board) writeMask(w *guest.Writer, set guest.Bits) {
	w.BeginObject()
	w.Key("rle").Runs(set, b.cells())
	w.EndObject()
}
