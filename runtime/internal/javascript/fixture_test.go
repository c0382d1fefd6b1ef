package javascript_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	box = sync.OnceValue(func() *sandbox.Sandbox {
		return must(sandbox.New(config.Sandbox{Engine: engineUnderTest, CacheDir: testenv.CacheDir()}))
	})
	quickJS = sync.OnceValue(func() *sandbox.Runtime {
		ctx := context.Background()
		return must(box().LoadRuntime(ctx, entry.KindJavaScript, must(testenv.Fetcher().Get(ctx, fetch.QuickJS)), nil))
	})
)

// files maps names to text.
type files map[string]string

func bot(source string) files { return files{"bot.js": source} }

func (f files) entry() entry.Entry {
	set := fileset.Set{}
	for name, text := range f {
		set[name] = []byte(text)
	}
	return entry.Entry{Kind: entry.KindJavaScript, Files: set}
}

func (f files) load(t *testing.T) *sandbox.Program {
	t.Helper()
	program, err := quickJS().Load(t.Context(), f.entry())
	if err != nil {
		t.Fatal(err)
	}
	return program
}

var briefTurns = terms.ProgramTerms{TurnFuel: 20 * terms.FuelPerMS, MemoryBytes: 16 << 20, MaxLogBytes: 4 << 10}

// A seat is what a bot did in a match.
type seat struct {
	// answers has each turn's action, or "!" and the cause of its strike.
	answers  []string
	messages []string // of the strikes
	fuel     []int64  // of the start, and then of each turn
	log      string
}

func (s seat) String() string { return strings.Join(s.answers, " ") }

func playOnce(t *testing.T, program *sandbox.Program, given terms.ProgramTerms, views ...string) (s seat) {
	t.Helper()
	process := must(program.Start(t.Context(), terms.Terms{Program: given, MaxActionBytes: 2000}, 0, nil))
	defer process.Close()
	s.fuel = append(s.fuel, process.Fuel())
	for _, view := range views {
		action, fuel, err := process.Ask(t.Context(), []byte(view))
		if strike, ok := errors.AsType[*terms.Strike](err); ok {
			action, s.messages = []byte("!"+strike.Cause), append(s.messages, strike.Message)
		} else if err != nil {
			t.Fatal(err)
		}
		s.answers, s.fuel = append(s.answers, string(action)), append(s.fuel, fuel)
	}
	s.log = string(process.Log())
	return s
}

// play plays twice, and fails unless all is the same both times.
func play(t *testing.T, program *sandbox.Program, given terms.ProgramTerms, views ...string) seat {
	t.Helper()
	s, again := playOnce(t, program, given, views...), playOnce(t, program, given, views...)
	if !slices.Equal(s.answers, again.answers) || !slices.Equal(s.fuel, again.fuel) || s.log != again.log {
		t.Errorf("one run gave %#v and another %#v", s, again)
	}
	return s
}

func (s seat) want(t *testing.T, answers string) {
	t.Helper()
	if s.String() != answers {
		t.Errorf("got %s, want %s\nstrikes: %q\nlog: %.1000s", s, answers, s.messages, s.log)
	}
}
