package rules

import "github.com/rung-ladder/rung/cartridge/guest"

const (
	// mostSeats lets a set of seats fit 16 bits.
	mostSeats = 16
	mostHills = 255
)

const (
	codeShape      = "MAP_BAD_SHAPE"
	codeAsymmetric = "MAP_NOT_SYMMETRIC"
	codeUnplayable = "MAP_UNPLAYABLE"
)

// A board is what never changes in a match.
type board struct {
	torus
	seats int
	// down and right are the shift that takes each seat's world to the next's.
	down, right int
	water       guest.Bits
	// hillSquares are listed orbit by orbit: hill i is that of seat i mod seats.
	hillSquares []square
	openingFood []square
}

// image is the square that is to the next seat what s is to this one.
func (b *board) image(s square) square { return b.shifted(s, b.down, b.right) }

// readBoard checks a board's file. Which failure is reported first is part of
// the contract.
func readBoard(file guest.Value) (*board, error) {
	b := new(board)
	for _, stage := range []func(guest.Value) error{b.readSize, b.readShift, b.readPlaces} {
		if err := stage(file); err != nil {
			return nil, err
		}
	}
	for _, check := range []func() error{b.checkWater, b.checkHills, b.checkLand, b.checkFood} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	if b.seats > mostSeats {
		return nil, guest.Errorf(codeUnplayable, "the board has %d seats; the most is %d", b.seats, mostSeats)
	}
	return b, nil
}

func (b *board) readSize(file guest.Value) error {
	if !file.Get("water").IsArray() {
		return guest.Errorf(codeShape, "water must be a list: value, run, value, run")
	}
	for i, item := range file.Get("water").Items {
		if _, ok := item.Int(0, 1<<32-1); !ok {
			return guest.Errorf(codeShape, "water[%d] is not a whole number from 0 up", i)
		}
	}
	for _, field := range []struct {
		key  string
		into *int
	}{{"rows", &b.rows}, {"cols", &b.cols}, {"players", &b.seats}} {
		var ok bool
		if *field.into, ok = file.Get(field.key).Int(1, mostSide); !ok {
			return guest.Errorf(codeShape, "%s must be a whole number from 1 to %d", field.key, mostSide)
		}
	}
	return nil
}

func (b *board) readShift(file guest.Value) error {
	b.down, b.right = b.rows/b.seats, b.cols/b.seats
	if shift := file.Get("symmetry"); !shift.IsNull() {
		var downOK, rightOK bool
		b.down, downOK = shift.Get("dr").Int(-1<<31, 1<<31-1)
		b.right, rightOK = shift.Get("dc").Int(-1<<31, 1<<31-1)
		if !downOK || !rightOK {
			return guest.Errorf(codeShape, "symmetry must have whole numbers dr and dc")
		}
	}
	if b.down < 0 || b.down >= b.rows || b.right < 0 || b.right >= b.cols {
		return guest.Errorf(codeShape, "the shift (%d, %d) is outside a board of %d by %d", b.down, b.right, b.rows, b.cols)
	}
	steps := 1
	for s := b.image(square{}); s != (square{}); s = b.image(s) {
		steps++
	}
	if steps != b.seats {
		return guest.Errorf(codeShape, "the shift (%d, %d) returns home in %d steps, but there are %d seats", b.down, b.right, steps, b.seats)
	}
	return nil
}

func (b *board) readPlaces(file guest.Value) (err error) {
	if b.hillSquares, err = b.readSquares(file, "hills"); err != nil {
		return err
	}
	if b.openingFood, err = b.readSquares(file, "food"); err != nil {
		return err
	}
	var ok bool
	if b.water, ok = file.Get("water").Runs(b.cells()); !ok {
		return guest.Errorf(codeShape, "water must be pairs of a value and a run, with runs that total the board's %d squares", b.cells())
	}
	return nil
}

func (b *board) readSquares(file guest.Value, key string) ([]square, error) {
	list := file.Get(key)
	if list.Exists() && !list.IsArray() {
		return nil, guest.Errorf(codeShape, "%s must be a list of [row, col]", key)
	}
	var squares []square
	for i, pair := range list.Items {
		row, rowOK := pair.At(0).Int(-1<<63, 1<<63-1)
		col, colOK := pair.At(1).Int(-1<<63, 1<<63-1)
		if !rowOK || !colOK || pair.Len() != 2 {
			return nil, guest.Errorf(codeShape, "%s[%d] is not [row, col] in whole numbers", key, i)
		}
		squares = append(squares, square{uint8(mod(row, b.rows)), uint8(mod(col, b.cols))})
	}
	return squares, nil
}

