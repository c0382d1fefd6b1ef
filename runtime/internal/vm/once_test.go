package vm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// shelf is a cache that several machines share, and counts what is done for it.
type shelf struct {
	dir           string
	builds, begun atomic.Int32
}

func (s *shelf) machine(t *testing.T) *Machine {
	machine := must(New(engine.Options{CacheDir: s.dir, CacheBytes: 1 << 30}))
	t.Cleanup(func() { machine.Close() })
	return machine
}

// load compiles, on a new machine, a module whose start stores 7, and whose run returns that or throws.
func (s *shelf) load(t *testing.T, key string) (*Module, error) {
	return s.machine(t).CompileOnce(t.Context(), key, func() (*wasm.Module, error) {
		s.builds.Add(1)
		m := runnable(wasm.Code{}.Op(wasm.LocalGet, 0).Op(wasm.If, wasm.Void).Op(wasm.Throw, 0).Op(wasm.End).I32(0).Op(wasm.I32Load, 2, 0))
		m.Tags = []uint32{m.AddType(wasm.FuncType{})}
		m.Start = new(m.AddFunc(wasm.FuncType{}, wasm.Code{}.I32(0).I32(7).Op(wasm.I32Store, 2, 0)))
		return m, nil
	}, func() { s.begun.Add(1) })
}

func (s *shelf) play(t *testing.T, key string) (fuel int64) {
	guest := must(must(s.load(t, key)).Instantiate(1<<20, 1<<20))
	defer guest.Close()
	guest.Allow(t.Context(), time.Time{}, 1000)
	if err := guest.Start(); err != nil || must(guest.Call("run", 0)) != 7 {
		t.Errorf("the module did not start: %v", err)
	}
	if _, err := guest.Call("run", 1); !errors.Is(err, engine.ErrUncaught) {
		t.Errorf("got %v", err)
	}
	return guest.Used()
}

func TestAWarmLoadBuildsNothingAndPlaysTheSame(t *testing.T) {
	s := &shelf{dir: t.TempDir()}
	cold := s.play(t, "one")
	if s.begun.Load() != 1 {
		t.Errorf("it said %d times that it had begun", s.begun.Load())
	}
	if warm := s.play(t, "one"); cold != warm || s.builds.Load() != 1 {
		t.Errorf("fuel was %d, then %d, with %d builds", cold, warm, s.builds.Load())
	}
	if s.play(t, "two"); s.builds.Load() != 2 {
		t.Error("another key was taken from the cache")
	}
}

// busyEngine is an engine on a machine that has other work.
type busyEngine struct{ engine.Engine }

func (e busyEngine) Compile(ctx context.Context, m *wasm.Module) (engine.Module, error) {
	<-time.After(time.Hour)
	return e.Engine.Compile(ctx, m)
}

func TestASlowWarmLoadDoesNotClaimToCompile(t *testing.T) {
	s := &shelf{dir: t.TempDir()}
	s.play(t, "one")
	synctest.Test(t, func(t *testing.T) {
		machine := s.machine(t)
		machine.engine = busyEngine{machine.engine}
		must(machine.CompileOnce(t.Context(), "one", nil, func() { t.Error("it said that it had begun") }))
	})
}

func TestMachinesThatShareACacheBuildOnce(t *testing.T) {
	s := &shelf{dir: t.TempDir()}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { s.play(t, "one") })
	}
	if group.Wait(); s.builds.Load() != 1 {
		t.Errorf("%d builds", s.builds.Load())
	}
}

func TestADamagedRuntimeIsBuiltAgain(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"cut short": func(file []byte) []byte { return file[:len(file)/2] },
		"one bit":   func(file []byte) []byte { file[len(file)-10] ^= 1; return file },
	} {
		s := &shelf{dir: t.TempDir()}
		want := s.play(t, "one")
		path := must(filepath.Glob(filepath.Join(s.dir, "metered", "*")))[0]
		if err := os.WriteFile(path, damage(must(os.ReadFile(path))), 0o600); err != nil {
			t.Fatal(err)
		}
		if rebuilt, kept := s.play(t, "one"), s.play(t, "one"); rebuilt != want || kept != want || s.builds.Load() != 2 {
			t.Errorf("%s: %d builds", name, s.builds.Load())
		}
	}
}

func TestARuntimeNeedsNoCache(t *testing.T) {
	s := &shelf{}
	if first, second := s.play(t, "one"), s.play(t, "one"); first != second || s.builds.Load() != 2 {
		t.Errorf("%d builds", s.builds.Load())
	}
}

func TestWaitingForAnotherCompilerEndsWithTheContext(t *testing.T) {
	s := &shelf{dir: t.TempDir()}
	failed := errors.New("no module")
	_, err := s.machine(t).CompileOnce(t.Context(), "one", func() (*wasm.Module, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := s.machine(t).CompileOnce(ctx, "one", nil, cancel); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		return nil, failed
	}, nil)
	if !errors.Is(err, failed) {
		t.Errorf("got %v", err)
	}
	s.play(t, "one") // The failure left no lock behind.
}
