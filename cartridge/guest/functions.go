package guest

// This file holds the four functions that play a wave.

func (g Game) worldgen(w *Writer, request Value) error {
	seeds := request.Get("seeds")
	if seeds.Len() == 0 {
		return Errorf("NO_SEEDS", "seeds must be an array with a seed for each match")
	}
	var ownBoards []Value
	for _, board := range request.Get("maps").Items {
		ownBoards = append(ownBoards, board)
	}
	commonBoard, players, autoplay := request.Get("map"), request.Get("players"), request.Get("autoplay")
	maxTurns := turnOr(request.Get("max_turns"), defaultMaxTurns)

	var wave []*table
	for m, seed := range seeds.Items {
		setup := Setup{Board: commonBoard, MaxTurns: maxTurns}
		setup.Seed, _ = seed.Uint64()
		if m < len(ownBoards) && !ownBoards[m].IsNull() {
			setup.Board = ownBoards[m]
		}
		t, err := g.openAt(setup, turnOr(autoplay, 0))
		if err != nil {
			return err
		}
		if _, same := players.Int(t.seats, t.seats); !same && !players.IsNull() {
			return Errorf("PLAYER_COUNT", "players is %s but the board of match %d seats %d", cut(players.Raw(), 32), m, t.seats)
		}
		wave = append(wave, t)
	}

	writeWave(w, wave)
	w.Key("matches").Int(len(wave))
	w.Key("seats").Int(wave[0].seats)
	w.Key("map_ids").BeginArray()
	for _, t := range wave {
		w.String(t.boardID)
	}
	w.EndArray()
	if _, able := wave[0].match.(Autoplayer); able && !autoplay.IsNull() {
		w.Key("turns").BeginArray()
		for _, t := range wave {
			w.Int(t.turn)
		}
		w.EndArray()
	}
	return nil
}

// openAt opens a match and, if it is an Autoplayer, lets it play itself to the
// given turn, or to its last live position if that comes first.
func (g Game) openAt(setup Setup, turn int) (*table, error) {
	t, err := g.open(setup)
	if err != nil {
		return nil, err
	}
	player, able := t.match.(Autoplayer)
	random := Rand(setup.Seed ^ 0x5EED0B5E2A17C0DE)
	for able && t.turn < turn {
		if t.play(player.Autoplay(&random)); t.done() {
			return g.openAt(setup, t.turn-1)
		}
	}
	return t, nil
}

func (g Game) observe(w *Writer, request Value) error {
	spectated := g.Public && !request.Get("live").IsNull()
	wave, err := g.readWave(request, spectated)
	if err != nil {
		return err
	}
	if spectated {
		writeSpectators(w, wave)
	}
	refs := newSeating(wave)
	for _, ref := range request.Get("refs").Items {
		if m, seat, ok := seatOf(wave, ref); ok && !wave[m].done() && !refs[m][seat].Exists() {
			refs[m][seat] = ref
		}
	}

	w.Key("views").BeginArray()
	for m, t := range wave {
		for seat, ref := range refs[m] {
			w.BeginObject()
			w.Key("m").Int(m)
			w.Key("seat").Int(seat)
			w.Key("view").BeginObject()
			if taker, ok := t.match.(TurnTaker); ok {
				w.Key("to_move").Bool(taker.ToMove(seat))
			}
			t.match.View(w, seat)
			w.EndObject()
			if ref.Exists() {
				w.Key("ref").Value(ref)
			}
			w.EndObject()
		}
	}
	w.EndArray()
	return nil
}

func writeSpectators(w *Writer, wave []*table) {
	w.Key("spectators").BeginArray()
	for m, t := range wave {
		w.BeginObject()
		w.Key("m").Int(m)
		t.writeFrame(w.Key("view"))
		w.EndObject()
	}
	w.EndArray()
}

// A seating holds a value for each seat of each live match, by match and seat.
type seating [][]Value

func newSeating(wave []*table) seating {
	values := make(seating, len(wave))
	for m, t := range wave {
		if !t.done() {
			values[m] = make([]Value, t.seats)
		}
	}
	return values
}

// seatOf reads the members m and seat, which must name a seat of the wave.
func seatOf(wave []*table, entry Value) (m, seat int, ok bool) {
	if m, ok = entry.Get("m").Int(0, len(wave)-1); ok {
		seat, ok = entry.Get("seat").Int(0, wave[m].seats-1)
	}
	return m, seat, ok
}

func (g Game) step(w *Writer, request Value) error {
	wave, err := g.readWave(request, false)
	if err != nil {
		return err
	}
	actions, err := readActions(wave, request.Get("actions"))
	if err != nil {
		return err
	}

	var ended []int
	var faults []seatFault
	var reviewed bool
	w.Key("replay_delta").BeginArray()
	for m, t := range wave {
		if t.done() {
			continue
		}
		var moves []string
		moves, faults = t.readMoves(m, actions[m], faults)
		_, reviewed = t.match.(Reviewer)
		if t.play(moves); t.done() {
			ended = append(ended, m)
		}
		writeDelta(w, m, t.turn-1, moves)
	}
	w.EndArray()

	if reviewed {
		writeFaults(w, faults)
	}
	w.Key("ended").Ints(ended...)
	w.Key("done").BeginArray()
	for _, t := range wave {
		w.Bool(t.done())
	}
	w.EndArray()
	writeWave(w, wave)
	return nil
}

// readActions deals out a list of actions. It is explicit, each entry naming
// its seat, if any entry is an object, and otherwise in the order of the views.
func readActions(wave []*table, list Value) (seating, error) {
	if !list.IsArray() {
		return nil, Errorf("NO_ACTIONS", "actions must be an array")
	}
	var entries []Value
	explicit := false
	for _, entry := range list.Items {
		entries = append(entries, entry)
		explicit = explicit || entry.IsObject()
	}

	actions := newSeating(wave)
	if explicit {
		for i, entry := range entries {
			m, seat, ok := seatOf(wave, entry)
			if !ok {
				return nil, Errorf("BAD_ACTION", "actions[%d] needs an m and a seat that name a seat of this wave", i)
			}
			if !wave[m].done() {
				actions[m][seat] = entry.Get("action")
			}
		}
		return actions, nil
	}

	views := 0
	for _, seats := range actions {
		copy(seats, entries[min(views, len(entries)):])
		views += len(seats)
	}
	if len(entries) != views {
		return nil, Errorf("BAD_ACTION", "there are %d actions for %d views", len(entries), views)
	}
	return actions, nil
}

func writeDelta(w *Writer, m, turn int, moves []string) {
	w.BeginObject()
	w.Key("m").Int(m)
	w.Key("t").Int(turn)
	w.Key("a").BeginArray()
	for _, move := range moves {
		w.String(move)
	}
	w.EndArray()
	w.EndObject()
}

func (g Game) finish(w *Writer, request Value) error {
	wave, err := g.readWave(request, true)
	if err != nil {
		return err
	}
	w.Key("results").BeginArray()
	for m, t := range wave {
		w.BeginObject()
		w.Key("m").Int(m)
		t.writeStanding(w, "turns", "scores")
		w.Key("map_id").String(t.boardID)
		if t.done() {
			w.Key("reason").String(t.ending)
			w.Key("map").BeginObject()
			w.Key("id").String(t.boardID)
			w.Key("players").Int(t.seats)
			t.match.Board(w)
			w.EndObject()
		} else {
			w.Key("reason").String(turnLimit)
			w.Key("map").Null()
		}
		w.EndObject()
	}
	w.EndArray()
	return nil
}
