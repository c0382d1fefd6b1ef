package store

import (
	"archive/zip"
	"compress/flate"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/samber/lo"
)

// A backup is a zip file: backup.json, and each table in the binary form of COPY.
// It needs no pg_dump, which a downloaded Postgres lacks and whose version must fit.
const (
	backupFormat   = 1
	backupManifest = "backup.json"
)

//go:embed backup_tables.sql
var backupTables string

// A Backup describes what a backup holds.
type Backup struct {
	Format  int           `json:"format"`
	Schema  int64         `json:"schema"`
	TakenAt time.Time     `json:"taken_at"`
	Tables  []BackupTable `json:"tables"`
}

// A BackupTable is one table of a [Backup]. It comes after those that it refers to.
type BackupTable struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`

	counted []string // columns that a sequence fills
}

func (t BackupTable) identifier() string { return pgx.Identifier{t.Name}.Sanitize() }
func (t BackupTable) file() string       { return "tables/" + t.Name + ".pgcopy" }

func (t BackupTable) copy(direction string) string {
	columns := lo.Map(t.Columns, func(column string, _ int) string { return pgx.Identifier{column}.Sanitize() })
	return fmt.Sprintf("COPY %s (%s) %s (FORMAT binary)", t.identifier(), strings.Join(columns, ", "), direction)
}

func listTables(ctx context.Context, tx pgx.Tx) ([]BackupTable, error) {
	// A slow disk may keep the transaction waiting for longer than a server's would.
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
		return nil, err
	}
	rows, _ := tx.Query(ctx, backupTables)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (t BackupTable, err error) {
		err = row.Scan(&t.Name, &t.Columns, &t.counted)
		return t, err
	})
}

// WriteBackup writes the whole ladder as it was at one instant. Servers and workers may keep running.
func WriteBackup(ctx context.Context, pool *pgxpool.Pool, w io.Writer) (backup Backup, err error) {
	archive := zip.NewWriter(w)
	// Most of the bytes are replays, which are compressed already.
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	backup.Format, backup.TakenAt = backupFormat, time.Now().UTC()
	create := func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: backup.TakenAt})
	}
	err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if backup.Schema, err = schemaVersion(ctx, tx); err != nil {
			return err
		}
		if backup.Schema == 0 {
			return errors.New("the database holds no ladder")
		}
		if backup.Tables, err = listTables(ctx, tx); err != nil {
			return err
		}
		for i, table := range backup.Tables {
			file, err := create(table.file())
			if err != nil {
				return err
			}
			copied, err := tx.Conn().PgConn().CopyTo(ctx, file, table.copy("TO STDOUT"))
			if err != nil {
				return fmt.Errorf("table %s: %w", table.Name, err)
			}
			backup.Tables[i].Rows = copied.RowsAffected()
		}
		return nil
	})
	if err != nil {
		return backup, err
	}
	manifest, err := create(backupManifest)
	if err != nil {
		return backup, err
	}
	return backup, errors.Join(json.NewEncoder(manifest).Encode(backup), archive.Close())
}

// Restore loads a backup into a database that holds no ladder, all of it or
// none, and brings the schema up to date. Unfinished matches are played again.
func Restore(ctx context.Context, pool *pgxpool.Pool, r io.ReaderAt, size int64) (Backup, error) {
	archive, backup, err := openBackup(r, size)
	if err != nil {
		return backup, err
	}
	occupied := errors.New("the database is not empty; restore into a new one, before any server has started on it")
	switch version, err := schemaVersion(ctx, pool); {
	case err != nil:
		return backup, err
	case version != 0 && version != backup.Schema:
		return backup, occupied
	}
	if err := migrateTo(ctx, pool, backup.Schema); err != nil {
		return backup, err
	}
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		tables, err := listTables(ctx, tx)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(tables, backup.Tables, func(a, b BackupTable) bool { return a.Name == b.Name && slices.Equal(a.Columns, b.Columns) }) {
			return fmt.Errorf("its tables are not those of schema %d", backup.Schema)
		}
		for _, table := range tables {
			if _, err := tx.Exec(ctx, "LOCK "+table.identifier()); err != nil {
				return err
			}
			var used bool
			if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+table.identifier()+")").Scan(&used); err != nil {
				return err
			}
			if used {
				return occupied
			}
		}
		for i, table := range tables {
			table.Rows = backup.Tables[i].Rows
			if err := loadTable(ctx, tx, archive, table); err != nil {
				return fmt.Errorf("table %s: %w", table.Name, err)
			}
		}
		// The queue is not kept. The reaper makes a job for each row that has none.
		_, err = tx.Exec(ctx, `
			UPDATE matches SET job_id = NULL WHERE status IN ('pending', 'running');
			UPDATE checks SET job_id = NULL WHERE status IN ('pending', 'running');
			UPDATE workers SET stopped_at = now() WHERE stopped_at IS NULL;
			ANALYZE`)
		return err
	})
	if err != nil {
		return backup, err
	}
	return backup, Migrate(ctx, pool)
}

func openBackup(r io.ReaderAt, size int64) (archive *zip.Reader, backup Backup, err error) {
	var manifest io.ReadCloser
	if archive, err = zip.NewReader(r, size); err == nil {
		manifest, err = archive.Open(backupManifest)
	}
	if err == nil {
		defer manifest.Close()
		err = json.NewDecoder(io.LimitReader(manifest, 1<<20)).Decode(&backup)
	}
	switch {
	case err != nil:
		return nil, backup, fmt.Errorf("not a whole backup of Rung: %w", err)
	case backup.Format != backupFormat || backup.Schema > latestVersion():
		return nil, backup, errors.New("a newer Rung made this backup; upgrade Rung")
	}
	return archive, backup, nil
}

func loadTable(ctx context.Context, tx pgx.Tx, archive *zip.Reader, table BackupTable) error {
	file, err := archive.Open(table.file())
	if err != nil {
		return err
	}
	defer file.Close()
	// The file's checksum is an error at its end, which aborts the copy.
	copied, err := tx.Conn().PgConn().CopyFrom(ctx, file, table.copy("FROM STDIN"))
	if err != nil {
		return err
	}
	if copied.RowsAffected() != table.Rows {
		return fmt.Errorf("it holds %d rows of %d", copied.RowsAffected(), table.Rows)
	}
	for _, column := range table.counted {
		resume := fmt.Sprintf("SELECT setval(pg_get_serial_sequence($1, $2), max(%s)) FROM %s", pgx.Identifier{column}.Sanitize(), table.identifier())
		if _, err := tx.Exec(ctx, resume, table.identifier(), column); err != nil {
			return err
		}
	}
	return nil
}
