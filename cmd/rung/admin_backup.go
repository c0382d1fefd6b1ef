package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/store"
)

func adminBackupCommand() *cobra.Command {
	return withDatabase(&cobra.Command{
		Use:   "backup FILE",
		Short: "Write the whole ladder to one file, while it runs or not",
		Long: `Backup reads the database directly, at one instant. The file holds password hashes,
entries and the seeds of unplayed matches, so keep it private. It does not hold the
files of the data folder: copy trust.key and rung.toml yourself.`,
		Example: "  rung admin backup rung.zip\n  rung admin backup --db postgres://rung@db.example/rung rung.zip",
	}, false, func(cmd *cobra.Command, pool *pgxpool.Pool, name string) (backup store.Backup, err error) {
		bar := cli.Progress(-1, "bytes written")
		defer bar.Close()
		err = replacePrivately(name, func(file *os.File) error {
			backup, err = store.WriteBackup(cmd.Context(), pool, io.MultiWriter(file, bar))
			return err
		})
		return backup, err
	})
}

func adminRestoreCommand() *cobra.Command {
	return withDatabase(&cobra.Command{
		Use:     "restore FILE",
		Short:   "Load a backup into an empty database",
		Example: "  rung admin restore --data restored rung.zip && rung up --data restored",
	}, true, func(cmd *cobra.Command, pool *pgxpool.Pool, name string) (store.Backup, error) {
		file, err := os.Open(name)
		if err != nil {
			return store.Backup{}, err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return store.Backup{}, err
		}
		defer cli.Progress(-1, "restoring").Close()
		return store.Restore(cmd.Context(), pool, file, info.Size())
	})
}

// openDatabase opens the database that up would use, which only mayCreate lets it make.
func (f *nodeFlags) openDatabase(ctx context.Context, mayCreate bool) (pool *pgxpool.Pool, leave func(), err error) {
	config, err := f.read()
	if err != nil {
		return nil, nil, err
	}
	stop := func() {}
	if config.DB == "" {
		config.Postgres.Dir = filepath.Join(f.data, "postgres")
		if _, err := os.Stat(config.Postgres.Dir); err != nil && !mayCreate {
			return nil, nil, fmt.Errorf("there is no database in %s; name one with --data or --db", f.data)
		}
		if config.DB, stop, err = postgres.Join(ctx, config.Postgres); err != nil {
			return nil, nil, err
		}
	}
	if pool, err = store.Open(ctx, config.DB, 2); err != nil {
		stop()
		return nil, nil, err
	}
	return pool, func() { pool.Close(); stop() }, nil
}

// withDatabase makes cmd one that writes or reads a backup.
func withDatabase(cmd *cobra.Command, mayCreate bool, body func(*cobra.Command, *pgxpool.Pool, string) (store.Backup, error)) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	flags, asJSON := workerFlags(cmd), jsonFlag(cmd)
	cmd.Flags().StringVar(&flags.data, "data", defaultData, "without --db, use the database that up keeps in `DIR`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pool, leave, err := flags.openDatabase(cmd.Context(), mayCreate)
		if err != nil {
			return err
		}
		defer leave()
		backup, err := body(cmd, pool, args[0])
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if *asJSON {
			return printJSON(cmd, backup)
		}
		var rows int64
		for _, table := range backup.Tables {
			rows += table.Rows
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %d rows in %d tables, as of %s\n", args[0], rows, len(backup.Tables), localTime(&backup.TakenAt))
		return nil
	}
	return cmd
}
