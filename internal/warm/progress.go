package warm

import (
	"context"
	"io"
	"time"

	"github.com/rung-ladder/rung/internal/wait"
)

// logEvery is the time between two lines of progress in the log.
const logEvery = 10 * time.Second

// A stopwatch shows a piece of long work by the time that it has taken, since a compiler does not say how far it has come.
type stopwatch struct {
	io.Writer
	stop context.CancelFunc
}

func (s *Set) startWatch(k *kept, title string) io.WriteCloser {
	s.log.Info(title + "; only scripts wait for it")
	s.update(k, func(state *State) { *state = State{Build: state.Build, Stage: Compiling} })
	ctx, stop := context.WithCancel(s.ctx)
	s.keepers.Go(func() {
		for taken := logEvery; wait.Sleep(ctx, logEvery); taken += logEvery {
			s.log.Info(title, "so_far", taken)
			s.update(k, func(state *State) {
				if state.Stage == Compiling {
					state.Seconds = int(taken.Seconds())
				}
			})
		}
	})
	return stopwatch{io.Discard, stop}
}

func (w stopwatch) Close() error {
	w.stop()
	return nil
}
