package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay"
	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Run paid tables", Example: "  rung-pay serve --config rung-pay.toml", Args: cobra.NoArgs}
	name := cmd.Flags().String("config", "rung-pay.toml", "the settings' `FILE`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		box, err := cli.Sandbox(false)
		if err != nil {
			return err
		}
		defer box.Close()
		return pay.Serve(cmd.Context(), box, cli.Fetcher(""), *name, os.Getenv("DATABASE_URL"), func(origin string) {
			fmt.Fprintln(cmd.OutOrStdout(), "rung-pay is up at", origin)
		})
	}
	return cmd
}
