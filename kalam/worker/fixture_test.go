package worker

import (
	"context"
	"crypto/ed25519"
	"log/slog"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var box = sync.OnceValue(func() *sandbox.Sandbox { return must(sandbox.New(config.Sandbox{})) })

var reversi = sync.OnceValue(func() *cartridge.Bundle {
	for _, builtin := range games.Builtins() {
		if builtin.Slug == "reversi" {
			return must(cartridge.Read(builtin.Files))
		}
	}
	panic("reversi is not built in")
})

// A fixture is a database with one season of Reversi, one board and one entry, and no server.
// The season, the board, the model, the version and their owner all have the same id.
type fixture struct {
	storetest.Database
	t      *testing.T
	id     uuid.UUID
	files  entry.Entry
	memory *budget.Memory
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Database: storetest.New(t), t: t, id: uuid.New(), memory: must(budget.NewMemory(256 << 20))}
	f.files, _ = reversi().Baseline("cornerer")
	public, private, _ := ed25519.GenerateKey(nil)
	archive, engine, digests := must(reversi().Sign(private).Archive()), reversi().Digest, f.files.Digests()
	for _, file := range [][]byte{archive, f.files.Graph(), f.files.Manifest()} {
		must(0, blobs.New(f.Pool).Put(t.Context(), file))
	}
	f.exec("INSERT INTO trust_keys (public_key, label) VALUES ($1, '')", []byte(public))
	f.exec("INSERT INTO games VALUES ('reversi', 'Reversi', $1)", engine)
	f.exec(`INSERT INTO cartridges (id, game, name, engine_digest, archive_digest, size_bytes, manifest, terms, status)
		VALUES ($1, 'reversi', '', $2, $3, 0, '{}', '{}', 'accepted')`, f.id, engine, digest.Of(archive))
	f.exec(`INSERT INTO seasons (id, game, slug, name, engine_digest, spec, visibility, entry, submissions_open_at, submissions_close_at, retention_days, secret)
		VALUES ($1, 'reversi', 's', '', $2, '{}', 'public', 'open', now(), now(), 0, '')`, f.id, engine)
	f.exec("INSERT INTO boards (id, season_id, map_id, players, rows, cols, body, status) VALUES ($1, $1, 'b', 2, 0, 0, $2, 'accepted')",
		f.id, []byte(reversi().Boards()[0].JSON))
	f.exec("INSERT INTO users (id, handle) VALUES ($1, 'ada')", f.id)
	f.exec("INSERT INTO models (id, game, owner_id, name) VALUES ($1, 'reversi', $1, 'cornerer')", f.id)
	f.exec(`INSERT INTO versions (id, season_id, model_id, owner_id, number, baseline, kind, digests, size_bytes, status, submitted_at)
		VALUES ($1, $1, $1, $1, 1, false, 'model', $2, 0, 'active', now())`, f.id, digests)
	for name, digest := range f.files.Listing().Files {
		f.exec("INSERT INTO version_files VALUES ($1, $2, $3)", f.id, name, digest)
	}
	return f
}

func (f *fixture) exec(statement string, args ...any) {
	must(f.Pool.Exec(f.t.Context(), statement, args...))
}

// queue pairs the entry with itself, as a server would.
func (f *fixture) queue() (match uuid.UUID) {
	match, terms := uuid.New(), reversi().Terms()
	f.exec(`INSERT INTO matches (id, season_id, kind, round, board_id, seat_count, seed, engine_digest, semantics, terms, status, refusals_left)
		VALUES ($1, $2, 'ladder', 0, $2, 2, 1, $3, $4, $5, 'pending', 3)`, match, f.id, reversi().Digest, terms.Semantics, terms)
	f.exec("INSERT INTO match_seats (match_id, seat, version_id, model_id, owner_id) SELECT $1, generate_series(0, 1), $2, $2, $2", match, f.id)
	must(must(river.NewClient(riverpgxv5.New(f.Pool), &river.Config{})).Insert(f.t.Context(), store.MatchJob{ID: match}, nil))
	return match
}

// work runs a worker, with a worker's rights, until stop is called or the test ends.
func (f *fixture) work() (stop func()) {
	pool := must(store.Open(f.t.Context(), f.WorkerURL, 8))
	settings := config.Worker{Name: "desk", Slots: 2, LeaseSeconds: 1, DrainSeconds: 1}
	w := must(New(settings, pool, box(), f.memory, slog.New(slog.DiscardHandler), prometheus.NewRegistry()))
	running, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- w.Run(running) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(0, <-stopped)
		pool.Close()
	})
	f.t.Cleanup(stop)
	return stop
}

// is reports whether a match's row meets a condition in SQL.
func (f *fixture) is(match uuid.UUID, condition string) bool {
	return must(f.Pool.Exec(f.t.Context(), "SELECT FROM matches WHERE id = $1 AND ("+condition+")", match)).RowsAffected() > 0
}

func (f *fixture) await(match uuid.UUID, condition string) {
	f.t.Helper()
	f.Await(f.t, condition, func() bool { return f.is(match, condition) })
}

func (f *fixture) want(match uuid.UUID, condition string) {
	f.t.Helper()
	if !f.is(match, condition) {
		var row string
		must(0, f.Pool.QueryRow(f.t.Context(), "SELECT (to_jsonb(m) - 'terms')::text FROM matches m WHERE id = $1", match).Scan(&row))
		f.t.Errorf("want %s, got %s", condition, row)
	}
}
