package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// Squared radii, inclusive. That of the view, 77, is drawn out in sight.go.
const (
	attackRadius2 = 5
	attackReach   = 2 // rows or columns
)

// mostSide lets a coordinate fit a byte.
const mostSide = 255

type square struct{ row, col uint8 }

func (s square) String() string { return guest.Sprintf("(%d, %d)", int(s.row), int(s.col)) }

// A torus is a grid that wraps both ways. Its cells are numbered row by row.
type torus struct{ rows, cols int }

func (t torus) cells() int { return t.rows * t.cols }

func (t torus) cell(s square) int { return int(s.row)*t.cols + int(s.col) }

func (t torus) square(cell int) square { return square{uint8(cell / t.cols), uint8(cell % t.cols)} }

func (t torus) holds(s square) bool { return int(s.row) < t.rows && int(s.col) < t.cols }

// shifted moves a square by at most one side's length each way.
func (t torus) shifted(s square, down, right int) square {
	return square{uint8(wrap(int(s.row)+down, t.rows)), uint8(wrap(int(s.col)+right, t.cols))}
}

// wrap is a remainder without a division, for n from -side to 2*side-1.
func wrap(n, side int) int {
	n += side & (n >> 63)
	return n - side&((side-1-n)>>63)
}

func mod(n, side int) int { return (n%side + side) % side }

func (t torus) distance2(a, b square) int {
	down, right := wrap(int(a.row)-int(b.row), t.rows), wrap(int(a.col)-int(b.col), t.cols)
	down, right = min(down, t.rows-down), min(right, t.cols-right)
	return down*down + right*right
}

// compass lists the orders that move an ant.
const compass = "NESW"

// headings gives each order's rows down and columns right. Any other byte holds.
var headings = [256]struct{ down, right int8 }{'N': {-1, 0}, 'E': {0, 1}, 'S': {1, 0}, 'W': {0, -1}}

func (t torus) next(s square, order byte) square {
	heading := headings[order]
	return t.shifted(s, int(heading.down), int(heading.right))
}
