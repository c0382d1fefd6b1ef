package testenv

import (
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"
)

// Main runs a package's tests, and fails them if they leave a goroutine behind.
func Main(m *testing.M) { os.Exit(Watched{m}.Run()) }

// Watched is a package's tests under the check of [Main], for a TestMain that hands them to another.
type Watched struct{ *testing.M }

// Run returns the exit status.
func (w Watched) Run() int {
	if status := w.M.Run(); status != 0 {
		return status
	}
	err := goleak.Find(
		// The package's Postgres, and the copying of its log, last as long as the process.
		goleak.IgnoreAnyFunction("github.com/rung-ladder/rung/internal/postgres.(*Server).watch"),
		goleak.IgnoreAnyFunction("os/exec.(*Cmd).writerDescriptor.func1"),
	)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
