package rules

import "github.com/rung-ladder/rung/cartridge/guest"

// An ant sees viewReach squares along its row and column. A strip is as many
// columns as leave room in a word for that margin on both sides.
const (
	viewReach  = 8
	viewSide   = 2*viewReach + 1
	stripWidth = 64 - 2*viewReach
)

// Rows of the disc of squared radius 77, named by their widths.
const (
	span17 = 1<<17 - 1
	span15 = (1<<15 - 1) << 1
	span13 = (1<<13 - 1) << 2
	span11 = (1<<11 - 1) << 3
	span7  = (1<<7 - 1) << 5
)

// A sight is a canvas on which a disc never wraps and never crosses a word: a
// word for each row of each strip, with margins all round. It is blank between
// uses.
type sight []uint64

// look adds to seen every square in view of the ants.
func (m *match) look(seen guest.Bits, ants []ant) {
	m.stamp(ants)
	m.develop(seen)
}

// stamp draws each ant's disc on the canvas.
func (m *match) stamp(ants []ant) {
	height := m.rows + 2*viewReach
	if m.sight == nil {
		m.sight = make(sight, height*((m.cols+stripWidth-1)/stripWidth))
	}
	canvas := m.sight
	for _, a := range ants {
		strip := int(a.col) * 171 >> 13 // col / stripWidth, for any byte
		shift := uint(int(a.col)-strip*stripWidth) & 63
		disc := (*[viewSide]uint64)(canvas[strip*height+int(a.row):])
		w17, w15, w13, w11, w7 := uint64(span17)<<shift, uint64(span15)<<shift, uint64(span13)<<shift, uint64(span11)<<shift, uint64(span7)<<shift
		disc[0] |= w7
		disc[1] |= w11
		disc[2] |= w13
		disc[3] |= w15
		disc[4] |= w15
		disc[5] |= w17
		disc[6] |= w17
		disc[7] |= w17
		disc[8] |= w17
		disc[9] |= w17
		disc[10] |= w17
		disc[11] |= w17
		disc[12] |= w15
		disc[13] |= w15
		disc[14] |= w13
		disc[15] |= w11
		disc[16] |= w7
	}
}

// develop moves what is on the canvas to seen.
func (m *match) develop(seen guest.Bits) {
	canvas, height := m.sight, m.rows+2*viewReach
	for left := 0; left < m.cols; left += stripWidth {
		m.transfer(seen, canvas[:height], left)
		clear(canvas[:height])
		canvas = canvas[height:]
	}
}

// transfer wraps one strip of the canvas onto the board. The strip falls into
// pieces where it crosses the board's edge, and each is copied down all rows.
func (t torus) transfer(seen guest.Bits, strip []uint64, left int) {
	top, bottom := 0, len(strip)
	for top < bottom && strip[top] == 0 {
		top++
	}
	for top < bottom && strip[bottom-1] == 0 {
		bottom--
	}
	width := min(stripWidth, t.cols-left) + 2*viewReach
	firstRow, cells := mod(top-viewReach, t.rows)*t.cols, t.cells()
	for done := 0; done < width; {
		col := mod(left-viewReach+done, t.cols)
		length := min(width-done, t.cols-col)
		mask := ^uint64(0) >> (uint(64-length) & 63)
		cell := firstRow + col
		for _, word := range strip[top:bottom] {
			if piece := word >> (uint(done) & 63) & mask; piece != 0 {
				offset := uint(cell) & 63
				seen[cell>>6] |= piece << offset
				if spill := piece >> 1 >> (63 - offset); spill != 0 {
					seen[cell>>6+1] |= spill
				}
			}
			if cell += t.cols; cell >= cells {
				cell -= cells
			}
		}
		done += length
	}
}

// reveal adds what each seat now sees to what it knows. After a move the list
// runs seat by seat, and only the few that hatched follow it out of order.
func (m *match) reveal() {
	ordered := min(1, len(m.ants))
	for ordered < len(m.ants) && m.ants[ordered].owner >= m.ants[ordered-1].owner {
		ordered++
	}
	rest, late := m.ants[:ordered], m.ants[ordered:]
	for seat := range m.colonies {
		own := 0
		for own < len(rest) && int(rest[own].owner) == seat {
			own++
		}
		m.stamp(rest[:own])
		rest = rest[own:]
		for i := range late {
			if int(late[i].owner) == seat {
				m.stamp(late[i : i+1])
			}
		}
		m.develop(m.colonies[seat].known)
	}
}
