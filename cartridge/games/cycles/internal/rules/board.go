package rules

import "github.com/rung-ladder/rung/cartridge/guest"

const (
	mostSide   = 64
	mostSeats  = 4
	mostRubble = 64
	// clearing is how far from a start, in rows and in columns, no rubble falls.
	clearing = 3
)

// compass lists the headings clockwise, so opposite ones are two apart.
const compass = "NESW"

// A pose is a square and a heading, which is an index into compass.
type pose struct{ row, col, heading int }

func (p pose) forward() pose {
	p.row += [...]int{-1, 0, 1, 0}[p.heading]
	p.col += [...]int{0, 1, 0, -1}[p.heading]
	return p
}

// headingOf returns -1 for anything but a letter of compass.
func headingOf(letter string) int {
	for heading := range len(compass) {
		if letter == compass[heading:heading+1] {
			return heading
		}
	}
	return -1
}

type board struct {
	rows, cols int
	walls      guest.Bits
	starts     []pose
	// rubble is how many blocks the seed drops, each with its mirror images.
	rubble int
}

func (b *board) cells() int { return b.rows * b.cols }

func (b *board) cell(p pose) int { return p.row*b.cols + p.col }

func (b *board) holds(p pose) bool {
	return p.row >= 0 && p.row < b.rows && p.col >= 0 && p.col < b.cols
}

func readBoard(file guest.Value) (*board, error) {
	if err := file.OnlyKeys("MAP_BAD_SHAPE", "id", "players", "rows", "cols", "squares", "starts", "rubble"); err != nil {
		return nil, err
	}
	rows, rowsOK := file.Get("rows").Int(1, mostSide)
	cols, colsOK := file.Get("cols").Int(1, mostSide)
	if !rowsOK || !colsOK {
		return nil, guest.Errorf("MAP_BAD_SHAPE", "rows and cols must be whole numbers from 1 to %d", mostSide)
	}
	seats, ok := file.Get("players").Int(1, mostSeats)
	if !ok || file.Get("starts").Len() != seats {
		return nil, guest.Errorf("MAP_BAD_SHAPE", "players must be from 1 to %d, and starts must list as many", mostSeats)
	}
	rubble, ok := file.Get("rubble").Int(0, mostRubble)
	if !ok && file.Get("rubble").Exists() {
		return nil, guest.Errorf("MAP_BAD_SHAPE", "rubble must be a whole number from 0 to %d", mostRubble)
	}
	sets, err := file.Get("squares").Grid(rows, cols, ".#")
	if err != nil {
		return nil, err
	}
	b := &board{rows: rows, cols: cols, walls: sets[1], rubble: rubble}
	return b, b.readStarts(file.Get("starts"))
}

func (b *board) readStarts(list guest.Value) error {
	taken := append(guest.Bits(nil), b.walls...)
	for i, item := range list.Items {
		row, rowOK := item.At(0).Int(0, b.rows-1)
		col, colOK := item.At(1).Int(0, b.cols-1)
		letter, _ := item.At(2).Text()
		start := pose{row, col, headingOf(letter)}
		if !rowOK || !colOK || start.heading < 0 || item.Len() != 3 {
			return guest.Errorf("MAP_BAD_SHAPE", "starts[%d] must be a row and a column of the board, and one of N, E, S and W", i)
		}
		if taken.Has(b.cell(start)) {
			return guest.Errorf("MAP_UNPLAYABLE", "the start at (%d, %d) is on a wall or on another start", row, col)
		}
		taken.Add(b.cell(start))
		b.starts = append(b.starts, start)
	}
	return nil
}

// scatter returns the walls with rubble among them. A block falls in all four
// quarters of the board or in none.
func (b *board) scatter(random *guest.Rand) guest.Bits {
	solid := append(guest.Bits(nil), b.walls...)
	for range b.rubble {
		row, col := random.Below(b.rows), random.Below(b.cols)
		block := [...]pose{{row, col, 0}, {row, b.cols - 1 - col, 0}, {b.rows - 1 - row, col, 0}, {b.rows - 1 - row, b.cols - 1 - col, 0}}
		if !b.nearStart(block[:]) {
			for _, p := range block {
				solid.Add(b.cell(p))
			}
		}
	}
	return solid
}

func (b *board) nearStart(squares []pose) bool {
	for _, p := range squares {
		for _, start := range b.starts {
			if max(p.row-start.row, start.row-p.row, p.col-start.col, start.col-p.col) <= clearing {
				return true
			}
		}
	}
	return false
}

func (b *board) Board(w *guest.Writer) {
	w.Key("rows").Int(b.rows)
	w.Key("cols").Int(b.cols)
	w.Key("rubble").Int(b.rubble)
	w.Key("squares").Grid(b.rows, b.cols, ".#", b.walls)
	w.Key("starts").BeginArray()
	for _, start := range b.starts {
		w.BeginArray()
		w.Int(start.row)
		w.Int(start.col)
		w.String(compass[start.heading:][:1])
		w.EndArray()
	}
	w.EndArray()
}
