package worker

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/warm"
)

// runtimeSnooze is the least time for which a job steps aside while its runtime is not ready.
const runtimeSnooze = 700 * time.Millisecond

func (w *Worker) loadRuntime(ctx context.Context, build warm.Build, progress func(string, int64) io.WriteCloser) (release func(), err error) {
	err = guarded(func() error {
		release, err = w.shelf.LendRuntime(ctx, w.memory, build.Kind, build.Digest, progress)
		return err
	})
	return release, err
}

// readyRuntimes has the digests of the builds for which this worker may claim work.
func (w *Worker) readyRuntimes() (digests []string) {
	for _, state := range w.runtimes.States() {
		if state.Stage == warm.Ready {
			digests = append(digests, state.Digest)
		}
	}
	return digests
}

// awaitRuntimes takes a claim's answer that runtimes are lacking. It has them got
// ready, and leaves the work unclaimed and the slot free meanwhile.
func (w *Worker) awaitRuntimes(answer string) error {
	var claim struct{ Lacks map[string]string }
	if err := json.Unmarshal([]byte(answer), &claim); err != nil {
		return err
	}
	for kind, digest := range claim.Lacks {
		w.runtimes.Want(warm.Build{Kind: kind, Digest: digest})
	}
	return river.JobSnooze(runtimeSnooze + rand.N(runtimeSnooze))
}

// tendRuntimes tells the ladder how far its runtimes have come, and asks which are wanted, until ctx ends.
func (w *Worker) tendRuntimes(ctx context.Context) {
	for ctx.Err() == nil {
		changed := w.runtimes.Changed()
		_ = w.reportRuntimes(ctx) // The beat logs that the database is away.
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(time.Second):
		}
	}
}

func (w *Worker) reportRuntimes(ctx context.Context) error {
	states, err := json.Marshal(w.runtimes.States())
	if err != nil {
		return err
	}
	answer, err := w.db.ReportRuntimes(ctx, w.id, states, w.config.Runtimes == config.RuntimesAhead)
	if err != nil {
		return err
	}
	var wanted []warm.Build
	err = json.Unmarshal(answer, &wanted)
	for _, build := range wanted {
		w.runtimes.Want(build)
	}
	return err
}
