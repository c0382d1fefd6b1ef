package field

import (
	"math/bits"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
)

// demand is the cells of a store that this run reads.
type demand struct {
	some, all bool
	// bits has so many words for each row, the extra row and column included.
	// It is nil for an import, and not kept up once all is set.
	bits  []uint64
	words int
}

func newDemand(rows, cols int) demand {
	words := cols/64 + 1
	return demand{bits: make([]uint64, (rows+1)*words), words: words}
}

func (d *demand) row(row int) []uint64 { return d.bits[row*d.words:][:d.words] }

// Demand works out, from the exports back, which cells this run must compute.
// cells is what the sparse exports must give; the program keeps it until the next call.
func (p *Program) Demand(cells []kernel.Cell) {
	p.cells = cells
	for _, s := range p.stores {
		s.demand.some, s.demand.all = false, false
		clear(s.demand.bits)
	}
	for _, e := range p.exports {
		for _, part := range e.view.parts {
			d := &part.store.demand
			if d.some = d.some || !e.Sparse || len(cells) > 0; !e.Sparse || d.bits == nil {
				d.all = d.some
				continue
			}
			for _, c := range cells {
				col := part.cols[c.Col]
				d.row(int(part.rows[c.Row]))[col/64] |= 1 << (col % 64)
			}
		}
	}
	for i := len(p.stores) - 1; i >= 0; i-- {
		if s := p.stores[i]; s.demand.some && s.sources != nil {
			s.settle()
			for _, from := range s.sources {
				s.pass(from)
			}
		}
	}
}

// settle drops the demand for the extra row and column, and asks for everything
// if little is left out, since that spares working out the sources' cells.
func (s *store) settle() {
	d, count := &s.demand, 0
	clear(d.row(s.rows))
	for row := range s.rows {
		d.bits[(row+1)*d.words-1] &^= 1 << (s.cols % 64)
	}
	for _, word := range d.bits {
		count += bits.OnesCount64(word)
	}
	d.all = d.all || 16*count > 15*s.rows*s.cols
}

// pass demands of a source what s's cells read.
func (s *store) pass(from source) {
	d := &from.store.demand
	if d.some = true; d.all || s.demand.all || d.bits == nil {
		d.all = true
		return
	}
	if from.aligned {
		for i, word := range s.demand.bits {
			d.bits[i] |= word
		}
		return
	}
	for row := range s.rows {
		var wanted [maxSide/64 + 1]uint64
		found := false
		for i, word := range s.demand.row(row) {
			if word == 0 {
				continue
			}
			found = true
			for _, table := range from.cols {
				for rest := word; rest != 0; rest &= rest - 1 {
					col := uint32(table[64*i+bits.TrailingZeros64(rest)])
					wanted[col/64] |= 1 << (col % 64)
				}
			}
		}
		if !found {
			continue
		}
		for _, table := range from.rows {
			target := d.row(int(table[row]))
			for i := range target {
				target[i] |= wanted[i]
			}
		}
	}
}

// word returns the demand for 64 columns of a row.
func (s *store) word(row, i int) uint64 {
	if s.demand.all {
		return 1<<min(s.cols-64*i, 64) - 1
	}
	return s.demand.bits[row*s.demand.words+i]
}
