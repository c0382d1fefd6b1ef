package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
)

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Play a ladder's matches",
		Long: `Worker takes matches and checks from a ladder's database, where it needs only the
role rung_worker. It fetches cartridges and entries by digest. On SIGTERM or Ctrl-C
it finishes the matches that it can, and hands the others back.`,
		Example: "  rung worker --db postgres://rung_worker@db.example/rung --slots 8",
		Args:    cobra.NoArgs,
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
