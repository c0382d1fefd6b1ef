package storetest

import (
	"context"
	_ "embed"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/testenv"
)

//go:embed signals.sql
var signals string

// Await returns once done does. It asks at once, and again whenever a change to
// any table has been committed. It fails the test after [testenv.Patience].
func (db Database) Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	if db.URL == "" { // pgx would take that for the machine's own Postgres.
		t.Fatalf("there is no database in which to wait for %s", what)
	}
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	changed, stopped := make(chan struct{}, 1), make(chan error, 1)
	go func() {
		defer close(stopped)
		stopped <- db.listen(ctx, changed)
	}()
	defer func() {
		cancel()
		<-stopped
	}()
	for {
		select {
		case <-changed:
		case err := <-stopped:
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		asked := time.Now()
		if done() {
			return
		}
		// A busy ladder commits without pause, and asking must leave it the cores.
		time.Sleep(min(4*time.Since(asked), 100*time.Millisecond))
	}
}

// Watch prepares a database of the test's own server, before it is migrated, for [Database.Await].
func Watch(t testing.TB, url string) Database {
	t.Helper()
	pool, err := store.Open(t.Context(), url, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	if _, err := pool.Exec(t.Context(), signals); err != nil {
		t.Fatal(err)
	}
	return Database{URL: url, Pool: pool}
}

// Hold connects to a database. The channel is closed once the server, or the test's end, ends the connection.
func Hold(t testing.TB, url string) <-chan struct{} {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer conn.Close(context.Background())
		_ = conn.WaitForNotification(t.Context()) // It listens for none.
	}()
	return ended
}

// listen signals once it is listening, and then for each change. It returns only with an error.
func (db Database) listen(ctx context.Context, changed chan<- struct{}) error {
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	config, err := pgx.ParseConfig(db.URL)
	if err != nil {
		return err
	}
	config.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) { signal() }
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	_, err = conn.Exec(ctx, "LISTEN changed")
	for signal(); err == nil; {
		err = conn.PgConn().WaitForNotification(ctx)
	}
	return err
}
