package kalam

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
)

// runtimeKey names a build. An empty digest is the source's default.
type runtimeKey struct{ kind, digest string }

// progress shows long work.
type progress = func(title string, size int64) io.WriteCloser

type loadedRuntime struct {
	platform
	// uncount takes it out of the budget of memory.
	uncount func()
}

func (r *loadedRuntime) close() {
	_ = r.runtime.Close() // It fails only if the sandbox has already closed.
	r.uncount()
}

// LendRuntime keeps the build of a kind's runtime that has that digest loaded until release
// is called, and counts it in memory. The first time may take a minute, which a caller thus
// spares the entries that it lends later. Progress, unless it is nil, shows such work.
func (s *Shelf) LendRuntime(ctx context.Context, memory *budget.Memory, kind, digest string, progress func(title string, size int64) io.WriteCloser) (release func(), err error) {
	_, release, err = s.lendRuntime(ctx, memory, runtimeKey{kind, digest}, progress)
	return release, err
}

func (s *Shelf) lendRuntime(ctx context.Context, memory *budget.Memory, key runtimeKey, show progress) (*loadedRuntime, func(), error) {
	return s.runtimes.Borrow(key, func() (*loadedRuntime, int, error) {
		loaded, err := s.loadRuntime(ctx, memory, key, show)
		if err != nil {
			return nil, 0, fmt.Errorf("the %s runtime: %w", key.kind, err)
		}
		return loaded, 1, nil
	})
}

// platformFor borrows what entries of a kind are compiled for. Its error is never
// a refusal, which would be taken for one of the entry.
func (s *Shelf) platformFor(ctx context.Context, memory *budget.Memory, kind, build string) (_ platform, release func(), _ error) {
	if !entry.IsScript(kind) {
		return platform{box: s.box}, func() {}, nil
	}
	loaded, release, err := s.lendRuntime(ctx, memory, runtimeKey{kind, build}, s.progress)
	if _, refused := refusal.As(err); refused {
		return platform{}, nil, errors.New(err.Error())
	} else if err != nil {
		return platform{}, nil, err
	}
	return loaded.platform, release, nil
}

func (s *Shelf) loadRuntime(ctx context.Context, memory *budget.Memory, key runtimeKey, show progress) (*loadedRuntime, error) {
	if s.source == nil {
		return nil, errors.New("there is nowhere to get it from")
	}
	build, err := s.source(ctx, key.kind, key.digest)
	if err != nil {
		return nil, err
	}
	got := digest.Of(build)
	if key.digest != "" && got != key.digest {
		return nil, fmt.Errorf("the build %s is wanted, but the one at hand is %s", key.digest, got)
	}
	loading, resident := footprint.Runtime(len(build))
	free, err := memory.Burst(ctx, loading)
	if err != nil {
		return nil, err
	}
	defer free()
	runtime, err := s.box.LoadRuntime(ctx, key.kind, build, show)
	if err != nil {
		return nil, err
	}
	return &loadedRuntime{platform{s.box, runtime, got}, memory.Resident(got, resident)}, nil
}

// storedRuntime is the source of a shelf with a database.
func (s *Shelf) storedRuntime(ctx context.Context, _, build string) ([]byte, error) {
	if build == "" {
		return nil, errors.New("the terms name no build of it")
	}
	return s.blobs.Get(ctx, build)
}
