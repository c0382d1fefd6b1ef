// Command rung-pay runs staked and sponsored matches on test networks. It is
// apart from rung so that a ladder holds no chain key and links no chain client.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func main() { os.Exit(cli.Run(rootCommand(), os.Args[1:])) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "rung-pay", Short: "Paid play for Rung's arcade, on test networks", Example: "  rung-pay demo",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(demoCommand(), deployCommand(), serveCommand(), verifyCommand())
	return root
}
