package main

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay/chain"
	"github.com/rung-ladder/rung/arcade/pay/tables"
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
	server := cmd.Flags().String("server", "http://"+defaultListen, "the payment service's `URL`")
	rpc := cmd.Flags().String("rpc", "http://127.0.0.1:8545", "the `URL` of a node of the table's chain")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, address := cmd.Context(), strings.TrimRight(*server, "/")+"/v1/economy/matches/"+url.PathEscape(args[0])
		var (
			table   tables.View
			release tables.Release
		)
		if err := exchange(ctx, address, nil, &table); err != nil {
			return err
		}
		if err := exchange(ctx, address+"/release", nil, &release); err != nil {
			return err
		}
		table.ID = args[0]
		on, err := chain.Dial(ctx, *rpc, table.Deployment)
		if err != nil {
			return err
		}
		defer on.RPC.Close()
		box, err := newSandbox()
		if err != nil {
			return err
		}
		defer box.Close()
		accounting, err := tables.Verify(ctx, on, box, table, &release)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		out := cmd.OutOrStdout()
		if *asJSON {
			fmt.Fprintf(out, "%s\n", chain.JSON(accounting))
			return nil
		}
		fmt.Fprintf(out, "%s agrees with its replay, on the escrow %s of %s\n", args[0], on.Contract, on.Name())
		for _, a := range accounting.Allocations {
			fmt.Fprintf(out, "  %-8s  %s  %12s\n", a.Role, a.Recipient, a.AmountUnits)
		}
		return nil
	}
	return cmd
}
