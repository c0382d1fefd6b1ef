package storetest

import (
	"context"
	_ "embed"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rung-ladder/rung/internal/testenv"
)

//go:embed signals.sql
var signals string

// Await returns once done does. It asks at once, and again whenever a change to
// any table has been committed. It fails the test after [testenv.Patience].
func (db Database) Await(t testing.TB, what string, done func() bool) {
	t.Helper()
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
