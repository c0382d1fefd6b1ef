package rules

import "github.com/rung-ladder/rung/cartridge/guest"

const (
	rateSalt  = 0xF00D5EEDA11E2C1D
	orderSalt = 0x5E75C0DE00000000

	// lookahead is how many sets of a rotation the state carries. Listing and
	// shuffling them all costs more than a turn, and carrying them all would
	// too.
	lookahead = 64
)

// A supply brings new food. A set is an orbit of the shift, named by its first
// square, and rate sets fall due every period turns.
type supply struct {
	seed         uint64
	rate, period int
	// drawn counts the sets that have fallen due, over all rotations.
	drawn    int
	upcoming []square
	// barren is set once the board is found to have no sets.
	barren bool
	// pending holds the squares that wait to be free.
	pending []square
}

func newSupply(seed uint64) supply {
	random := guest.Rand(seed ^ rateSalt)
	rate := 5 + random.Below(7)
	return supply{seed: seed, rate: rate, period: 19 + random.Below(19)}
}

func (m *match) growFood() {
	s := &m.supply
	for s.drawn < (m.turn+1)*s.rate/s.period && s.stock(m.board) {
		s.pending = m.appendOrbit(s.pending, s.upcoming[0])
		s.upcoming = s.upcoming[1:]
		s.drawn++
	}

	waiting := s.pending[:0]
	for _, at := range s.pending {
		if cell := m.cell(at); m.antAt[cell] == 0 && !m.hasFood.Has(cell) {
			m.hasFood.Add(cell)
			m.food = append(m.food, at)
		} else {
			waiting = append(waiting, at)
		}
	}
	s.pending = waiting
}

// stock makes sure that a set is upcoming, and reports whether any can be.
func (s *supply) stock(b *board) bool {
	if len(s.upcoming) > 0 || s.barren {
		return !s.barren
	}
	sets := b.foodSets()
	if s.barren = len(sets) == 0; s.barren {
		return false
	}
	rotation, cursor := s.drawn/len(sets), s.drawn%len(sets)
	random := guest.Rand(s.seed ^ orderSalt ^ uint64(rotation))
	for i := len(sets) - 1; i > 0; i-- {
		j := random.Below(i + 1)
		sets[i], sets[j] = sets[j], sets[i]
	}
	s.upcoming = sets[cursor:min(cursor+lookahead, len(sets))]
	return true
}

// foodSets lists, in ascending order, the orbits that are free of water and hills.
// There are none if the shift puts two squares of an orbit side by side.
func (b *board) foodSets() (sets []square) {
	origin := square{}
	for s := b.image(origin); s != origin; s = b.image(s) {
		if b.distance2(origin, s) == 1 {
			return nil
		}
	}
	taken := b.setOf(b.hillSquares)
	for i, word := range b.water {
		taken[i] |= word
	}
	for cell := range b.cells() {
		if taken.Has(cell) {
			continue
		}
		first := b.square(cell)
		sets = append(sets, first)
		for s := b.image(first); s != first; s = b.image(s) {
			taken.Add(b.cell(s))
		}
	}
	return sets
}

// appendOrbit adds a square and its images by ascending cell.
func (b *board) appendOrbit(list []square, s square) []square {
	start := len(list)
	for range b.seats {
		list = append(list, s)
		for i := len(list) - 1; i > start && b.cell(list[i]) < b.cell(list[i-1]); i-- {
			list[i], list[i-1] = list[i-1], list[i]
		}
		s = b.image(s)
	}
	return list
}
