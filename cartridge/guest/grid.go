package guest

// This file helps with boards that people write by hand.

// OnlyKeys refuses, with the given code, an object that has any other key, such
// as a misspelt one.
func (v Value) OnlyKeys(code string, known ...string) error {
	if !v.IsObject() {
		return nil
	}
	nodes := v.doc.nodes
members:
	for i := v.index + 1; i < nodes[v.index].after; i = nodes[i+1].after {
		name, _ := Value{v.doc, i}.Text()
		for _, key := range known {
			if name == key {
				continue members
			}
		}
		return Errorf(code, `there is an unknown key "%s"`, cut(name, 64))
	}
	return nil
}

// Grid reads a picture: an array with a string for each row, in which every
// character is one of the ASCII symbols. It returns the squares of each symbol,
// numbered row by row, or refuses the board as MAP_BAD_SHAPE.
func (v Value) Grid(rows, cols int, symbols string) ([]Bits, error) {
	if v.Len() != rows {
		return nil, Errorf("MAP_BAD_SHAPE", "the grid must be a list of %d strings, one for each row", rows)
	}
	sets := make([]Bits, len(symbols))
	for i := range sets {
		sets[i] = NewBits(rows * cols)
	}
	for row, item := range v.Items {
		text, _ := item.Text()
		for col, char := range text {
			symbol := 0
			for symbol < len(symbols) && rune(symbols[symbol]) != char {
				symbol++
			}
			if symbol == len(symbols) {
				return nil, Errorf("MAP_BAD_SHAPE", `(%d, %d) is "%s", which is none of %s`, row, col, string(char), symbols)
			}
			if col < cols {
				sets[symbol].Add(row*cols + col)
			}
		}
		if len(text) != cols {
			return nil, Errorf("MAP_BAD_SHAPE", "row %d has %d squares, not %d", row, len(text), cols)
		}
	}
	return sets, nil
}

// Grid writes what [Value.Grid] reads. There is a set for each symbol but the
// first, which fills the rest.
func (w *Writer) Grid(rows, cols int, symbols string, sets ...Bits) {
	w.BeginArray()
	text := make([]byte, cols)
	for row := range rows {
		for col := range text {
			text[col] = symbols[0]
			for i, set := range sets {
				if set.Has(row*cols + col) {
					text[col] = symbols[i+1]
				}
			}
		}
		w.String(string(text))
	}
	w.EndArray()
}
