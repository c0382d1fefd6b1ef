package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay"
	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify MATCH",
		Short: "Check a settled pool against its replay",
		Long: `Verify fetches a table's terms, game and replay from the service, checks each against
the hashes on chain, plays the game again, and compares the winner. Give it a node that you trust.`,
		Example: "  rung-pay verify mat_0c7f... --server https://pay.example --rpc https://sepolia.base.org",
		Args:    cobra.ExactArgs(1),
	}
	server := cmd.Flags().String("server", "http://"+pay.DefaultListen, "the payment service's `URL`")
	rpc := cmd.Flags().String("rpc", "http://127.0.0.1:8545", "the `URL` of a node of the table's chain")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		box, err := cli.Sandbox(false)
		if err != nil {
			return err
		}
		defer box.Close()
		settlement, err := pay.Verify(cmd.Context(), box, cli.Fetcher(""), *server, *rpc, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(settlement)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), settlement)
		return err
	}
	return cmd
}
