package rules

import (
	"slices"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// events are what the last turn did, for frames. A nil *events records nothing.
type events struct {
	deaths  []death
	razings []razing
	// knownBefore is what each seat knew when the turn began.
	knownBefore []guest.Bits
}

type death struct {
	victim  ant
	killers []ant
}

type razing struct {
	hill
	razer int
}

func newEvents(m *match) *events {
	e := new(events)
	for range m.seats {
		e.knownBefore = append(e.knownBefore, guest.NewBits(m.cells()))
	}
	return e
}

func (e *events) reset(m *match) {
	if e == nil {
		return
	}
	e.deaths, e.razings = e.deaths[:0], e.razings[:0]
	for seat, known := range e.knownBefore {
		copy(known, m.colonies[seat].known)
	}
}

func (e *events) died(victim ant, killers []ant) {
	if e != nil {
		e.deaths = append(e.deaths, death{victim, killers})
	}
}

// killed records a death in battle, by indexes into ants.
func (e *events) killed(ants []ant, victim uint16, killers []uint16) {
	if e == nil {
		return
	}
	slices.Sort(killers)
	by := make([]ant, len(killers))
	for i, killer := range killers {
		by[i] = ants[killer]
	}
	e.died(ants[victim], by)
}

func (e *events) razed(h hill, razer int) {
	if e != nil {
		e.razings = append(e.razings, razing{h, razer})
	}
}

// Frame numbers owners by their seats.
func (m *match) Frame(w *guest.Writer) {
	w.Key("size").Ints(m.rows, m.cols)
	m.writeMask(w.Key("water"), m.water)
	writeAnts(w.Key("ants"), m.ants)
	writeSquares(w.Key("food"), m.food)
	w.Key("hills").BeginArray()
	for _, h := range m.hills {
		if !h.razed {
			w.Ints(int(h.row), int(h.col), int(h.owner))
		}
	}
	w.EndArray()

	m.writeDiscovered(w.Key("discovered"))
	w.Key("deaths").BeginArray()
	for _, d := range m.events.deaths {
		w.BeginObject()
		writeAnt(w.Key("ant"), d.victim)
		writeAnts(w.Key("by"), d.killers)
		w.EndObject()
	}
	w.EndArray()
	w.Key("razed").BeginArray()
	for _, r := range m.events.razings {
		w.Ints(int(r.row), int(r.col), int(r.owner), r.razer)
	}
	w.EndArray()
}

func (m *match) writeDiscovered(w *guest.Writer) {
	fresh := m.blankSet()
	w.BeginArray()
	for seat, before := range m.events.knownBefore {
		for i, word := range m.colonies[seat].known {
			fresh[i] = word &^ before[i]
		}
		w.BeginArray()
		for cell := range fresh.All {
			w.Pair(cell/m.cols, cell%m.cols)
		}
		w.EndArray()
	}
	w.EndArray()
}

func writeAnts(w *guest.Writer, ants []ant) {
	w.BeginArray()
	for _, a := range ants {
		writeAnt(w, a)
	}
	w.EndArray()
}

func writeAnt(w *guest.Writer, a ant) {
	w.Ints(int(a.row), int(a.col), int(a.owner), int(a.id))
}
