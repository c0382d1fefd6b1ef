package kalam

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

var box = sync.OnceValue(func() *sandbox.Sandbox { return must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()})) })

var shelf = sync.OnceValue(func() *Shelf { return NewLocalShelf(box(), testenv.Fetcher().Runtime, nil) })

// load borrows an entry until the test ends.
func load(t *testing.T, files entry.Entry, args ...string) (Entrant, error) {
	entrant, release, err := shelf().LendFiles(t.Context(), nil, files, terms.Terms{}, args...)
	if err == nil {
		t.Cleanup(release)
	}
	return entrant, err
}

var ants = sync.OnceValue(func() *cartridge.Game {
	return must(cartridge.Load(context.Background(), box(), must(cartridge.Read(games.Builtins()[0].Files))))
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tinyMatch(seed uint64, turns int, entrants ...Entrant) Match {
	board, _ := ants().Board("basic-tiny-2p")
	match := Match{ID: "test", Board: board, Seed: seed, Terms: ants().Terms()}
	match.Terms.MaxTurns = turns
	for _, entrant := range entrants {
		match.Seats = append(match.Seats, Seat{Entrant: entrant})
	}
	return match
}

func play(t *testing.T, match Match) *playlog.Outcome {
	t.Helper()
	outcome, err := Play(t.Context(), ants(), match)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func scripted(orders string) Entrant { return must(Script(json.RawMessage(orders))) }

func sharedModel(t *testing.T, name string) entry.Entry {
	dir := testenv.Data(t, "models", name)
	return entry.Model(must(os.ReadFile(filepath.Join(dir, "model.onnx"))), must(os.ReadFile(filepath.Join(dir, "manifest.json"))))
}

// playerFunc is an entrant that answers by turn.
type playerFunc func(turn int) (string, error)

func (f playerFunc) Sit(context.Context, terms.Terms, int) (Player, error) { return f, nil }
func (playerFunc) Sign(*envelope.Seat)                                     {}
func (playerFunc) Log() []byte                                             { return nil }
func (playerFunc) Close() error                                            { return nil }
func (f playerFunc) Act(_ context.Context, turn int, _ json.RawMessage) (json.RawMessage, error) {
	action, err := f(turn)
	return json.RawMessage(action), err
}
