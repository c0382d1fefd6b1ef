package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// Pack keeps the board, the seed and the paths. The rest follows from them.
func (m *match) Pack(p *guest.Packer) {
	for _, n := range [...]int{m.rows, m.cols, m.rubble} {
		p.Int(n)
	}
	p.Bits(m.walls)
	p.Int(len(m.starts))
	for _, start := range m.starts {
		p.Int(start.row)
		p.Int(start.col)
		p.Int(start.heading)
	}
	p.Uint64(m.seed)
	for _, c := range m.cycles {
		copy(p.Bytes(len(c.path)), c.path)
		p.Int(c.heading)
		p.Bool(c.crashed)
	}
}

func unpack(u *guest.Unpacker) guest.Match {
	b := &board{rows: u.Int(1, mostSide), cols: u.Int(1, mostSide), rubble: u.Int(0, mostRubble)}
	b.walls = u.Bits(b.cells())
	for range u.Int(1, mostSeats) {
		b.starts = append(b.starts, pose{u.Int(0, b.rows-1), u.Int(0, b.cols-1), u.Int(0, len(compass)-1)})
	}
	m := newMatch(b, u.Uint64())
	for seat := range m.cycles {
		c, path := &m.cycles[seat], u.String()
		for i := range len(path) {
			if c.heading = headingOf(path[i : i+1]); !u.Require(c.heading >= 0 && m.isFree(c.forward())) {
				break
			}
			m.ride(c)
		}
		c.heading, c.crashed = u.Int(0, len(compass)-1), u.Bool()
	}
	return m
}
