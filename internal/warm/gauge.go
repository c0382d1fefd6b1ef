package warm

import (
	"io"
	"sync"
	"time"
)

// logEvery is the least time between two lines of progress in the log.
const logEvery = 5 * time.Second

// A gauge turns a load's progress into its build's percent, and into lines of the log.
type gauge struct {
	set   *Set
	kept  *kept
	title string
	size  int64

	mu     sync.Mutex
	done   int64
	logged time.Time
}

// gauge begins a piece of long work. Its size is -1 if unknown.
func (s *Set) gauge(k *kept, title string, size int64) io.WriteCloser {
	s.log.Info(title + "; only scripts wait for it")
	s.update(k, func(state *State) { *state = State{Build: state.Build, Stage: Compiling, Percent: state.Percent} })
	return &gauge{set: s, kept: k, title: title, size: size, logged: time.Now()}
}

func (g *gauge) Write(p []byte) (int, error) {
	if g.size <= 0 {
		return len(p), nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.done += int64(len(p))
	percent := int(min(99, 100*g.done/g.size)) // It is done only when it is ready.
	g.set.update(g.kept, func(state *State) { state.Percent = max(state.Percent, percent) })
	if time.Since(g.logged) >= logEvery {
		g.logged = time.Now()
		g.set.log.Info(g.title, "percent", percent)
	}
	return len(p), nil
}

func (g *gauge) Close() error { return nil }
