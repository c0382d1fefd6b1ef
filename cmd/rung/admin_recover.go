package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/rung/internal/node"
)

func adminRecoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover",
		Short: `Take back the account "admin" when no admin can sign in`,
		Long: `Recover writes to the database directly, while the server runs or not. It makes the
account "admin" an admin again, ends its suspension, and writes a new admin.token. That
account's password, providers, sessions and other tokens stop working. The audit log records it.`,
		Example: "  rung admin recover --data /var/lib/rung",
		Args:    cobra.NoArgs,
	}
	flags := workerFlags(cmd)
	cmd.Flags().StringVar(&flags.data, "data", defaultData, "write the token in `DIR`, and without --db use the database that up keeps there")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		pool, leave, err := flags.openDatabase(cmd.Context(), false)
		if err != nil {
			return err
		}
		defer leave()
		if err := node.RecoverAdmin(cmd.Context(), pool, flags.data); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The account admin is an admin again, and its new token is in %s.\n", filepath.Join(flags.data, node.TokenFile))
		fmt.Fprintln(cmd.OutOrStdout(), `To set its password, choose "I run this server" on the sign-in page.`)
		return nil
	}
	return cmd
}
