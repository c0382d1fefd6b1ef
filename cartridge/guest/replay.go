package guest

// decode is replay-decode: it plays an envelope's moves again and writes one
// frame, or those of a range of turns.
func (g Game) decode(w *Writer, request Value) error {
	envelope := request.Get("payload")
	setup := Setup{
		Board:    envelope.Get("map"),
		MaxTurns: turnOr(envelope.Get("max_turns"), defaultMaxTurns),
		Watched:  true,
	}
	setup.Seed, _ = envelope.Get("seed").Uint64()
	t, err := g.open(setup)
	if err != nil {
		return Errorf("BAD_REPLAY", "%s", err.Error())
	}
	deltas := envelope.Get("deltas")

	if request.Get("from").IsNull() && request.Get("to").IsNull() {
		turn := turnOr(request.Get("turn"), 0)
		t.writeFrames(w.Key("frame"), deltas, turn, turn)
		return nil
	}
	from, to := turnOr(request.Get("from"), 0), turnOr(request.Get("to"), mostTurns)
	from, to = min(from, to), max(from, to)
	w.Key("frames").BeginArray()
	t.writeFrames(w, deltas, from, to)
	w.EndArray()
	w.Key("from").Int(from)
	w.Key("to").Int(t.turn)
	return nil
}

// writeFrames walks the deltas once. The last position reached is always
// written, even if the match or its deltas end before the range begins.
func (t *table) writeFrames(w *Writer, deltas Value, from, to int) {
	moves := make([]string, t.seats)
	for _, delta := range deltas.Items {
		if t.done() || t.turn == to {
			break
		}
		if _, due := delta.Get("t").Int(t.turn, t.turn); !due {
			continue
		}
		if t.turn >= from {
			t.writeFrame(w)
		}
		clear(moves)
		for seat, move := range delta.Get("a").Items {
			if seat < len(moves) {
				moves[seat], _ = move.Text()
			}
		}
		t.play(moves)
	}
	t.writeFrame(w)
}

func (t *table) writeFrame(w *Writer) {
	w.BeginObject()
	t.writeStanding(w, "turn", "score")
	t.match.Frame(w)
	w.EndObject()
}
