package store_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

func TestServersMigrateAtOnce(t *testing.T) {
	db := storetest.Empty(t)
	if err := store.CheckSchema(t.Context(), db.Pool); !errors.Is(err, store.ErrNotMigrated) {
		t.Fatalf("before migrating: %v", err)
	}
	var servers errgroup.Group
	for range 3 {
		servers.Go(func() error { return store.Migrate(t.Context(), db.Pool) })
	}
	if err := errors.Join(servers.Wait(), store.CheckSchema(t.Context(), db.Pool)); err != nil {
		t.Fatal(err)
	}
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	db := storetest.New(t)
	if _, err := db.Pool.Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)"); err != nil {
		t.Fatal(err)
	}
	if err := store.Migrate(t.Context(), db.Pool); err == nil || !strings.Contains(err.Error(), "newer Rung") {
		t.Fatalf("got %v", err)
	}
}

func TestWorkerRoleIsRestricted(t *testing.T) {
	worker, err := store.Open(t.Context(), storetest.New(t).WorkerURL, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer worker.Close()
	if err := store.CheckSchema(t.Context(), worker); err != nil {
		t.Fatal(err)
	}
	for _, statement := range []string{
		"UPDATE ratings SET mu = 99",
		"DELETE FROM season_log",
		"DELETE FROM rating_events",
		"UPDATE matches SET status = 'rated'",
		"UPDATE match_seats SET rank = 1",
		"UPDATE versions SET status = 'active'",
		"UPDATE workers SET sidelined_at = NULL",
		"UPDATE trust_keys SET retired_at = NULL",
		"UPDATE artifacts SET body = ''",
		"SELECT seed FROM matches",
		"SELECT match_assignment(gen_random_uuid())",
		"SELECT secret FROM seasons",
		"SELECT * FROM users",
	} {
		if _, err := worker.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}
