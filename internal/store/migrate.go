package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/rung-ladder/rung/internal/store/db"
)

//go:embed migrations/*.sql
var migrations embed.FS

//go:embed grants.sql
var grants string

// migrationLock is the advisory lock under which one process at a time migrates.
const migrationLock = 0x72756e67 // "rung"

// ErrNotMigrated means that no server of this version has run on the database yet.
var ErrNotMigrated = errors.New("the database is not set up for this version of Rung: start `rung serve` on it first")

// Migrate brings the schema up to date. Any number of processes may call it at once.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	return migrateTo(ctx, pool, latestVersion())
}

func migrateTo(ctx context.Context, pool *pgxpool.Pool, version int64) error {
	lock, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer lock.Close(context.WithoutCancel(ctx))
	if _, err := lock.Exec(ctx, "SELECT pg_advisory_lock($1)", migrationLock); err != nil {
		return err
	}
	if err := CheckSchema(ctx, pool); err != nil && !errors.Is(err, ErrNotMigrated) {
		return err
	}

	if err := Apply(ctx, pool, migrations, version); err != nil {
		return err
	}
	if version < latestVersion() {
		return nil
	}
	_, err = pool.Exec(ctx, grants)
	return err
}

// Apply migrates River's tables, and then runs the files of the folder "migrations" up to a version.
// Both go to the first schema of the pool's search path. The caller keeps other processes out.
func Apply(ctx context.Context, pool *pgxpool.Pool, embedded fs.FS, version int64) error {
	queue, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the queue: %w", err)
	}

	files, err := fs.Sub(embedded, "migrations")
	if err != nil {
		return err
	}
	schema, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), files)
	if err != nil {
		return err
	}
	defer schema.Close()
	if _, err := schema.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return nil
}

// CheckSchema reports an error unless the schema is the one that this binary knows.
func CheckSchema(ctx context.Context, pool *pgxpool.Pool) error {
	version, err := schemaVersion(ctx, pool)
	switch {
	case err != nil:
		return err
	case version < latestVersion():
		return ErrNotMigrated
	case version > latestVersion():
		return fmt.Errorf("the database has schema %d, from a newer Rung than this one (schema %d): upgrade Rung",
			version, latestVersion())
	}
	return nil
}

func schemaVersion(ctx context.Context, conn db.DBTX) (version int64, err error) {
	const undefinedTable = "42P01"
	err = conn.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&version)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == undefinedTable {
		return 0, nil
	}
	return version, err
}

func latestVersion() int64 {
	files, _ := fs.Glob(migrations, "migrations/*.sql")
	version, _ := goose.NumericComponent(files[len(files)-1])
	return version
}
