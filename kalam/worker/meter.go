package worker

import (
	"sync"
	"time"
)

// chargeFrom is the time below which a seat is not worth a write to the database.
const chargeFrom = 10 * time.Millisecond

// A meter counts how long each seat of a match has kept a core, the turn that is
// under way included, so that its owner can be charged while the match goes on.
type meter struct {
	mu             sync.Mutex
	spent, charged []time.Duration
	seat           int
	since          time.Time // zero while no seat runs
}

// run counts the time that do takes as a seat's.
func (m *meter) run(seat int, do func()) {
	m.start(seat)
	defer m.stop()
	do()
}

func (m *meter) start(seat int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.spent) <= seat {
		m.spent, m.charged = append(m.spent, 0), append(m.charged, 0)
	}
	m.seat, m.since = seat, time.Now()
}

func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent[m.seat] += time.Since(m.since)
	m.since = time.Time{}
}

// pause stops the count of the seat that runs, if one does. Only the match's own goroutine may call it.
func (m *meter) pause() (resume func()) {
	if m.since.IsZero() {
		return func() {}
	}
	m.stop()
	return func() { m.start(m.seat) }
}

// bill returns each seat's time so far and the part of it that is new, in
// milliseconds. Due is false if no seat has anything to pay.
func (m *meter) bill() (total, fresh []float64, due bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for seat, spent := range m.spent {
		if seat == m.seat && !m.since.IsZero() {
			spent += time.Since(m.since)
		}
		var owed time.Duration
		if spent >= chargeFrom {
			owed, m.charged[seat] = spent-m.charged[seat], spent
		}
		total, fresh = append(total, spent.Seconds()*1000), append(fresh, owed.Seconds()*1000)
		due = due || owed > 0
	}
	return total, fresh, due
}
