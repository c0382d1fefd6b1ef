package testenv

import (
	"testing"
	"time"
)

// Patience is how long a test waits for anything, on a machine that may be very busy.
const Patience = 3 * time.Minute

// Poll returns once done does, and fails the test after [Patience]. It is only for
// what can give no signal, such as another process's files or a wait for a lock in Postgres.
func Poll(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}
