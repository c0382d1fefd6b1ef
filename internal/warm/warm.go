// Package warm gets scripts' runtimes ready in the background. Compiling one can take
// a minute, which no lease and no request should have to wait for.
package warm

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/wait"
)

const (
	// keptIdle is how long a build stays after it was last wanted.
	keptIdle = 10 * time.Minute
	// A build that is absent is looked for often, since that costs one query.
	// One that failed may have cost a minute, so its pause doubles up to longestPause.
	absentPause, longestPause = 500 * time.Millisecond, 5 * time.Minute
)

// A Build names a runtime.
type Build struct {
	Kind   string `json:"kind"`
	Digest string `json:"digest"`
}

// A Stage is how far a build has come.
type Stage string

// The stages.
const (
	Compiling Stage = "compiling"
	Ready     Stage = "ready"
	Absent    Stage = "absent"  // the database has no whole copy, and a server should fetch one
	Failed    Stage = "failed"  // this machine's trouble
	Invalid   Stage = "invalid" // the fault is in the build
)

// A State is a build's stage. Seconds is how long it has been compiling, in steps of ten, and Detail is the cause of a failure.
type State struct {
	Build
	Stage   Stage  `json:"stage"`
	Seconds int    `json:"seconds"`
	Detail  string `json:"detail"`
}

// A Load keeps a build loaded until release is called. It tells progress of long work.
type Load func(ctx context.Context, build Build, progress func(title string, size int64) io.WriteCloser) (release func(), err error)

// A Set has the builds that a process wants. Goroutines may share it.
type Set struct {
	load    Load
	log     *slog.Logger
	ctx     context.Context
	stop    context.CancelFunc
	keepers sync.WaitGroup

	mu      sync.Mutex
	builds  map[Build]*kept
	changed chan struct{}
}

// kept is guarded by its set's lock.
type kept struct {
	State
	wanted time.Time
}

// New returns an empty set, which must be closed.
func New(load Load, log *slog.Logger) *Set {
	ctx, stop := context.WithCancel(context.Background())
	return &Set{load: load, log: log, ctx: ctx, stop: stop, builds: map[Build]*kept{}, changed: make(chan struct{})}
}

// Want begins to get a build ready, or keeps it so for longer. It returns at once, with its present state.
func (s *Set) Want(build Build) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.builds[build]
	if k == nil {
		k = &kept{State: State{Build: build, Stage: Compiling}}
		if s.ctx.Err() == nil {
			s.builds[build] = k
			s.keepers.Go(func() { s.keep(k, build) })
		}
	}
	k.wanted = time.Now()
	return k.State
}

// Await is [Set.Want], but waits while the build is being compiled, until ctx ends.
func (s *Set) Await(ctx context.Context, build Build) State {
	for {
		changed := s.Changed()
		if state := s.Want(build); state.Stage != Compiling || ctx.Err() != nil {
			return state
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// States lists every build that is wanted.
func (s *Set) States() []State {
	s.mu.Lock()
	defer s.mu.Unlock()
	states := make([]State, 0, len(s.builds))
	for _, k := range s.builds {
		states = append(states, k.State)
	}
	return states
}

// Changed is closed when a build next comes to another stage.
func (s *Set) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// Close stops all loading, and releases every build.
func (s *Set) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.keepers.Wait()
}

// keep loads a build, tries again after a failure, and holds it for as long as it is wanted.
func (s *Set) keep(k *kept, build Build) {
	for pause := time.Second; ; {
		began := time.Now()
		release, err := s.load(s.ctx, build, func(title string, _ int64) io.WriteCloser { return s.startWatch(k, title) })
		stage, next := stageOf(err), absentPause
		if s.ctx.Err() == nil {
			s.conclude(k, State{Build: build, Stage: stage}, err, time.Since(began))
		}
		switch stage {
		case Ready:
			defer release()
			for s.stays(k, time.Minute) {
			}
			return
		case Invalid:
			next = longestPause
		case Failed:
			next, pause = pause, min(2*pause, longestPause)
		}
		if !s.stays(k, next) {
			return
		}
	}
}

func stageOf(err error) Stage {
	switch {
	case err == nil:
		return Ready
	case errors.Is(err, pgx.ErrNoRows), errors.Is(err, blobs.ErrDamaged):
		return Absent
	case refusal.Is(err, refusal.Invalid):
		return Invalid
	}
	return Failed
}

// conclude records how a try ended.
func (s *Set) conclude(k *kept, state State, err error, took time.Duration) {
	switch state.Stage {
	case Ready:
		s.log.Info("a runtime is ready", "kind", state.Kind, "digest", state.Digest, "took", took.Round(time.Millisecond))
	case Failed, Invalid:
		state.Detail = store.Text(err.Error())
		if refused, ok := refusal.As(err); ok {
			state.Detail = store.Text(refused.Detail)
		}
		s.log.Warn("a runtime could not be loaded", "kind", state.Kind, "digest", state.Digest, "error", err)
	}
	s.update(k, func(s *State) { *s = state })
}

func (s *Set) update(k *kept, change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := k.Stage
	if change(&k.State); k.Stage != before {
		close(s.changed)
		s.changed = make(chan struct{})
	}
}

// stays waits, and then forgets a build that nobody wants any more.
func (s *Set) stays(k *kept, pause time.Duration) bool {
	open := wait.Sleep(s.ctx, pause)
	s.mu.Lock()
	defer s.mu.Unlock()
	if open && time.Since(k.wanted) < keptIdle {
		return true
	}
	delete(s.builds, k.Build)
	return false
}
