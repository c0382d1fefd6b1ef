package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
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
		err = cli.ReplacePrivately(name, func(file *os.File) error {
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

// useDatabase runs body on the database that up would use, which only mayCreate lets it make.
func (f *nodeFlags) useDatabase(ctx context.Context, mayCreate bool, body func(*pgxpool.Pool) error) error {
	config, err := f.read()
	if err != nil {
		return err
	}
	if config.DB == "" {
		config.Postgres.Dir = filepath.Join(f.data, "postgres")
		if _, err := os.Stat(config.Postgres.Dir); err != nil && !mayCreate {
			return fmt.Errorf("there is no database in %s; name one with --data or --db", f.data)
		}
		var leave func()
		if config.DB, leave, err = postgres.Join(ctx, config.Postgres); err != nil {
			return err
		}
		defer leave()
	}
	pool, err := store.Open(ctx, config.DB, 2)
	if err != nil {
		return err
	}
	defer pool.Close()
	return body(pool)
}

// withDatabase makes cmd one that writes or reads a backup.
func withDatabase(cmd *cobra.Command, mayCreate bool, body func(*cobra.Command, *pgxpool.Pool, string) (store.Backup, error)) *cobra.Command {
	flags := workerFlags(withJSON(cmd))
	cmd.Flags().StringVar(&flags.data, "data", defaultData, "without --db, use the database that up keeps in `DIR`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return flags.useDatabase(cmd.Context(), mayCreate, func(pool *pgxpool.Pool) error {
			backup, err := body(cmd, pool, args[0])
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			rows := lo.SumBy(backup.Tables, func(table store.BackupTable) int64 { return table.Rows })
			return showLine(cmd, backup, "%s: %d rows in %d tables, as of %s", args[0], rows, len(backup.Tables), localTime(&backup.TakenAt))
		})
	}
	return cmd
}

func adminRecoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover",
		Short: `Take back the account "admin" when no admin can sign in`,
		Long: `Recover writes to the database directly, while the server runs or not. It makes the
account "admin" an admin again, ends its suspension, and writes a new admin.token. That
account's password, providers, sessions and other tokens stop working. The audit log records it.`,
		Example: "  rung admin recover --data /var/lib/rung",
	}
	flags := workerFlags(cmd)
	cmd.Flags().StringVar(&flags.data, "data", defaultData, "write the token in `DIR`, and without --db use the database that up keeps there")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return flags.useDatabase(cmd.Context(), false, func(pool *pgxpool.Pool) error {
			if err := node.RecoverAdmin(cmd.Context(), pool, flags.data); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The account admin is an admin again, and its new token is in %s.\n", filepath.Join(flags.data, node.TokenFile))
			return printLine(cmd, `To set its password, choose "I run this server" on the sign-in page.`)
		})
	}
	return cmd
}
