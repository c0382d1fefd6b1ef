package colony

import (
	"math"
	"slices"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// What is known to be on a cell. Food and hills are remembered out of sight.
const (
	water uint8 = 1 << iota
	food
	ownHill
	enemyHill
)

// board is what a colony knows of the world. A cell is row*cols + col.
type board struct {
	rows, cols, turn int
	next             [][len(Moves)]int32
	marks            []uint8
	seen             []int32 // the last turn on which a cell was in sight, or 0
	antAt            []int16 // an own ant's index plus 1, or -1 for a foe

	food, ownHills, enemyHills []int
}

var offsets = [len(Moves)][2]int{{-1, 0}, {0, 1}, {1, 0}, {0, -1}, {0, 0}}

func (c *Colony) lay(rows, cols int) {
	n := rows * cols
	c.board = board{
		rows: rows, cols: cols, next: make([][len(Moves)]int32, n),
		marks: make([]uint8, n), seen: make([]int32, n), antAt: make([]int16, n),
	}
	for cell := range c.next {
		for move, offset := range offsets {
			c.next[cell][move] = int32(c.shift(cell/cols, cell%cols, offset))
		}
	}
	c.search.visits = make([]visit, n)
	c.home, c.field = make([]int16, n), make([]int16, n)
	c.threat, c.cover = make([]uint8, n), make([]uint8, n)
}

func (b *board) shift(row, col int, offset [2]int) int {
	return wrap(row+offset[0], b.rows)*b.cols + wrap(col+offset[1], b.cols)
}

func wrap(i, n int) int {
	if uint(i) < uint(n) {
		return i
	}
	return (i%n + n) % n
}

func (b *board) forget() {
	clear(b.marks)
	clear(b.seen)
	b.turn, b.food, b.ownHills, b.enemyHills = 0, b.food[:0], b.ownHills[:0], b.enemyHills[:0]
}

func number(v guest.Value) int {
	n, _ := v.Int(0, math.MaxInt32)
	return n
}

func (b *board) cell(point guest.Value) int { return number(point.At(0))*b.cols + number(point.At(1)) }

// runs calls f with the bounds of each run of ones.
func runs(bitmap guest.Value, f func(from, to int)) {
	at, set := 0, false
	for i, item := range bitmap.Get("rle").Items {
		if i%2 == 0 {
			set = item.Raw() == "1"
			continue
		}
		n := number(item)
		if set {
			f(at, at+n)
		}
		at += n
	}
}

func (c *Colony) look(view guest.Value) {
	if size := view.Get("size"); c.next == nil {
		c.lay(number(size.At(0)), number(size.At(1)))
	}
	c.turn++
	runs(view.Get("water"), func(from, to int) {
		for cell := from; cell < to; cell++ {
			c.marks[cell] = water
		}
	})
	runs(view.Get("vis"), func(from, to int) {
		for cell := from; cell < to; cell++ {
			c.seen[cell] = int32(c.turn)
			c.marks[cell] &= water
		}
	})

	inSight := func(cell int) bool { return int(c.seen[cell]) == c.turn }
	c.food = slices.DeleteFunc(c.food, inSight)
	c.ownHills = slices.DeleteFunc(c.ownHills, inSight)
	c.enemyHills = slices.DeleteFunc(c.enemyHills, inSight)
	note := func(list *[]int, mark uint8, point guest.Value) {
		*list = append(*list, c.cell(point))
		c.marks[c.cell(point)] |= mark
	}
	for _, point := range view.Get("food").Items {
		note(&c.food, food, point)
	}
	for _, point := range view.Get("hills").Items {
		if number(point.At(2)) == 0 {
			note(&c.ownHills, ownHill, point)
		} else {
			note(&c.enemyHills, enemyHill, point)
		}
	}

	c.ants, c.foes = c.ants[:0], c.foes[:0]
	clear(c.antAt)
	for i, point := range view.Get("mine").Items {
		c.ants = append(c.ants, ant{cell: c.cell(point)})
		c.antAt[c.ants[i].cell] = int16(i + 1)
	}
	for i, id := range view.Get("ids").Items {
		c.ants[i].id = number(id)
	}
	for _, point := range view.Get("foes").Items {
		c.foes = append(c.foes, c.cell(point))
		c.antAt[c.cell(point)] = -1
	}
}
