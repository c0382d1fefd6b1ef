package testenv

import (
	"testing"
	"time"

	"go.uber.org/goleak"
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

// Main runs a package's tests, and fails them if they leave a goroutine behind.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m,
		// The package's Postgres lasts as long as the process.
		goleak.IgnoreAnyFunction("github.com/rung-ladder/rung/internal/postgres.(*Server).watch"),
		goleak.IgnoreAnyFunction("os/exec.(*Cmd).writerDescriptor.func1"), // It copies that server's log.
	)
}
