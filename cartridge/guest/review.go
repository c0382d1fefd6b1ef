package guest

// A Reviewer is a Match that tells a seat what was wrong with its action. Without
// it, an action that the game cannot read is played as silence with no word.
type Reviewer interface {
	// Review is called before Step for each seat that is to move, with its action
	// and what Move made of it. It returns the move to play and to store, which
	// should hold only what Step will use, and the action's fault if it has one.
	//
	// A silent seat's action is null. The host ignores that seat's fault.
	Review(seat int, action Value, move string) (kept string, fault Fault)
}

// A Fault says why an action is not played as written. The zero Fault is none.
type Fault struct {
	// Message is for the seat's owner. The host adds the start of the action.
	Message string
	// Strike makes it count toward a forfeit. Otherwise the owner is only told.
	Strike bool
}

type seatFault struct {
	Fault
	m, seat int
}

// readMoves turns the actions of match m into moves, and adds their faults to a list.
func (t *table) readMoves(m int, actions []Value, faults []seatFault) ([]string, []seatFault) {
	moves := make([]string, t.seats)
	taker, takesTurns := t.match.(TurnTaker)
	reviewer, reviews := t.match.(Reviewer)
	for seat, action := range actions {
		moves[seat] = t.match.Move(action)
		if !reviews || takesTurns && !taker.ToMove(seat) {
			continue
		}
		var fault Fault
		if moves[seat], fault = reviewer.Review(seat, action, moves[seat]); fault != (Fault{}) {
			faults = append(faults, seatFault{fault, m, seat})
		}
	}
	return moves, faults
}

func writeFaults(w *Writer, faults []seatFault) {
	w.Key("faults").BeginArray()
	for _, fault := range faults {
		w.BeginObject()
		w.Key("m").Int(fault.m)
		w.Key("seat").Int(fault.seat)
		w.Key("message").String(fault.Message)
		w.Key("strike").Bool(fault.Strike)
		w.EndObject()
	}
	w.EndArray()
}
