package rules

import "github.com/rung-ladder/rung/cartridge/guest"

const (
	mostCount = 1<<31 - 1
	// antBytes are a row, a column, an owner, and an id in three. Even with all
	// the food of 16 seats, a million turns hatch fewer ants than that numbers.
	antBytes = 6
)

func (m *match) Pack(p *guest.Packer) {
	for _, n := range [...]int{m.rows, m.cols, m.seats, m.down, m.right} {
		p.Int(n)
	}
	p.Bits(m.water)
	packSquares(p, m.hillSquares)
	packSquares(p, m.openingFood)

	for _, n := range [...]int{m.turn, m.cutoff.holder, m.cutoff.count} {
		p.Int(n)
	}
	packSquares(p, m.food)
	for _, h := range m.hills {
		p.Bool(h.razed)
		p.Int(int(h.touched))
	}
	water := m.blankSet()
	for seat := range m.colonies {
		c := &m.colonies[seat]
		p.Int(c.score)
		p.Int(c.hive)
		p.Int(c.hatched)
		p.Bits(m.knownWater(water, seat))
	}

	room := p.Bytes(antBytes * len(m.ants))
	for i, a := range m.ants {
		b := (*[antBytes]byte)(room[i*antBytes:])
		b[0], b[1], b[2] = a.row, a.col, a.owner
		b[3], b[4], b[5] = byte(a.id), byte(a.id>>8), byte(a.id>>16)
	}

	p.Uint64(m.supply.seed)
	p.Int(m.supply.drawn)
	p.Bool(m.supply.barren)
	packSquares(p, m.supply.upcoming)
	packSquares(p, m.supply.pending)
}

// unpack checks enough that no state, however it was made, can crash or stall a
// turn. It does not check that play could have led there.
func unpack(u *guest.Unpacker) guest.Match {
	b := &board{torus: torus{u.Int(1, mostSide), u.Int(1, mostSide)}, seats: u.Int(1, mostSeats)}
	b.down, b.right = u.Int(0, b.rows-1), u.Int(0, b.cols-1)
	u.Require(b.seats*b.down%b.rows == 0 && b.seats*b.right%b.cols == 0)
	b.water = u.Bits(b.cells())
	b.hillSquares, b.openingFood = b.unpackSquares(u), b.unpackSquares(u)
	u.Require(len(b.hillSquares) <= mostHills)

	m := &match{board: b, turn: u.Int(0, mostCount)}
	m.cutoff = cutoff{holder: u.Int(nobody, b.seats-1), count: u.Int(0, cutoffTurns)}
	m.food = b.unpackSquares(u)
	m.hills = make([]hill, len(b.hillSquares))
	for i, s := range b.hillSquares {
		m.hills[i] = hill{s, uint8(i % b.seats), u.Bool(), uint32(u.Int(0, mostCount))}
	}
	m.colonies = make([]colony, b.seats)
	for seat := range m.colonies {
		m.colonies[seat] = colony{score: u.Int(0, mostCount), hive: u.Int(0, mostCount), hatched: u.Int(0, mostCount), known: u.Bits(b.cells())}
	}
	m.ants = b.unpackAnts(u)

	m.supply = newSupply(u.Uint64())
	due := m.turn * m.supply.rate / m.supply.period
	m.supply.drawn, m.supply.barren = u.Int(0, due), u.Bool()
	u.Require(m.supply.barren || m.supply.drawn == due)
	m.supply.upcoming, m.supply.pending = b.unpackSquares(u), b.unpackSquares(u)
	return m
}

func (b *board) unpackAnts(u *guest.Unpacker) []ant {
	packed := u.Bytes()
	count := len(packed) / antBytes
	ants := make([]ant, count, count+len(b.hillSquares))
	sound := len(packed)%antBytes == 0 && count <= b.cells()
	for i := range ants {
		p := (*[antBytes]byte)(packed[i*antBytes:])
		a := ant{square: square{p[0], p[1]}, owner: p[2], id: uint32(p[3]) | uint32(p[4])<<8 | uint32(p[5])<<16}
		if ants[i] = a; !b.holds(a.square) || int(a.owner) >= b.seats {
			sound = false
		}
	}
	u.Require(sound)
	return ants
}

func packSquares(p *guest.Packer, squares []square) {
	room := p.Bytes(2 * len(squares))
	for i, s := range squares {
		room[2*i], room[2*i+1] = s.row, s.col
	}
}

func (t torus) unpackSquares(u *guest.Unpacker) []square {
	packed := u.Bytes()
	squares := make([]square, len(packed)/2)
	sound := len(packed)%2 == 0
	for i := range squares {
		if squares[i] = (square{packed[2*i], packed[2*i+1]}); !t.holds(squares[i]) {
			sound = false
		}
	}
	u.Require(sound)
	return squares
}
