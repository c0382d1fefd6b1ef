package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay"
)

func deployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy RPC-URL",
		Short: "Put an escrow on a test network, and print its part of rung-pay.toml",
		Long: `The owner's account pays for it and is the treasury; keep its key off the server.
The resolver's account pays the gas of every table. A key file that is missing is made.`,
		Example: "  rung-pay deploy https://sepolia.base.org >> rung-pay.toml",
		Args:    cobra.ExactArgs(1),
	}
	ownerFile := cmd.Flags().String("owner-key", "owner.key", "the owner's key `FILE`")
	resolverFile := cmd.Flags().String("resolver-key", "resolver.key", "the resolver's key `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := pay.Deploy(cmd.Context(), args[0], *ownerFile, *resolverFile, func(network, owner, resolver string) {
			fmt.Fprintf(cmd.ErrOrStderr(), "On %s, the owner %s and the resolver %s both need gas.\n", network, owner, resolver)
		})
		if err == nil {
			_, err = cmd.OutOrStdout().Write(settings)
		}
		return err
	}
	return cmd
}
