package main

import "github.com/spf13/cobra"

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the site, the API and the clocks, and leave the playing to workers",
		Long: `Serve is up without a worker and without the demo. It migrates the database.
Any number of servers may share one.`,
		Example: "  rung serve --db postgres://rung@db.example/rung --listen :8080",
		Args:    cobra.NoArgs,
	}
	flags := serverFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts, err := flags.options(cmd)
		if err != nil {
			return err
		}
		return runNode(cmd, opts)
	}
	return cmd
}
