package warm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/wait"
)

// These tests run on the clock of package synctest, so their minutes take no time.

var build = Build{Kind: "python", Digest: "sha256:00"}

type progress = func(string, int64) io.WriteCloser

func after(pause time.Duration) {
	time.Sleep(pause)
	synctest.Wait()
}

func TestABuildIsCompiledOnceWhileNobodyWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loads, held atomic.Int32
		var logged strings.Builder
		set := New(func(_ context.Context, _ Build, show progress) (func(), error) {
			loads.Add(1)
			bar := show("Compiling Python", -1)
			time.Sleep(55 * time.Second)
			held.Add(1)
			return func() { held.Add(-1) }, bar.Close()
		}, slog.New(slog.NewTextHandler(&logged, nil)))
		defer set.Close()

		patience, cancel := context.WithTimeout(t.Context(), 30500*time.Millisecond)
		defer cancel()
		if state := set.Await(patience, build); state.Stage != Compiling || state.Seconds != 30 {
			t.Errorf("halfway it is %+v", state)
		}
		if state := set.Await(t.Context(), build); state != (State{Build: build, Stage: Ready}) {
			t.Errorf("in the end it is %+v", state)
		}
		for range 5 {
			after(keptIdle - time.Minute)
			set.Want(build)
		}
		if loads.Load() != 1 || held.Load() != 1 || !strings.Contains(logged.String(), `msg="Compiling Python" so_far=20s`) {
			t.Errorf("%d loads, %d held, and the log is\n%s", loads.Load(), held.Load(), &logged)
		}
		if after(keptIdle + time.Minute); held.Load() != 0 || len(set.States()) != 0 {
			t.Errorf("unwanted, it is still held: %v", set.States())
		}
	})
}

func TestAFailureIsTriedAgainAsOftenAsItsCostAllows(t *testing.T) {
	for _, c := range []struct {
		cause error
		stage Stage
		tries int32 // in a minute
	}{
		{fmt.Errorf("fetching: %w", pgx.ErrNoRows), Absent, 121},
		{fmt.Errorf("it is %w", blobs.ErrDamaged), Absent, 121},
		{errors.New("no space left"), Failed, 6},
		{refusal.Invalid.New("RUNTIME_INVALID", "it is no wheel"), Invalid, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var tries atomic.Int32
			var mended atomic.Bool
			set := New(func(context.Context, Build, progress) (func(), error) {
				if tries.Add(1); mended.Load() {
					return func() {}, nil
				}
				return nil, c.cause
			}, slog.New(slog.DiscardHandler))
			defer set.Close()
			set.Want(build)
			if after(time.Minute); set.Want(build).Stage != c.stage || tries.Load() != c.tries {
				t.Errorf("%v: %+v after %d tries", c.cause, set.States(), tries.Load())
			}
			mended.Store(true)
			if after(longestPause); set.Want(build).Stage != Ready {
				t.Errorf("%v: once it is mended, %+v", c.cause, set.States())
			}
		})
	}
}

func TestClosingEndsACompile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := New(func(ctx context.Context, _ Build, _ progress) (func(), error) {
			wait.Sleep(ctx, time.Hour)
			return nil, ctx.Err()
		}, slog.New(slog.DiscardHandler))
		began := time.Now()
		set.Want(build)
		set.Close()
		if set.Want(build); time.Since(began) > 0 || len(set.States()) > 0 {
			t.Errorf("after %v it has %v", time.Since(began), set.States())
		}
	})
}
