package guest

const (
	defaultMaxTurns = 1000
	mostTurns       = 1<<31 - 1
	mostBoardID     = 255 // bytes; a longer id is cut
	turnLimit       = "turn_limit"
)

// A table is a match together with what every game needs kept about it.
type table struct {
	boardID  string
	seats    int
	turn     int
	maxTurns int
	ending   string // "" while the match goes on

	match  Match  // nil until it is needed
	packed []byte // the match as the wave_state had it
}

// open starts a match on a board that has not been checked yet.
func (g Game) open(setup Setup) (*table, error) {
	if setup.Board.IsNull() {
		return nil, Errorf("NO_MAP", "no board was given")
	}
	if !setup.Board.IsObject() {
		return nil, Errorf("MAP_BAD_SHAPE", "a board must be given whole, as an object")
	}
	match, err := g.Open(setup)
	if err != nil {
		return nil, err
	}
	id, _ := setup.Board.Get("id").Text()
	return &table{boardID: cut(id, mostBoardID), seats: match.Seats(), maxTurns: setup.MaxTurns, match: match}, nil
}

// cut shortens text to at most size bytes, between two characters.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && text[size]&0xC0 == 0x80 {
		size--
	}
	return text[:size]
}

// turnOr reads a turn or a number of turns, and gives fallback for anything else.
func turnOr(value Value, fallback int) int {
	if turn, ok := value.Uint64(); ok {
		return int(min(turn, mostTurns))
	}
	return fallback
}

func (t *table) done() bool {
	return t.ending != ""
}

// play advances the match by a turn. It blanks the moves of seats not to move.
func (t *table) play(moves []string) {
	if taker, ok := t.match.(TurnTaker); ok {
		for seat := range moves {
			if !taker.ToMove(seat) {
				moves[seat] = ""
			}
		}
	}
	t.ending = t.match.Step(moves)
	t.turn++
	if !t.done() && t.turn >= t.maxTurns {
		t.ending = turnLimit
	}
}

// writeStanding writes the members that results and frames have in common.
func (t *table) writeStanding(w *Writer, turnKey, scoresKey string) {
	scores := t.match.Scores()
	w.Key(turnKey).Int(t.turn)
	w.Key("done").Bool(t.done())
	w.Key(scoresKey).Ints(scores...)
	w.Key("ranks").BeginArray()
	for _, score := range scores {
		rank := 1
		for _, other := range scores {
			if other > score {
				rank++
			}
		}
		w.Int(rank)
	}
	w.EndArray()
}

// writeWave writes the member wave_state.
func writeWave(w *Writer, wave []*table) {
	size := 64
	for _, t := range wave {
		size += len(t.packed) + len(t.boardID) + 64
	}
	// Packer.Bits briefly takes the room of a full set.
	p := Packer{buf: make([]byte, 0, size+4096)}
	p.Int(len(wave))
	for _, t := range wave {
		p.String(t.boardID)
		p.Int(t.seats)
		p.Int(t.turn)
		p.Int(t.maxTurns)
		p.String(t.ending)

		p.extend(4)
		start := len(p.buf)
		if t.match != nil {
			t.match.Pack(&p)
		} else {
			p.buf = append(p.buf, t.packed...)
		}
		store32(p.buf[start-4:], uint32(len(p.buf)-start))
	}
	w.Key("wave_state").seal(p.buf)
}

// readWave reads the member wave_state. Matches that are over stay packed
// unless all is true.
func (g Game) readWave(request Value, all bool) ([]*table, error) {
	text, ok := request.Get("wave_state").Text()
	if !ok {
		return nil, Errorf("NO_STATE", "wave_state must be the string that worldgen or step returned")
	}
	packed, ok := unseal(text)
	u := NewUnpacker(packed)
	u.Require(ok)

	var wave []*table
	for count := u.Int(1, len(packed)); len(wave) < count && !u.bad; {
		t := &table{
			boardID:  u.String(),
			seats:    u.Int(1, mostTurns),
			turn:     u.Int(0, mostTurns),
			maxTurns: u.Int(0, mostTurns),
			ending:   u.String(),
		}
		var length uint64
		for i, part := range u.take(4) {
			length |= uint64(part) << (8 * i)
		}
		t.packed = u.take(length)
		if !u.bad && (all || !t.done()) {
			own := NewUnpacker(t.packed)
			t.match = g.Unpack(own)
			u.Require(own.Done() && t.match.Seats() == t.seats)
		}
		wave = append(wave, t)
	}
	if !u.Require(len(packed)-u.at < groupBytes) {
		return nil, Errorf("BAD_STATE", "wave_state is damaged, or is not from this cartridge")
	}
	return wave, nil
}
