package main

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
)

func joinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "join LINK",
		Short:   "Join a course with the account that you have, by your invitation link",
		Long:    "If you have no account on that server, open the link in a browser instead.",
		Example: "  rung join 'https://ladder.example/join?token=...'",
		Args:    cobra.ExactArgs(1),
	}
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		address, err := url.Parse(strings.TrimSpace(args[0]))
		if err != nil || address.Query().Get("token") == "" {
			return cli.Misusef("give the whole link, which ends with /join?token=...")
		}
		link, err := r.AcceptLink(cmd.Context(), address.Query().Get("token"))
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s is now in %s (%s).\n", plain(link.Handle), plain(link.SeasonName), plain(link.Season))
		return nil
	})
}
