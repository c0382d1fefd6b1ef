package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func adminInviteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "invite GAME/SEASON FILE",
		Short: "Admit everyone in a class list, and print a CSV of their invitation links",
		Long: `The list is a CSV or .xlsx file, as a learning platform exports it. It needs a column of
logins, addresses, ids or names, and may have one of teams. Missing accounts and teams are
made, and a list with a mistake changes nothing. Send it again to correct it.

An account that already has a listed handle may be a stranger's. It joins only through
the row's link, or once you confirm it.`,
		Example: "  rung admin invite ants/course class.xlsx > links.csv\n  rung admin invite ants/course class.csv --dry-run --columns team=Section",
		Args:    cobra.ExactArgs(2),
	}
	var opts client.ListOptions
	cmd.Flags().BoolVar(&opts.Confirm, "confirm", false, "vouch that each existing account with a listed handle is that person's")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show how the list would be read, and change nothing")
	cmd.Flags().StringVar(&opts.Columns, "columns", "", "which heading holds what, as `USE=HEADING,...`")
	cmd.Flags().StringVar(&opts.Sheet, "sheet", "", "the workbook's `SHEET` (default: the one with the best headings)")
	cmd.Flags().StringVar(&opts.Encoding, "encoding", "", "the text's `ENCODING`, such as windows-1252 (default: Unicode)")
	asJSON := jsonFlag(cmd)
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		season, err := parseSeason(args[0])
		if err != nil {
			return err
		}
		list, err := userfile.Read(args[1], sheet.MaxBytes)
		if err != nil {
			return err
		}
		enrolment, err := r.Enrol(cmd.Context(), season, list, opts)
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		explainEnrolment(cmd.ErrOrStderr(), season, enrolment, opts.DryRun)
		if *asJSON {
			return printJSON(cmd, enrolment.Participants)
		}
		_, err = cmd.OutOrStdout().Write(sheet.CSV(enrolment.Table()))
		return err
	})
}

func explainEnrolment(out io.Writer, season client.SeasonID, enrolment client.Enrolment, dryRun bool) {
	for _, line := range enrolment.Report.Lines() {
		fmt.Fprintln(out, plain(line))
	}
	for _, p := range enrolment.Participants {
		switch {
		case p.Existing != "":
			fmt.Fprintf(out, "An account %s exists, and was not admitted. Give the link of %s to its person, or if you know that the account is theirs:\n",
				plain(p.Existing), plain(p.Handle))
			fmt.Fprintf(out, "  rung admin participants confirm %s %s\n", season, plain(p.Handle))
		case !p.Joined && p.InvitationURL == "" && !dryRun:
			fmt.Fprintf(out, "%s has yet to join, and only an admin of the server can give a link to that account.\n", plain(p.Handle))
		}
	}
	if dryRun {
		fmt.Fprintln(out, "This was a dry run, and nothing has changed.")
	}
}
