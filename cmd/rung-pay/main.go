// Command rung-pay runs staked and sponsored matches on test networks. It is
// apart from rung so that a ladder holds no chain key and links no chain client.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func main() { os.Exit(cli.Run(rootCommand(), os.Args[1:])) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "rung-pay", Short: "Paid play for Rung's arcade, on test networks", Example: "  rung-pay demo",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(demoCommand(), deployCommand(), serveCommand(), verifyCommand())
	return cli.ArgsFromUse(root)
}

// withSandbox makes body the code of cmd, and gives it a sandbox for as long as it runs.
func withSandbox(cmd *cobra.Command, body func(*cobra.Command, *sandbox.Sandbox, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		box, err := cli.Sandbox(false)
		if err != nil {
			return err
		}
		defer box.Close()
		return body(cmd, box, args)
	}
	return cmd
}

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Run a local chain, an escrow and a paid table, all thrown away at the end",
		Example: "  npm install -g @foundry-rs/anvil\n  rung-pay demo",
	}
	anvil := cmd.Flags().String("anvil", "anvil", "the `PROGRAM` of the local chain")
	port := cmd.Flags().Int("rpc-port", 8545, "the chain's `PORT`")
	listen := cmd.Flags().String("listen", pay.DefaultListen, "the service's `ADDR`")
	return withSandbox(cmd, func(cmd *cobra.Command, box *sandbox.Sandbox, _ []string) error {
		return pay.Demo(cmd.Context(), box, cli.Fetcher(""), *anvil, *port, *listen, func(origin, matchID, rpc, token, key string) {
			fmt.Fprintf(cmd.OutOrStdout(), demoText, origin, matchID, rpc, key, token)
		})
	})
}

const demoText = `The demo is up. Ctrl-C stops it.
  A table    %[1]s/?match=%[2]s
             5 USDC a seat; the scorer holds seat 1 and waits for you
  The chain  %[3]s, id 31337, with test USDC at %[5]s
  A wallet   %[4]s
             import this key; it has gas and 100 USDC
  Afterwards rung-pay verify %[2]s --server %[1]s --rpc %[3]s
`

func deployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy RPC-URL",
		Short: "Put an escrow on a test network, and print its part of rung-pay.toml",
		Long: `The owner's account pays for it and is the treasury; keep its key off the server.
The resolver's account pays the gas of every table. A key file that is missing is made.`,
		Example: "  rung-pay deploy https://sepolia.base.org >> rung-pay.toml",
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

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Run paid tables", Example: "  rung-pay serve --config rung-pay.toml"}
	name := cmd.Flags().String("config", "rung-pay.toml", "the settings' `FILE`")
	return withSandbox(cmd, func(cmd *cobra.Command, box *sandbox.Sandbox, _ []string) error {
		return pay.Serve(cmd.Context(), box, cli.Fetcher(""), *name, os.Getenv("DATABASE_URL"), func(origin string) {
			fmt.Fprintln(cmd.OutOrStdout(), "rung-pay is up at", origin)
		})
	})
}

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify MATCH",
		Short: "Check a settled pool against its replay",
		Long: `Verify fetches a table's terms, game and replay from the service, checks each against
the hashes on chain, plays the game again, and compares the winner. Give it a node that you trust.`,
		Example: "  rung-pay verify mat_0c7f... --server https://pay.example --rpc https://sepolia.base.org",
	}
	server := cmd.Flags().String("server", "http://"+pay.DefaultListen, "the payment service's `URL`")
	rpc := cmd.Flags().String("rpc", "http://127.0.0.1:8545", "the `URL` of a node of the table's chain")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	return withSandbox(cmd, func(cmd *cobra.Command, box *sandbox.Sandbox, args []string) error {
		settlement, err := pay.Verify(cmd.Context(), box, cli.Fetcher(""), *server, *rpc, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(settlement)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), settlement)
		return err
	})
}
