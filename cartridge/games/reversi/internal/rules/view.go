package rules

import (
	"github.com/rung-ladder/rung/cartridge/games/reversi/internal/discs"
	"github.com/rung-ladder/rung/cartridge/guest"
)

// View lists the legal moves as the very actions that make them.
func (m *match) View(w *guest.Writer, seat int) {
	p := m.seenBy(seat)
	w.Key("size").Ints(discs.Side, discs.Side)
	writeSquares(w.Key("mine"), p.Mine)
	writeSquares(w.Key("theirs"), p.Theirs)
	writeSquares(w.Key("holes"), p.Holes)
	w.Key("legal").BeginArray()
	if seat == m.mover {
		for square := range p.Legal().All {
			row, col := square.Place()
			w.BeginObject()
			w.Key("row").Int(row)
			w.Key("col").Int(col)
			w.EndObject()
		}
	}
	w.EndArray()
}

func (m *match) Frame(w *guest.Writer) {
	w.Key("size").Ints(discs.Side, discs.Side)
	writeSquares(w.Key("holes"), m.position.Holes)
	w.Key("discs").BeginArray()
	for seat := range seats {
		for square := range m.seenBy(seat).Mine.All {
			row, col := square.Place()
			w.Ints(row, col, seat)
		}
	}
	w.EndArray()
	w.Key("dark").Int(m.dark)

	legal := m.position.Legal()
	writeSquares(w.Key("legal"), legal)
	if w.Key("mover"); legal == 0 {
		w.Null()
	} else {
		w.Int(m.mover)
	}
	if w.Key("placed"); m.placed == 0 {
		w.Null()
	} else {
		w.Ints(m.placed.Place())
	}
	writeSquares(w.Key("flipped"), m.flipped)
}

func writeSquares(w *guest.Writer, set discs.Set) {
	w.BeginArray()
	for square := range set.All {
		w.Ints(square.Place())
	}
	w.EndArray()
}
