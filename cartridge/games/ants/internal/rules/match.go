// Package rules is the game of Ants. The order of every list here shows in views
// and frames, and so is part of the rules.
package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// Game is Ants for the guest SDK.
var Game = guest.Game{Slug: "ants", Open: open, Unpack: unpack, Rehearsal: rehearsal}

// rehearsal has ants close enough to fight.
const rehearsal = `{"id":"rehearsal","rows":36,"cols":36,"players":3,"water":[0,1296],
	"hills":[[0,0],[12,12],[24,24],[1,0],[13,12],[25,24],[12,14],[24,26],[0,2],[6,6],[18,18],[30,30]],"food":[[6,7],[18,19],[30,31]]}`

type ant struct {
	square
	owner uint8
	dead  bool // until the end of the phase that killed it
	id    uint32
}

type hill struct {
	square
	owner uint8
	razed bool
	// touched is the last turn on which an ant of its owner stood on it.
	touched uint32
}

// A colony is what one seat has besides its ants and hills.
type colony struct {
	score int
	// hive is food that has been gathered and has not hatched.
	hive    int
	hatched int
	// size is the number of its ants at the end of the last turn played.
	size int
	// known holds the squares that the seat has seen. Views show only the water
	// among them, so packing drops the land.
	known guest.Bits
}

type match struct {
	*board
	turn     int
	ants     []ant
	hills    []hill
	food     []square
	colonies []colony
	supply   supply
	cutoff   cutoff

	// events is nil unless the match is being watched.
	events *events

	// The rest follows from the above, and is made when first needed.
	hasFood guest.Bits
	// antAt is, during a turn, 1 more than the index of each cell's ant, or 0.
	antAt []uint16
	// bySeat is each seat's ants in the order of its view, until the next move.
	bySeat [][]ant
	// antCells has each ant's cell, in list order, for as long as bySeat holds.
	antCells []uint16
	sight    sight
	spare    guest.Bits
}

func open(setup guest.Setup) (guest.Match, error) {
	b, err := readBoard(setup.Board)
	if err != nil {
		return nil, err
	}
	m := newMatch(b)
	m.supply = newSupply(setup.Seed)
	if setup.Watched {
		m.events = newEvents(m)
	}
	for i, s := range b.hillSquares {
		owner := i % b.seats
		m.hills = append(m.hills, hill{square: s, owner: uint8(owner)})
		m.colonies[owner].score++
		m.addAnt(s, owner)
	}
	m.reveal()
	return m, nil
}

func newMatch(b *board) *match {
	m := &match{board: b, food: append([]square(nil), b.openingFood...), colonies: make([]colony, b.seats)}
	m.cutoff.holder = nobody
	for seat := range m.colonies {
		m.colonies[seat].known = guest.NewBits(b.cells())
	}
	return m
}

func (m *match) addAnt(s square, owner int) {
	m.ants = append(m.ants, ant{square: s, owner: uint8(owner), id: uint32(m.colonies[owner].hatched)})
	m.colonies[owner].hatched++
}

func (m *match) Seats() int { return m.seats }

func (m *match) Scores() []int {
	scores := make([]int, m.seats)
	for seat := range scores {
		scores[seat] = m.colonies[seat].score
	}
	return scores
}

// Move keeps one letter for each entry of an array: its order, or "-".
func (m *match) Move(action guest.Value) string {
	return action.Letters(compass, '-')
}

// Review drops the orders for which there is no ant. The game punishes nothing.
func (m *match) Review(seat int, action guest.Value, orders string) (string, guest.Fault) {
	ants := len(m.antsOf(seat))
	kept := orders[:min(len(orders), ants)]
	if ants == 0 {
		return kept, guest.Fault{}
	}
	if !action.IsArray() {
		return kept, guest.Fault{Message: "every ant holds, since the action is not a list"}
	}
	if i := firstUnread(action, kept); i >= 0 {
		return kept, guest.Fault{Message: guest.Sprintf(`ant %d holds, since its order is not "N", "E", "S", "W" or "-"`, i)}
	}
	switch {
	case len(orders) < ants:
		return kept, guest.Fault{Message: guest.Sprintf("the list is too short, so some ants hold: it has %d for %d in mine", len(orders), ants)}
	case len(orders) > ants:
		return kept, guest.Fault{Message: guest.Sprintf("the list is too long, so the rest is ignored: it has %d for %d in mine", len(orders), ants)}
	}
	return kept, guest.Fault{}
}

// firstUnread finds the first of the orders that is "-" without having been written so.
func firstUnread(action guest.Value, orders string) int {
	for i, item := range action.Items {
		if i == len(orders) {
			break
		}
		if orders[i] != '-' {
			continue
		}
		if text, _ := item.Text(); text != "-" {
			return i
		}
	}
	return -1
}

func (m *match) Step(moves []string) (ending string) {
	m.play(moves)
	return m.judge()
}

// play is one turn. The order of the phases is the rules.
func (m *match) play(moves []string) {
	m.beginTurn()
	m.move(moves)
	m.collide()
	m.battle()
	m.raze()
	m.hatch()
	m.gather()
	m.growFood()
	m.reveal()
	m.endTurn()
	m.countCutoff()
}

func (m *match) beginTurn() {
	if m.antAt == nil {
		m.antAt = make([]uint16, m.cells())
		m.hasFood = m.setOf(m.food)
	}
	m.cutoff.paused = false
	m.events.reset(m)
}

func (m *match) endTurn() {
	grid, antAt := m.torus, m.antAt
	var sizes [mostSeats]int
	for _, a := range m.ants {
		antAt[grid.cell(a.square)] = 0
		sizes[a.owner%mostSeats]++
	}
	for seat := range m.colonies {
		m.colonies[seat].size = sizes[seat]
	}
	m.turn++
}

// antsOf returns a seat's ants by ascending cell, the order of its view.
func (m *match) antsOf(seat int) []ant {
	if m.bySeat == nil {
		m.sortAnts()
	}
	return m.bySeat[seat]
}

// sortAnts is a radix sort by column, row and owner, so that its cost for each
// ant is the same in any crowd. It moves keys: an ant's index over those three bytes.
func (m *match) sortAnts() {
	ants, cells, grid := m.ants, make([]uint16, len(m.ants)), m.torus
	room := make([]uint64, 2*len(ants))
	keys, spare := room[:len(ants)], room[len(ants):]
	var starts [3][256]uint16
	for i := range ants {
		a := &ants[i]
		cells[i] = uint16(grid.cell(a.square))
		starts[0][a.col]++
		starts[1][a.row]++
		starts[2][a.owner]++
		keys[i] = uint64(i)<<24 | uint64(a.owner)<<16 | uint64(a.row)<<8 | uint64(a.col)
	}
	for digit, values := range [...]int{m.cols, m.rows, m.seats} {
		next, shift := &starts[digit], uint(8*digit)&63
		countsToStarts(next[:values])
		for _, key := range keys {
			spare[next[byte(key>>shift)]] = key
			next[byte(key>>shift)]++
		}
		keys, spare = spare, keys
	}

	sorted := make([]ant, len(ants))
	for i, key := range keys {
		sorted[i] = ants[key>>24]
	}
	m.bySeat, m.antCells = make([][]ant, m.seats), cells
	start := uint16(0)
	for seat, end := range starts[2][:m.seats] {
		m.bySeat[seat], start = sorted[start:end], end
	}
}

func countsToStarts(counts []uint16) {
	start := uint16(0)
	for i, count := range counts {
		counts[i], start = start, start+count
	}
}