func (b *board) isWater(s square) bool { return b.water.Has(b.cell(s)) }

// checkWater needs one direction only: the shift permutes the squares.
func (b *board) checkWater() error {
	for cell := range b.water.All {
		if s := b.square(cell); !b.isWater(b.image(s)) {
			return guest.Errorf(codeAsymmetric, "%s is water but its image %s is land", s, b.image(s))
		}
	}
	return nil
}

func (b *board) checkHills() error {
	hills := b.hillSquares
	if len(hills) == 0 || len(hills) > mostHills || len(hills)%b.seats != 0 {
		return guest.Errorf(codeUnplayable, "there are %d hills; each of %d seats needs as many, at least one, and there may be %d in all",
			len(hills), b.seats, mostHills)
	}
	for i, hill := range hills {
		if i%b.seats != 0 && hill != b.image(hills[i-1]) {
			return guest.Errorf(codeAsymmetric, "hills[%d] is %s but the image of the hill %s before it is %s", i, hill, hills[i-1], b.image(hills[i-1]))
		}
	}
	if _, err := b.distinct(hills, "hills"); err != nil {
		return err
	}
	for _, hill := range hills {
		if b.isWater(hill) {
			return guest.Errorf(codeUnplayable, "the hill at %s is on water", hill)
		}
		if b.isWater(b.next(hill, 'N')) && b.isWater(b.next(hill, 'E')) && b.isWater(b.next(hill, 'S')) && b.isWater(b.next(hill, 'W')) {
			return guest.Errorf(codeUnplayable, "the hill at %s has water on all four sides", hill)
		}
	}
	return nil
}

func (b *board) distinct(squares []square, what string) (guest.Bits, error) {
	set := guest.NewBits(b.cells())
	for _, s := range squares {
		if set.Has(b.cell(s)) {
			return nil, guest.Errorf(codeShape, "two %s are at %s", what, s)
		}
		set.Add(b.cell(s))
	}
	return set, nil
}

func (b *board) checkLand() error {
	start := b.hillSquares[0]
	reached := append(guest.Bits(nil), b.water...)
	reached.Add(b.cell(start))
	queue := append(make([]square, 0, b.cells()), start)
	for i := 0; i < len(queue); i++ {
		for side := range len(compass) {
			if s := b.next(queue[i], compass[side]); !reached.Has(b.cell(s)) {
				reached.Add(b.cell(s))
				queue = append(queue, s)
			}
		}
	}
	for cell := range b.cells() {
		if !reached.Has(cell) {
			return guest.Errorf(codeUnplayable, "the land at %s cannot be reached from the hill at %s", b.square(cell), start)
		}
	}
	return nil
}

func (b *board) checkFood() error {
	food, err := b.distinct(b.openingFood, "foods")
	if err != nil {
		return err
	}
	hills := b.setOf(b.hillSquares)
	for _, s := range b.openingFood {
		if b.isWater(s) {
			return guest.Errorf(codeUnplayable, "the food at %s is on water", s)
		}
		if hills.Has(b.cell(s)) {
			return guest.Errorf(codeUnplayable, "the food at %s is on a hill", s)
		}
		for image := b.image(s); image != s; image = b.image(image) {
			if !food.Has(b.cell(image)) {
				return guest.Errorf(codeAsymmetric, "%s has food but its image %s has none", s, image)
			}
		}
	}
	return nil
}

func (b *board) setOf(squares []square) guest.Bits {
	set := guest.NewBits(b.cells())
	for _, s := range squares {
		set.Add(b.cell(s))
	}
	return set
}

// Board writes the board in its normal form.
func (b *board) Board(w *guest.Writer) {
	w.Key("rows").Int(b.rows)
	w.Key("cols").Int(b.cols)
	w.Key("symmetry").BeginObject()
	w.Key("dr").Int(b.down)
	w.Key("dc").Int(b.right)
	w.EndObject()
	w.Key("water").Runs(b.water, b.cells())
	writeSquares(w.Key("hills"), b.hillSquares)
	writeSquares(w.Key("food"), b.openingFood)
	w.Key("food_target").Int(len(b.openingFood))
}

func writeSquares(w *guest.Writer, squares []square) {
	w.BeginArray()
	for _, s := range squares {
		w.Pair(int(s.row), int(s.col))
	}
	w.EndArray()
}
