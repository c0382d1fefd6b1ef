package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/config"
)

const defaultData = "rung-data"

func upCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run a whole ladder in one process",
		Long: `Up starts Postgres, a server and a worker. On first use it makes a trust key and
an admin token in the data folder, registers the built-in games, and opens a demo
season for each. Ctrl-C stops everything, and the next up goes on from there.`,
		Example: "  rung up\n  rung up --data /var/lib/rung --listen :8080 --no-demo",
	}
	workers := cmd.Flags().Int("workers", 0, "play matches on `N` cores, or with 0 play none (default: every core)")
	noDemo := cmd.Flags().Bool("no-demo", false, "open no demo seasons")
	return withNode(cmd, func(cmd *cobra.Command, opts node.Options) error {
		if *workers < 0 {
			return cli.Misusef("--workers cannot be negative")
		}
		opts.Demo, opts.Work = !*noDemo, *workers > 0 || !cmd.Flags().Changed("workers")
		opts.Worker.Slots = cmp.Or(*workers, opts.Worker.Slots)
		opts.Worker.DrainSeconds = cmp.Or(opts.Worker.DrainSeconds, 1) // Whoever presses Ctrl-C is waiting.
		return runNode(cmd, opts)
	})
}

// nodeFlags override the operator's file.
type nodeFlags struct{ config, db, data, listen string }

func workerFlags(cmd *cobra.Command) *nodeFlags {
	f := &nodeFlags{}
	cmd.Flags().StringVar(&f.config, "config", "", "the operator's TOML `FILE`")
	cmd.Flags().StringVar(&f.db, "db", "", "the `URL` of a Postgres database (default $DATABASE_URL)")
	return f
}

// withNode adds a server's flags to cmd, and makes body its code.
func withNode(cmd *cobra.Command, body func(*cobra.Command, node.Options) error) *cobra.Command {
	f := workerFlags(cmd)
	cmd.Flag("config").Usage += " (default DIR/" + node.ConfigFile + ", if there is one)"
	cmd.Flag("db").Usage = "the `URL` of a Postgres database (default $DATABASE_URL, else one of its own in DIR)"
	cmd.Flags().StringVar(&f.data, "data", defaultData, "keep the key, the admin token and the database in `DIR`")
	cmd.Flags().StringVar(&f.listen, "listen", "", "the `ADDR` of the site and the API (default "+node.DefaultListen+")")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if f.data == "" {
			return cli.Misusef("--data needs a folder")
		}
		file, err := f.read()
		if err != nil {
			return err
		}
		return body(cmd, node.Options{
			File: file, Data: f.data, Games: games.Builtins(), Examples: examples.Files, Fetcher: cli.Fetcher(""), Log: nodeLog(cmd),
		})
	}
	return cmd
}

func (f *nodeFlags) read() (file config.File, err error) {
	if f.config != "" {
		file, err = config.Read(f.config)
	} else if name := filepath.Join(f.data, node.ConfigFile); f.data != "" {
		if _, missing := os.Stat(name); missing == nil {
			file, err = config.Read(name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("--config: %w", err)
	}
	for name, provider := range file.Providers {
		provider.ClientSecret = cmp.Or(os.Getenv(provider.ClientSecretEnv), provider.ClientSecret)
		file.Providers[name] = provider
	}
	file.Model = withModelDefaults(file.Model)
	file.DB, file.Listen = cmp.Or(f.db, os.Getenv("DATABASE_URL"), file.DB), cmp.Or(f.listen, file.Listen)
	file.Sandbox.Engine = cmp.Or(file.Sandbox.Engine, os.Getenv("RUNG_ENGINE"))
	file.Worker.Runtimes = cmp.Or(file.Worker.Runtimes, os.Getenv("RUNG_RUNTIMES"), config.RuntimesAhead)
	file.Sandbox.Kernel = os.Getenv("RUNG_KERNEL")
	if home, noHome := cli.Home(); noHome == nil && file.Sandbox.CacheDir == "" && os.MkdirAll(home, 0o755) == nil {
		file.Sandbox.CacheDir = filepath.Join(home, "compiled")
	}
	return file, err
}

func nodeLog(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

func runNode(cmd *cobra.Command, opts node.Options) error {
	ctx := cmd.Context()
	fmt.Fprintf(cmd.ErrOrStderr(), "Starting, with its data in %s\n", opts.Data)
	n, err := node.Open(ctx, opts)
	if err != nil && ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	rows := [][]any{{"  Site and API", n.URL}}
	if n.AdminToken != "" {
		rows = append(rows, []any{"  Admin token", filepath.Join(opts.Data, node.TokenFile)})
	}
	if opts.Demo {
		rows = append(rows, []any{"  Leaderboard", n.URL + "/leaderboard"})
	}
	if n.WorkerDB != "" {
		rows = append(rows, []any{"  More workers", "rung worker --db '" + n.WorkerDB + "'"})
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Rung is up. Ctrl-C stops it.")
	return errors.Join(printTable(cmd, rows), n.Run(ctx))
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the site, the API and the clocks, and leave the playing to workers",
		Long: `Serve is up without a worker and without the demo. It migrates the database.
Any number of servers may share one.`,
		Example: "  rung serve --db postgres://rung@db.example/rung --listen :8080",
	}
	return withNode(cmd, runNode)
}

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Play a ladder's matches",
		Long: `Worker takes matches and checks from a ladder's database, where it needs only the
role rung_worker. It fetches cartridges and entries by digest. On SIGTERM or Ctrl-C
it finishes the matches that it can, and hands the others back.`,
		Example: "  rung worker --db postgres://rung_worker@db.example/rung --slots 8",
	}
	flags := workerFlags(cmd)
	slots := cmd.Flags().Int("slots", 0, "play matches on `N` cores (default: every core)")
	name := cmd.Flags().String("name", "", "the `NAME` by which it is checked and sidelined (default: the host's)")
	listen := cmd.Flags().String("listen", "", "serve /healthz and /metrics on `ADDR`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := flags.read()
		if err != nil {
			return err
		}
		if config.DB == "" {
			return cli.Misusef("name the ladder's database with --db or DATABASE_URL; `rung up` prints its URL")
		}
		config.Worker.Slots, config.Worker.Name = cmp.Or(*slots, config.Worker.Slots), cmp.Or(*name, config.Worker.Name)
		return node.Work(cmd.Context(), config, *listen, nodeLog(cmd), func(url string) {
			fmt.Fprintln(cmd.OutOrStdout(), "The worker is up. Ctrl-C stops it.")
			if url != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "  Health and metrics  %s\n", url)
			}
		})
	}
	return cmd
}
