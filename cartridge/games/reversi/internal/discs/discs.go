// Package discs is the geometry of Reversi, on all 64 squares at once.
package discs

import "math/bits"

// Side is the number of rows and of columns.
const Side = 8

// A Set has bit Side*row+col for each of its squares.
type Set uint64

// At is the set of one square.
func At(row, col int) Set { return 1 << (Side*row + col) }

func (s Set) Count() int { return bits.OnesCount64(uint64(s)) }

// First is the set of the first square in reading order.
func (s Set) First() Set { return s & -s }

// Place returns the row and column of the first square.
func (s Set) Place() (row, col int) {
	index := bits.TrailingZeros64(uint64(s))
	return index / Side, index % Side
}

// All yields each square, in reading order, as a set of its own.
func (s Set) All(yield func(Set) bool) {
	for ; s != 0 && yield(s.First()); s &= s - 1 {
	}
}

const (
	notTop    = ^Set(0xFF)
	notBottom = ^Set(0xFF << 56)
	notLeft   = ^Set(0x0101010101010101)
	notRight  = ^Set(0x8080808080808080)
)

// A direction moves the squares that it would not take off the board.
type direction struct {
	from   Set
	rotate int
}

var directions = [...]direction{
	{notTop & notLeft, -9}, {notTop, -8}, {notTop & notRight, -7}, {notLeft, -1},
	{notRight, 1}, {notBottom & notLeft, 7}, {notBottom, 8}, {notBottom & notRight, 9},
}

func (d direction) step(s Set) Set { return Set(bits.RotateLeft64(uint64(s&d.from), d.rotate)) }

// run extends each square of from through unbroken lines of discs.
func (d direction) run(from, discs Set) Set {
	line := d.step(from) & discs
	for range Side - 3 {
		line |= d.step(line) & discs
	}
	return line
}

// A Position is the board as one player has it.
type Position struct{ Mine, Theirs, Holes Set }

// Turned is the position as the other player has it.
func (p Position) Turned() Position { return Position{p.Theirs, p.Mine, p.Holes} }

// Legal is the empty squares on which a disc would flip another.
func (p Position) Legal() (legal Set) {
	for _, d := range directions {
		legal |= d.step(d.run(p.Mine, p.Theirs))
	}
	return legal &^ (p.Mine | p.Theirs | p.Holes)
}

// Play returns the position after a disc is put on a legal square.
func (p Position) Play(square Set) Position {
	var flipped Set
	for _, d := range directions {
		if line := d.run(square, p.Theirs); d.step(line)&p.Mine != 0 {
			flipped |= line
		}
	}
	return Position{p.Mine | square | flipped, p.Theirs &^ flipped, p.Holes}
}
