// Package rules is the game of Light Cycles.
package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// Game is Light Cycles for the guest SDK.
var Game = guest.Game{Slug: "cycles", Open: open, Unpack: unpack, Public: true, Rehearsal: rehearsal}

const rehearsal = `{"id":"corridor","players":2,"rows":3,"cols":8,"rubble":0,"starts":[[0,0,"E"],[2,7,"W"]],
	"squares":["........","...##...","........"]}`

type cycle struct {
	pose
	start pose
	// path has a letter of compass for each move made.
	path    []byte
	crashed bool
}

type match struct {
	*board
	seed uint64
	// solid is the walls and the rubble. blocked is those and every trail.
	solid, blocked guest.Bits
	cycles         []cycle
}

func open(setup guest.Setup) (guest.Match, error) {
	b, err := readBoard(setup.Board)
	if err != nil {
		return nil, err
	}
	return newMatch(b, setup.Seed), nil
}

// newMatch deals the starts by lot, so that no board favours a seat.
func newMatch(b *board, seed uint64) *match {
	random := guest.Rand(seed)
	m := &match{board: b, seed: seed, solid: b.scatter(&random)}
	m.blocked = append(guest.Bits(nil), m.solid...)
	for i, start := range b.starts {
		m.blocked.Add(b.cell(start))
		m.cycles = append(m.cycles, cycle{pose: start, start: start})
		j := random.Below(i + 1)
		m.cycles[i], m.cycles[j] = m.cycles[j], m.cycles[i]
	}
	return m
}

func (m *match) Seats() int { return len(m.cycles) }

// Move is the order for the seat's one cycle.
func (m *match) Move(action guest.Value) string {
	letters := action.Letters(compass, '-')
	return letters[:min(len(letters), 1)]
}

// Review strikes a rider who gives no order. Turning right round is an order,
// which the head offers to every model, so it is only noted.
func (m *match) Review(seat int, action guest.Value, move string) (string, guest.Fault) {
	c := m.cycles[seat]
	order, _ := action.At(0).Text()
	switch {
	case c.crashed:
		return "", guest.Fault{}
	case move == "" || order != move:
		return "", guest.Fault{Strike: true, Message: `an action is a list with one order: "N", "E", "S", "W" or "-"`}
	case headingOf(move) == c.heading^2:
		return move, guest.Fault{Message: "a cycle cannot turn right round, so it rides straight on"}
	case action.At(1).Exists():
		return move, guest.Fault{Message: "only the first order of the list is read"}
	}
	return move, guest.Fault{}
}

// Step plays one turn. The order of the phases is the rules.
func (m *match) Step(moves []string) (ending string) {
	m.steer(moves)
	m.crash()
	m.advance()
	return m.judge()
}

// steer ignores an order to turn right round.
func (m *match) steer(moves []string) {
	for seat, move := range moves {
		if c, heading := &m.cycles[seat], headingOf(move); !c.crashed && heading >= 0 && heading != c.heading^2 {
			c.heading = heading
		}
	}
}

// crash stops each cycle whose next square is not free, or is wanted by another.
func (m *match) crash() {
	var riders []*cycle
	for seat := range m.cycles {
		if c := &m.cycles[seat]; !c.crashed {
			riders = append(riders, c)
		}
	}
	for _, c := range riders {
		next := c.forward()
		c.crashed = !m.isFree(next)
		for _, other := range riders {
			if wanted := other.forward(); other != c && wanted.row == next.row && wanted.col == next.col {
				c.crashed = true
			}
		}
	}
}

func (m *match) isFree(p pose) bool { return m.holds(p) && !m.blocked.Has(m.cell(p)) }

func (m *match) advance() {
	for seat := range m.cycles {
		if c := &m.cycles[seat]; !c.crashed {
			m.ride(c)
		}
	}
}

func (m *match) ride(c *cycle) {
	c.pose = c.forward()
	c.path = append(c.path, compass[c.heading])
	m.blocked.Add(m.cell(c.pose))
}

func (m *match) judge() (ending string) {
	riding := 0
	for _, c := range m.cycles {
		if !c.crashed {
			riding++
		}
	}
	switch {
	case riding == 0:
		return "all_crashed"
	case riding == 1 && len(m.cycles) > 1:
		return "last_rider"
	}
	return ""
}

// Scores counts the moves that each cycle has made.
func (m *match) Scores() []int {
	scores := make([]int, len(m.cycles))
	for seat, c := range m.cycles {
		scores[seat] = len(c.path)
	}
	return scores
}
