// Package rules is the game of Reversi.
package rules

import (
	"github.com/rung-ladder/rung/cartridge/games/reversi/internal/discs"
	"github.com/rung-ladder/rung/cartridge/guest"
)

// Game is Reversi for the guest SDK.
var Game = guest.Game{Slug: "reversi", Open: open, Unpack: unpack, Public: true, Rehearsal: rehearsal}

const rehearsal = `{"id":"classic","players":2,"rows":8,"cols":8,"opening":0,
	"squares":["........","........","........","...ox...","...xo...","........","........","........"]}`

type match struct {
	board
	// dark is the seat that had the first move, and mover the one that has the next.
	dark, mover int
	// position is as the mover has it. It has a legal move until the match is over.
	position discs.Position
	// placed and flipped are what the last move did.
	placed, flipped discs.Set
}

func open(setup guest.Setup) (guest.Match, error) {
	b, err := readBoard(setup.Board)
	if err != nil {
		return nil, err
	}
	random := guest.Rand(setup.Seed)
	dark := random.Below(seats)
	m := match{board: b, dark: dark, mover: dark, position: b.start}
	for range b.opening {
		legal := m.position.Legal()
		for range random.Below(legal.Count()) {
			legal &^= legal.First()
		}
		next := m
		if next.play(legal.First()); next.position.Legal() == 0 {
			break // The opening never ends the match.
		}
		m = next
	}
	return &m, nil
}

// play puts the mover's disc down. The turn passes unless the other seat has no move.
func (m *match) play(square discs.Set) {
	after := m.position.Play(square)
	m.placed, m.flipped = square, m.position.Theirs&^after.Theirs
	if m.position = after; after.Turned().Legal() != 0 {
		m.position, m.mover = after.Turned(), 1-m.mover
	}
}

func (m *match) Seats() int { return seats }

func (m *match) ToMove(seat int) bool { return seat == m.mover }

// Move is the digits of the row and the column.
func (m *match) Move(action guest.Value) string {
	row, rowOK := action.Get("row").Int(0, discs.Side-1)
	col, colOK := action.Get("col").Int(0, discs.Side-1)
	if !rowOK || !colOK {
		return ""
	}
	return string([]byte{'0' + byte(row), '0' + byte(col)})
}

// Review strikes a mover who names no legal square.
func (m *match) Review(_ int, _ guest.Value, move string) (string, guest.Fault) {
	switch {
	case move == "":
		return "", guest.Fault{Strike: true, Message: `an action is one of the view's legal, such as {"row":2,"col":3}`}
	case m.legalSquare(move) == 0:
		return "", guest.Fault{Strike: true, Message: guest.Sprintf("row %s, col %s is not among the view's legal squares", move[:1], move[1:])}
	}
	return move, guest.Fault{}
}

// legalSquare is the square that a move names, or none if the mover cannot play there.
func (m *match) legalSquare(move string) discs.Set {
	if len(move) != 2 || move[0]-'0' >= discs.Side || move[1]-'0' >= discs.Side {
		return 0
	}
	return m.position.Legal() & discs.At(int(move[0]-'0'), int(move[1]-'0'))
}

// Step takes the first legal square for a mover who names none.
func (m *match) Step(moves []string) (ending string) {
	square := m.legalSquare(moves[m.mover])
	if square == 0 {
		square = m.position.Legal().First()
	}
	if m.play(square); m.position.Legal() == 0 {
		return "no_moves"
	}
	return ""
}

// seenBy is the position as a seat has it.
func (m *match) seenBy(seat int) discs.Position {
	if seat == m.mover {
		return m.position
	}
	return m.position.Turned()
}

func (m *match) Scores() []int {
	p := m.seenBy(0)
	return []int{p.Mine.Count(), p.Theirs.Count()}
}

func (m *match) Pack(p *guest.Packer) {
	for _, set := range [...]discs.Set{m.start.Mine, m.start.Theirs, m.start.Holes, m.position.Mine, m.position.Theirs, m.placed, m.flipped} {
		p.Uint64(uint64(set))
	}
	p.Int(m.opening)
	p.Int(m.dark)
	p.Int(m.mover)
}

func unpack(u *guest.Unpacker) guest.Match {
	m := new(match)
	for _, set := range [...]*discs.Set{&m.start.Mine, &m.start.Theirs, &m.start.Holes, &m.position.Mine, &m.position.Theirs, &m.placed, &m.flipped} {
		*set = discs.Set(u.Uint64())
	}
	m.position.Holes = m.start.Holes
	m.opening, m.dark, m.mover = u.Int(0, mostOpening), u.Int(0, seats-1), u.Int(0, seats-1)
	return m
}
