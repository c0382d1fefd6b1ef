// Package storetest gives each test a database of its own on a real Postgres.
// The server starts on first use, is shared by the tests of one package, and
// goes away with their process.
package storetest

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/store"
)

// The templates of tests' databases.
const (
	blank    = "blank"
	template = "migrated"
)

var databases atomic.Int64

var shared = sync.OnceValues(func() (*postgres.Server, error) {
	ctx := context.Background()
	server, err := postgres.StartScratch(ctx)
	if err != nil {
		return nil, err
	}
	if err := server.EnsureRole(ctx, store.WorkerRole); err != nil {
		return nil, err
	}
	err = makeTemplate(ctx, server, blank, "template0", func(ctx context.Context, pool *pgxpool.Pool) error {
		_, err := pool.Exec(ctx, signals)
		return err
	})
	if err != nil {
		return nil, err
	}
	return server, makeTemplate(ctx, server, template, blank, store.Migrate)
})

func makeTemplate(ctx context.Context, server *postgres.Server, name, from string, fill func(context.Context, *pgxpool.Pool) error) error {
	if err := server.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+from); err != nil {
		return err
	}
	pool, err := store.Open(ctx, server.URL(postgres.Owner, name), 2)
	if err != nil {
		return err
	}
	defer pool.Close()
	return fill(ctx, pool)
}

// Database is one test's database.
type Database struct {
	URL       string // as its owner
	WorkerURL string // as store.WorkerRole
	Pool      *pgxpool.Pool

	name string
}

// CutOff ends every connection to the database, and refuses new ones for a time.
func (db Database) CutOff(t testing.TB, outage time.Duration) {
	t.Helper()
	server, err := shared()
	run := func(statement string) {
		if err == nil {
			err = server.Exec(t.Context(), fmt.Sprintf(statement, db.name))
		}
	}
	run("ALTER DATABASE %s ALLOW_CONNECTIONS false")
	run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'")
	time.Sleep(outage)
	run("ALTER DATABASE %s ALLOW_CONNECTIONS true")
	if db.Pool.Reset(); err != nil {
		t.Fatal(err)
	}
}

// New returns a migrated database that lasts until the test ends.
func New(t testing.TB) Database {
	t.Helper()
	return create(t, template)
}

// Empty returns a database with no schema.
func Empty(t testing.TB) Database {
	t.Helper()
	return create(t, blank)
}

// Skewed returns a database with no schema, whose clock is ahead of this machine's or behind it.
func Skewed(t testing.TB, by time.Duration) Database {
	t.Helper()
	db := Empty(t)
	for _, clock := range []string{"now", "clock_timestamp"} {
		_, err := db.Pool.Exec(t.Context(), fmt.Sprintf(`
			ALTER FUNCTION pg_catalog.%[1]s RENAME TO true_%[1]s;
			CREATE FUNCTION pg_catalog.%[1]s() RETURNS timestamptz LANGUAGE sql AS 'SELECT true_%[1]s() + interval ''%d s'' '`,
			clock, int(by.Seconds())))
		if err != nil {
			t.Fatal(err)
		}
	}
	return db
}

// ForExample returns a migrated database that lasts as long as the process.
func ForExample() *pgxpool.Pool {
	db, _, err := open(template)
	if err != nil {
		panic(err)
	}
	return db.Pool
}

func create(t testing.TB, from string) Database {
	t.Helper()
	db, drop, err := open(from)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func open(from string) (db Database, drop func() error, err error) {
	ctx := context.Background()
	server, err := shared()
	if err != nil {
		return db, nil, err
	}
	name := fmt.Sprint("test", databases.Add(1))
	if err := server.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+from); err != nil {
		return db, nil, err
	}
	db = Database{URL: server.URL(postgres.Owner, name), WorkerURL: server.URL(store.WorkerRole, name), name: name}
	db.Pool, err = store.Open(ctx, db.URL, 8)
	return db, func() error {
		db.Pool.Close()
		return server.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)")
	}, err
}
