package terms

// A Strike is a turn that a player lost by its own fault. The same entry, terms
// and views always give the same strikes, but for the ruling that a seat is too slow.
type Strike struct {
	// Cause is a stable word, and Message is for people.
	Cause, Message string
	// Wrote is what the player gave in place of an action, if anything. The
	// referee quotes its start.
	Wrote []byte
}

func (s *Strike) Error() string { return s.Cause + ": " + s.Message }
