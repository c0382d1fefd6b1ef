package kalam

import (
	"crypto/ed25519"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

// A stockedShelf reads as a worker does, from a database that its test writes.
type stockedShelf struct {
	*Shelf
	t     *testing.T
	owner *pgxpool.Pool
}

func newStockedShelf(t *testing.T, entryBytes int) stockedShelf {
	db := storetest.New(t)
	pool := must(store.Open(t.Context(), db.WorkerURL, 2))
	t.Cleanup(pool.Close)
	s := NewShelf(pool, box(), slog.New(slog.DiscardHandler), entryBytes, mib)
	t.Cleanup(s.Close)
	return stockedShelf{s, t, db.Pool}
}

func (s stockedShelf) exec(statement string, args ...any) {
	must(s.owner.Exec(s.t.Context(), statement, args...))
}

func (s stockedShelf) put(files ...[]byte) {
	for _, file := range files {
		must(0, blobs.New(s.owner).Put(s.t.Context(), file))
	}
}

// accept stores an archive as the cartridge of an engine, as an upload would.
func (s stockedShelf) accept(engine string, archive []byte) {
	s.put(archive)
	s.exec("DELETE FROM cartridges WHERE engine_digest = $1", engine)
	s.exec(`INSERT INTO cartridges (id, game, name, engine_digest, archive_digest, size_bytes, manifest, terms, status)
		VALUES (gen_random_uuid(), 'ants', 'Ants', $1, $2, 0, '{}', '{}', 'accepted')`, engine, digest.Of(archive))
}

func (s stockedShelf) wantQuarantine(engine, reason string) {
	s.t.Helper()
	must(0, s.Refresh(s.t.Context()))
	_, _, err := s.Lend(s.t.Context(), engine)
	held, _ := errors.AsType[*store.Quarantine](err)
	if list := s.Quarantined(); held == nil || !strings.Contains(held.Reason, reason) || len(list) != 1 || list[0] != *held {
		s.t.Fatalf("got %v and the list %v, want a quarantine for %q", err, list, reason)
	}
}

func (s stockedShelf) game(engine string) *cartridge.Game {
	s.t.Helper()
	game, release, err := s.Lend(s.t.Context(), engine)
	if err != nil {
		s.t.Fatal(err)
	}
	release()
	return game
}

func TestAShelfLendsOnlyWhatTrustedKeysHaveSigned(t *testing.T) {
	s, engine := newStockedShelf(t, mib), ants().Digest
	public, private, _ := ed25519.GenerateKey(nil)
	archive := must(ants().Sign(private).Archive())
	if _, _, err := s.Lend(t.Context(), engine); !errors.Is(err, pgx.ErrNoRows) {
		t.Fatalf("before its upload: %v", err)
	}

	s.accept(engine, archive)
	s.wantQuarantine(engine, "trust")
	if _, err := s.Open(t.Context(), archive); err == nil {
		t.Error("an archive opens though no key is trusted")
	}
	s.exec("INSERT INTO trust_keys (public_key, label) VALUES ($1, '')", []byte(public))
	first := s.game(engine)
	if s.game(engine) != first || must(s.Bundle(t.Context(), engine)) != first.Bundle || len(s.Quarantined()) > 0 {
		t.Error("the game is loaded twice, or is still in quarantine")
	}

	// Being compiled already is no way past a check.
	s.exec("UPDATE trust_keys SET retired_at = now()")
	s.wantQuarantine(engine, "trust")
	s.exec("UPDATE trust_keys SET retired_at = NULL")
	s.exec("UPDATE artifacts SET body = body || '.'::bytea")
	s.wantQuarantine(engine, "damaged")
	s.accept(engine, archive)
	if s.game(engine) != first {
		t.Error("the same archive is compiled again")
	}

	other := digest.Of([]byte("another engine"))
	s.accept(other, archive)
	s.wantQuarantine(other, "holds the engine "+engine)
}

func TestWeightsThatATinyFileComputesCountInFull(t *testing.T) {
	s, ctx, memory := newStockedShelf(t, 12*mib), t.Context(), must(budget.NewMemory(0))
	first, second := hog(8, true), hog(9, true)
	learnNeeds := func() {
		for _, files := range []entry.Entry{first, second} {
			if need := must(s.Need(ctx, memory, files.Listing(), ants().Terms())); need.Entry < 8*mib {
				t.Errorf("the need is %+v", need)
			}
		}
	}
	s.put(first.Graph(), first.Manifest(), second.Graph(), second.Manifest())
	learnNeeds()

	// From here on nothing can be loaded, so only what the shelf has kept answers.
	s.exec("UPDATE artifacts SET body = ''")
	learnNeeds()
	if _, _, err := s.LendEntry(ctx, memory, first.Listing(), ants().Terms()); !errors.Is(err, blobs.ErrDamaged) {
		t.Errorf("the entry that was pushed out: %v", err)
	}
	_, release, err := s.LendEntry(ctx, memory, second.Listing(), ants().Terms())
	if err != nil {
		t.Fatalf("the entry that was used last: %v", err)
	}
	release()
}
