// Command rung-pay runs staked and sponsored matches on test networks. It is
// apart from rung so that a ladder holds no chain key and links no chain client.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() { os.Exit(run()) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "rung-pay", Short: "Paid play for Rung's arcade, on test networks", Example: "  rung-pay demo",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(demoCommand(), deployCommand(), serveCommand(), verifyCommand())
	return root
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := rootCommand()
	status := 2 // An error before a command's own code runs is misuse.
	for _, cmd := range root.Commands() {
		body := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			status = 1
			return body(cmd, args)
		}
	}
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return status
	}
	return 0
}
