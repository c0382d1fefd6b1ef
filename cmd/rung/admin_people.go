package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/client"
)

func adminUsersCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "users [SEARCH]", Short: "List, add, promote, suspend and delete accounts",
		Example: "  rung admin users\n  rung admin users role ada admin",
	}, allUsers, []any{"HANDLE", "NAME", "ROLE", "SIGNS IN BY", "TEAMS"}, func(u client.User) []any {
		if u.Suspended {
			u.Role += ", suspended"
		}
		return []any{u.Handle, u.DisplayName, u.Role, strings.Join(u.Providers, " "), strings.Join(u.Teams, " ")}
	})
	change := func(use, short string, what func(args []string) client.UserChange) *cobra.Command {
		return actCommand("admin users", use, short, func(ctx context.Context, r *remote, args []string) error {
			return errOf(r.ChangeUser(ctx, args[0], what(args)))
		})
	}
	return withVerbs(cmd,
		linkCommand(&cobra.Command{Use: "add HANDLE", Short: "Make an account, and print the link that takes it over", Example: "  rung admin users add ada"},
			func(r *remote, ctx context.Context, handle string) (client.Link, error) {
				return r.InviteUser(ctx, client.Invitee{Handle: handle})
			}),
		change("role HANDLE admin|competitor", "Change an account's role",
			func(args []string) client.UserChange { return client.UserChange{Role: strings.ToLower(args[1])} }),
		change("suspend HANDLE", "Stop an account's sign-ins, sessions and tokens",
			func([]string) client.UserChange { return client.UserChange{Suspended: new(true)} }),
		change("reinstate HANDLE", "End a suspension",
			func([]string) client.UserChange { return client.UserChange{Suspended: new(false)} }),
		actCommand("admin users", "delete HANDLE", "Delete an account for good; its results stay, under no name",
			func(ctx context.Context, r *remote, args []string) error { return r.DeleteUser(ctx, args[0]) }),
	)
}

func allUsers(ctx context.Context, r *remote, args []string) (users []client.User, err error) {
	query := client.UserQuery{Search: strings.Join(args, ""), Page: client.Page{Limit: 200}}
	for {
		page, err := r.Users(ctx, query)
		if users, query.Cursor = append(users, page.Users...), page.NextCursor; query.Cursor == "" {
			return users, err
		}
	}
}

func adminResetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset HANDLE",
		Short: "Print a link with which someone sets a new password",
		Long: `An admin of the server may do this for anyone. A season's admin may do it for an account
that their class list made, while it has nothing outside the seasons that they run.`,
		Example: "  rung admin reset ada",
	}
	return linkCommand(cmd, (*remote).ResetLink)
}

func linkCommand(cmd *cobra.Command, makeLink func(*remote, context.Context, string) (client.Link, error)) *cobra.Command {
	return withRemote(withJSON(cmd), func(cmd *cobra.Command, r *remote, args []string) error {
		link, err := makeLink(r, cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if !asJSON(cmd) {
			notice(cmd, "Send this to %s. It works once, until %s.", link.Handle, localTime(&link.ExpiresAt))
		}
		return showLine(cmd, link, "%s", link.URL)
	})
}

func adminTeamsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "teams", Short: "Change who is in a team"}
	return withVerbs(cmd,
		actCommand("admin teams", "add TEAM HANDLE", "Put someone in a team", func(ctx context.Context, r *remote, args []string) error {
			return errOf(r.AddMember(ctx, args[0], args[1]))
		}),
		actCommand("admin teams", "remove TEAM HANDLE", "Take someone out of a team",
			func(ctx context.Context, r *remote, args []string) error {
				return r.RemoveMember(ctx, args[0], args[1])
			}),
	)
}

func adminParticipantsCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "participants GAME/SEASON", Short: "List, add and remove a season's participants",
		Example: "  rung admin participants ants/course",
	}, ofSeason((*remote).Participants), []any{"HANDLE", "ID", "NAME", "TEAM", "JOINED", "OWN DEADLINE", "TO CONFIRM"}, func(p client.Participant) []any {
		return []any{p.Handle, p.ParticipantID, p.DisplayName, cmp.Or(p.TeamName, p.Team), p.Joined, localTime(p.Deadline), p.Existing}
	})
	return withVerbs(cmd,
		seasonAct("admin participants", "add GAME/SEASON HANDLE...", "Admit people who have accounts", func(r *remote, ctx context.Context, id client.SeasonID, handles []string) error {
			return errOf(r.AddParticipants(ctx, id, handles))
		}),
		seasonAct("admin participants", "confirm GAME/SEASON HANDLE...", "Vouch that existing accounts are the people whom the class list means", (*remote).ConfirmParticipants),
		seasonAct("admin participants", "remove GAME/SEASON HANDLE...", "Take people off the list", (*remote).RemoveParticipants),
	)
}

func adminSeasonAdminsCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "season-admins GAME/SEASON", Short: "List, add and remove a season's own admins",
		Example: "  rung admin season-admins add ants/course grace",
	}, ofSeason((*remote).SeasonAdmins), []any{"HANDLE"}, func(handle string) []any { return []any{handle} })
	return withVerbs(cmd,
		seasonAct("admin season-admins", "add GAME/SEASON HANDLE...", "Let people administer one season", (*remote).AddSeasonAdmins),
		seasonAct("admin season-admins", "remove GAME/SEASON HANDLE...", "Take that right away", (*remote).RemoveSeasonAdmins),
	)
}

func adminInviteCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "invite GAME/SEASON FILE",
		Short: "Admit everyone in a class list, and print a CSV of their invitation links",
		Long: `The list is a CSV or .xlsx file, as a learning platform exports it. It needs a column of
logins, addresses, ids or names, and may have one of teams. Missing accounts and teams are
made, and a list with a mistake changes nothing. Send it again to correct it.

An account that already has a listed handle may be a stranger's. It joins only through
the row's link, or once you confirm it.`,
		Example: "  rung admin invite ants/course class.xlsx > links.csv\n  rung admin invite ants/course class.csv --dry-run --columns team=Section",
	})
	var opts client.ListOptions
	cmd.Flags().BoolVar(&opts.Confirm, "confirm", false, "vouch that each existing account with a listed handle is that person's")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show how the list would be read, and change nothing")
	cmd.Flags().StringVar(&opts.Columns, "columns", "", "which heading holds what, as `USE=HEADING,...`")
	cmd.Flags().StringVar(&opts.Sheet, "sheet", "", "the workbook's `SHEET` (default: the one with the best headings)")
	cmd.Flags().StringVar(&opts.Encoding, "encoding", "", "the text's `ENCODING`, such as windows-1252 (default: Unicode)")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, season client.SeasonID, args []string) error {
		list, err := userfile.Read(args[0], sheet.MaxBytes)
		if err != nil {
			return err
		}
		enrolment, err := r.Enrol(cmd.Context(), season, list, opts)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		explainEnrolment(cmd.ErrOrStderr(), season, enrolment, opts.DryRun)
		if asJSON(cmd) {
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
