package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay"
	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Run a local chain, an escrow and a paid table, all thrown away at the end",
		Example: "  npm install -g @foundry-rs/anvil\n  rung-pay demo",
		Args:    cobra.NoArgs,
	}
	anvil := cmd.Flags().String("anvil", "anvil", "the `PROGRAM` of the local chain")
	port := cmd.Flags().Int("rpc-port", 8545, "the chain's `PORT`")
	listen := cmd.Flags().String("listen", pay.DefaultListen, "the service's `ADDR`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		box, err := cli.Sandbox(false)
		if err != nil {
			return err
		}
		defer box.Close()
		return pay.Demo(cmd.Context(), box, cli.Fetcher(""), *anvil, *port, *listen, func(origin, matchID, rpc, token, key string) {
			fmt.Fprintf(cmd.OutOrStdout(), demoText, origin, matchID, rpc, key, token)
		})
	}
	return cmd
}

const demoText = `The demo is up. Ctrl-C stops it.
  A table    %[1]s/?match=%[2]s
             5 USDC a seat; the scorer holds seat 1 and waits for you
  The chain  %[3]s, id 31337, with test USDC at %[5]s
  A wallet   %[4]s
             import this key; it has gas and 100 USDC
  Afterwards rung-pay verify %[2]s --server %[1]s --rpc %[3]s
`
