package seasontest

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/clock"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A Bench is one open season of [Game] on a real database, with one board of two seats.
// It has no server, worker or running clock: the test answers checks, decides matches and takes each step.
type Bench struct {
	T       *testing.T
	Seasons *season.Service
	ID      uuid.UUID
	Board   uuid.UUID

	desk    admission.Desk
	uploads int
}

// NewBench opens a season with some rule blocks. Unless they say otherwise, it pairs nobody by itself.
func NewBench(t *testing.T, rules table) *Bench {
	t.Parallel()
	ctx, pool, log := t.Context(), storetest.New(t).Pool, slog.New(slog.DiscardHandler)
	shelf := kalam.NewShelf(pool, nil, log, 0, 0)
	b := &Bench{T: t, Seasons: lo.Must(season.New(pool, shelf, log, rand.NewChaCha8([32]byte{})))}
	check(t, b.Seasons.Clock.Sync(ctx, pool))

	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	b.Exec("INSERT INTO trust_keys (public_key, label) VALUES ($1, 'test')", []byte(key.Public().(ed25519.PublicKey)))
	bundle := Altered(somatest.Bundle(t, Game), func(map[string][]byte) {}).Sign(key)
	check(t, stock.InstallCartridge(ctx, b.Seasons, bundle, nil))
	check(t, stock.InstallRuntimes(ctx, b.Seasons.DB))

	all := table{"pairing": table{"burst": 0, "steady_cap": 0}}
	maps.Copy(all, rules)
	var doc table
	check(t, json.Unmarshal(lo.Must(json.Marshal(table{"name": "Bench", "submissions_close_at": "2999-01-01", "rules": all})), &doc))
	b.ID = lo.Must(settings.Create(ctx, b.Seasons, season.Server, Game, doc)).ID

	board, _ := bundle.Board(Duel.Boards[0])
	b.Edit(func(ctx context.Context, t *season.Tx) error {
		_, err := stock.AddBoard(ctx, t, board, client.BoardOptions{Enabled: true})
		return err
	})
	b.Board = lo.Must(b.Seasons.DB.Board(ctx, b.ID, board.ID)).ID
	b.Report(b.Board, store.Report{})
	b.Step()
	return b
}

// Edit changes the season, and fails the test if that is refused.
func (b *Bench) Edit(change func(context.Context, *season.Tx) error) {
	b.T.Helper()
	check(b.T, b.Try(change))
}

// Try is [Bench.Edit] for a change that may be refused.
func (b *Bench) Try(change func(context.Context, *season.Tx) error) error {
	ctx := b.T.Context()
	return b.Seasons.Edit(ctx, season.Server, b.ID, func(t *season.Tx) error { return change(ctx, t) })
}

// Step does once what the clock would.
func (b *Bench) Step() {
	b.T.Helper()
	_, err := clock.New(b.Seasons).Step(b.T.Context(), b.ID, true)
	check(b.T, err)
}

// Season returns the season as it is now.
func (b *Bench) Season() season.Season {
	return lo.Must(season.Decode(b.Seasons.DB.Season(b.T.Context(), b.ID)))
}

// Version returns a version as it is now.
func (b *Bench) Version(id uuid.UUID) db.Version {
	return lo.Must(b.Seasons.DB.Version(b.T.Context(), id))
}

// Submit enters a new program for a person, whose account it makes if need be.
func (b *Bench) Submit(handle, model string) (db.Version, error) {
	b.uploads++
	return b.SubmitFile(handle, model, fmt.Append(nil, "program ", b.uploads))
}

// SubmitFile is [Bench.Submit] for a program of the test's choice. Nothing ever runs it.
func (b *Bench) SubmitFile(handle, model string, program []byte) (db.Version, error) {
	b.Exec("INSERT INTO users (handle) VALUES ($1) ON CONFLICT DO NOTHING", handle)
	user := b.IDs("SELECT id FROM users WHERE handle = $1", handle)[0]
	a := entrant.Applicant{User: user, Owner: user, Model: model, At: b.Seasons.Clock.Now().Add(time.Second)}
	return b.desk.Enter(b.T.Context(), b.Seasons, b.Season(), a, admission.InMemory(entry.Program(program)), "")
}

// Report answers the check that waits of a version or a board.
func (b *Bench) Report(subject uuid.UUID, report store.Report) {
	b.Exec("UPDATE checks SET status = 'reported', report = $2 WHERE subject_id = $1 AND status = 'pending'", subject, lo.Must(json.Marshal(report)))
}

// Admit has a version pass its check, and returns the trial that it is given.
func (b *Bench) Admit(v db.Version) (trial uuid.UUID) {
	b.Report(v.ID, store.Report{Entry: &measure.Report{Kind: v.Kind, SizeBytes: v.SizeBytes, TensorsDigest: v.Fingerprint}})
	b.Step()
	return *b.Version(v.ID).TrialID
}

// Enter takes a new version of a person's one model through to the table.
func (b *Bench) Enter(handle string) uuid.UUID {
	v := lo.Must(b.Submit(handle, "bot"))
	b.Finish(b.Admit(v), 0)
	b.Step()
	return v.ID
}

// Finish gives a match its result, as a worker would. The other seats score nothing.
func (b *Bench) Finish(match uuid.UUID, winningSeat int) {
	b.Exec("UPDATE matches SET status = 'finished', finished_at = clock_timestamp() WHERE id = $1", match)
	b.Exec(`UPDATE match_seats SET rank = 1 + (seat <> $2)::integer, score = (seat = $2)::integer, finished_at = now()
		WHERE match_id = $1`, match, winningSeat)
}

// Pending lists the matches that wait for a worker, oldest first.
func (b *Bench) Pending() []uuid.UUID {
	return b.IDs("SELECT id FROM matches WHERE status = 'pending' ORDER BY id")
}

// Seats lists the versions in a match.
func (b *Bench) Seats(match uuid.UUID) []uuid.UUID {
	return b.IDs("SELECT version_id FROM match_seats WHERE match_id = $1 ORDER BY seat", match)
}

// IDs runs a query for one column of ids.
func (b *Bench) IDs(query string, args ...any) []uuid.UUID {
	return lo.Must(pgx.CollectRows(lo.Must(b.Seasons.Pool.Query(b.T.Context(), query, args...)), pgx.RowTo[uuid.UUID]))
}

// Exec runs a statement.
func (b *Bench) Exec(statement string, args ...any) {
	b.T.Helper()
	_, err := b.Seasons.Pool.Exec(b.T.Context(), statement, args...)
	check(b.T, err)
}

// WantRefusal fails the test unless err is a refusal with that code.
func (b *Bench) WantRefusal(err error, code string) {
	b.T.Helper()
	if refused, ok := refusal.As(err); !ok || refused.Code != code {
		b.T.Fatalf("got %v, want %s", err, code)
	}
}
