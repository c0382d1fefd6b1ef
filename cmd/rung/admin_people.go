package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/soma/client"
)

func adminUsersCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "users [SEARCH]", Short: "List, add, promote, suspend and delete accounts",
		Example: "  rung admin users\n  rung admin users role ada admin", Args: cobra.MaximumNArgs(1),
	}, allUsers, []any{"HANDLE", "NAME", "ROLE", "SIGNS IN BY", "TEAMS"}, func(u client.User) []any {
		if u.Suspended {
			u.Role += ", suspended"
		}
		return []any{u.Handle, u.DisplayName, u.Role, strings.Join(u.Providers, " "), strings.Join(u.Teams, " ")}
	})
	change := func(use, short string, what func(args []string) client.UserChange) *cobra.Command {
		return actCommand("admin users", use, short, func(ctx context.Context, r *remote, args []string) error {
			_, err := r.ChangeUser(ctx, args[0], what(args))
			return err
		})
	}
	cmd.AddCommand(
		linkCommand(&cobra.Command{Use: "add HANDLE", Short: "Make an account, and print the link that takes it over", Example: "  rung admin users add ada"},
			func(ctx context.Context, r *remote, handle string) (client.Link, error) {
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
	return cmd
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
	return linkCommand(cmd, func(ctx context.Context, r *remote, handle string) (client.Link, error) {
		return r.ResetLink(ctx, handle)
	})
}

func linkCommand(cmd *cobra.Command, makeLink func(context.Context, *remote, string) (client.Link, error)) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	asJSON := jsonFlag(cmd)
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		link, err := makeLink(cmd.Context(), r, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, link)
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Send this to %s. It works once, until %s.\n", plain(link.Handle), localTime(&link.ExpiresAt))
		fmt.Fprintln(cmd.OutOrStdout(), plain(link.URL))
		return nil
	})
}

func adminTeamsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "teams", Short: "Change who is in a team"}
	cmd.AddCommand(
		actCommand("admin teams", "add TEAM HANDLE", "Put someone in a team", func(ctx context.Context, r *remote, args []string) error {
			_, err := r.AddMember(ctx, args[0], args[1])
			return err
		}),
		actCommand("admin teams", "remove TEAM HANDLE", "Take someone out of a team",
			func(ctx context.Context, r *remote, args []string) error {
				return r.RemoveMember(ctx, args[0], args[1])
			}),
	)
	return cmd
}

// rosterCommand returns a command that does one thing to some handles in a season.
func rosterCommand(parent, verb, short string, do func(*remote, context.Context, client.SeasonID, []string) error) *cobra.Command {
	return actCommand("admin "+parent, verb+" GAME/SEASON HANDLE...", short, func(ctx context.Context, r *remote, args []string) error {
		season, err := parseSeason(args[0])
		if err != nil {
			return err
		}
		return do(r, ctx, season, args[1:])
	})
}

// ofSeason turns a client's method that lists something of a season into what listCommand takes.
func ofSeason[T any](list func(*remote, context.Context, client.SeasonID) ([]T, error)) func(context.Context, *remote, []string) ([]T, error) {
	return func(ctx context.Context, r *remote, args []string) ([]T, error) {
		season, err := parseSeason(args[0])
		if err != nil {
			return nil, err
		}
		return list(r, ctx, season)
	}
}

func adminParticipantsCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "participants GAME/SEASON", Short: "List, add and remove a season's participants",
		Example: "  rung admin participants ants/course", Args: cobra.ExactArgs(1),
	}, ofSeason((*remote).Participants), []any{"HANDLE", "ID", "NAME", "TEAM", "JOINED", "OWN DEADLINE", "TO CONFIRM"}, func(p client.Participant) []any {
		return []any{p.Handle, p.ParticipantID, p.DisplayName, cmp.Or(p.TeamName, p.Team), p.Joined, localTime(p.Deadline), p.Existing}
	})
	cmd.AddCommand(
		rosterCommand("participants", "add", "Admit people who have accounts", func(r *remote, ctx context.Context, id client.SeasonID, handles []string) error {
			_, err := r.AddParticipants(ctx, id, handles)
			return err
		}),
		rosterCommand("participants", "confirm", "Vouch that existing accounts are the people whom the class list means", (*remote).ConfirmParticipants),
		rosterCommand("participants", "remove", "Take people off the list", (*remote).RemoveParticipants),
	)
	return cmd
}

func adminSeasonAdminsCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use: "season-admins GAME/SEASON", Short: "List, add and remove a season's own admins",
		Example: "  rung admin season-admins add ants/course grace", Args: cobra.ExactArgs(1),
	}, ofSeason((*remote).SeasonAdmins), []any{"HANDLE"}, func(handle string) []any { return []any{handle} })
	cmd.AddCommand(
		rosterCommand("season-admins", "add", "Let people administer one season", (*remote).AddSeasonAdmins),
		rosterCommand("season-admins", "remove", "Take that right away", (*remote).RemoveSeasonAdmins),
	)
	return cmd
}
