// Package store is what the server and the workers share in Postgres: the
// schema, the River jobs that wake workers, and the values that pass between
// the two halves.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/refusal"
)

// WorkerRole is the Postgres role that Migrate gives a worker's rights, and no more.
const WorkerRole = "rung_worker"

// Open connects to the database at url with at most conns connections, unless
// the URL sets pool_max_conns higher.
func Open(ctx context.Context, url string, conns int) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("the database URL should look like postgres://user:password@host/name: %w", err)
	}
	config.MaxConns = max(config.MaxConns, int32(conns))
	params := config.ConnConfig.RuntimeParams
	// A process that is paused inside a transaction must not keep a season's lock.
	params["idle_in_transaction_session_timeout"] = "15s"
	// Compiling a plan costs more than any of our queries does.
	params["jit"] = "off"

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach the database: %w", err)
	}
	return pool, nil
}

// passing are the starts of Postgres's codes for a lost connection, a standby, a
// deadlock, a lack of disk or memory, and a shutdown.
var passing = []string{"08", "25006", "40", "53", "57P"}

// Away reports whether err is a failure of the database that passes, and is nobody's fault.
func Away(err error) bool {
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		endsConnection := refused.SeverityUnlocalized != "ERROR"
		return endsConnection || slices.ContainsFunc(passing, func(code string) bool { return strings.HasPrefix(refused.Code, code) })
	}
	_, network := errors.AsType[*net.OpError](err)
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	return network || connect || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// Violates reports whether err is a breach of the named constraint or unique index.
func Violates(err error, constraint string) bool {
	var refused *pgconn.PgError
	return errors.As(err, &refused) && refused.ConstraintName == constraint
}

// OrUnknown turns "no rows" into [refusal.Unknown], and leaves any other error as it is.
func OrUnknown(err error, thing string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Unknown(thing)
	}
	return err
}

// ParseID reads the id of a thing. A malformed id names nothing, so it is [refusal.Unknown].
func ParseID(text, thing string) (uuid.UUID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return id, refusal.Unknown(thing)
	}
	return id, nil
}
