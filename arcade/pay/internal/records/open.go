// Package records is what the payment service keeps in Postgres, in a schema of its own.
package records

import (
	"context"
	"embed"
	"errors"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/store"
)

// Schema holds the tables and River's, apart from those of a ladder in the same database.
const Schema = "rung_pay"

//go:embed migrations/*.sql
var migrations embed.FS

// A Ledger is the database, held by this process alone: games run in its memory,
// and one key's transactions must go in order.
type Ledger struct {
	*Queries
	Pool *pgxpool.Pool
	lock *pgx.Conn
}

// Open takes the database and migrates it.
func Open(ctx context.Context, url string) (_ *Ledger, err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns, config.ConnConfig.RuntimeParams["search_path"] = max(config.MaxConns, 8), Schema
	l := &Ledger{}
	if l.Pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	l.Queries = New(l.Pool)
	if l.lock, err = pgx.ConnectConfig(ctx, config.ConnConfig); err != nil {
		l.Pool.Close()
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err = l.lock.Exec(patience, "SELECT pg_advisory_lock(hashtext('rung-pay'))"); err != nil {
		err = errors.New("another rung-pay is using this database")
	} else {
		err = l.migrate(ctx)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Ledger) migrate(ctx context.Context) error {
	if _, err := l.Pool.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+Schema); err != nil {
		return err
	}
	return store.Apply(ctx, l.Pool, migrations, math.MaxInt64)
}

// Hold returns when ctx ends, or with an error when the database is no longer this process's.
func (l *Ledger) Hold(ctx context.Context) error {
	_, err := l.lock.WaitForNotification(ctx) // None comes.
	if ctx.Err() != nil {
		return nil
	}
	return errors.Join(errors.New("lost the database"), err)
}

func (l *Ledger) Close() {
	l.Pool.Close()
	l.lock.Close(context.Background())
}
