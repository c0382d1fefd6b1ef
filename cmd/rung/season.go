package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
)

func seasonCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "season",
		Short: "Open, run, close and audit seasons",
		Long:  "A season is named GAME/SEASON. Its participants are under `rung admin`.",
	}
	return withVerbs(cmd,
		seasonApplyCommand(), seasonPresetsCommand(), seasonListCommand(), seasonEstimateCommand(),
		seasonBoardsCommand(), seasonBaselinesCommand(), seasonVersionsCommand(), seasonRoundsCommand(), seasonExtendCommand(),
		seasonStandingsCommand(), seasonPodiumCommand(), seasonGauntletCommand(), seasonAuditCommand(),
		seasonVoidCommand(), seasonPatchCommand(),
		seasonDisqualifyCommand(), seasonDisqualifiedCommand(), seasonReinstateCommand(), seasonCopiesCommand(),
		seasonCloseCommand(),
		seasonAct("season", "delete GAME/SEASON", "Delete a season that no competitor has entered", func(r *remote, ctx context.Context, id client.SeasonID, _ []string) error {
			return r.DeleteSeason(ctx, id)
		}),
		seasonAct("season", "feature GAME/SEASON", "Make it the season that its game shows first", func(r *remote, ctx context.Context, id client.SeasonID, _ []string) error {
			return errOf(r.FeatureSeason(ctx, id))
		}),
	)
}

// seasonAct is an [actCommand] whose first argument names a season. Act gets the others.
func seasonAct(parent, use, short string, act func(*remote, context.Context, client.SeasonID, []string) error) *cobra.Command {
	return actCommand(parent, use, short, func(ctx context.Context, r *remote, args []string) error {
		id, err := parseSeason(args[0])
		if err != nil {
			return err
		}
		return act(r, ctx, id, args[1:])
	})
}

// seasonList is a [listCommand] of the things in one season.
func seasonList[T any](verb, short string, fetch func(*remote, context.Context, client.SeasonID) ([]T, error), header []any, row func(T) []any) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " GAME/SEASON", Short: short, Example: "  rung season " + verb + " ants/spring"}
	return listCommand(cmd, ofSeason(fetch), header, row)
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

// inSeason is [withRemote] for a command whose first argument names a season. Body gets the others.
func inSeason(cmd *cobra.Command, body func(*cobra.Command, *remote, client.SeasonID, []string) error) *cobra.Command {
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		id, err := parseSeason(args[0])
		if err != nil {
			return err
		}
		return body(cmd, r, id, args[1:])
	})
}

// parseWhen reads a time in a season's zone.
func (r *remote) parseWhen(ctx context.Context, id client.SeasonID, text string, parse func(ladder.Season, string) (time.Time, error)) (time.Time, error) {
	season, err := r.Season(ctx, id)
	if err != nil {
		return time.Time{}, err
	}
	when, err := parse(season.Season, text)
	if err != nil {
		return when, cli.Misusef("%q: %v", text, err)
	}
	return when, nil
}

func seasonListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list [GAME]", Short: "List the seasons; with --json, with all their settings", Example: "  rung season list"}
	return listCommand(cmd, func(ctx context.Context, r *remote, slugs []string) (all []client.Season, err error) {
		if len(slugs) == 0 {
			games, err := r.Games(ctx)
			if err != nil {
				return nil, err
			}
			for _, game := range games {
				slugs = append(slugs, game.Slug)
			}
		}
		for _, slug := range slugs {
			seasons, err := r.Seasons(ctx, slug)
			if all = append(all, seasons...); err != nil {
				return nil, err
			}
		}
		return all, nil
	}, []any{"SEASON", "STATE", "DEADLINE", "BOARDS", "IN PLAY", "MATCHES"}, func(s client.Season) []any {
		return []any{s.ID(), s.State, s.ShowDeadline(s.SubmissionsCloseAt), s.Maps, s.ActiveVersions, s.MatchesPlayed}
	})
}

func seasonVersionsCommand() *cobra.Command {
	return seasonList("versions", "List every submission, newest first", func(r *remote, ctx context.Context, id client.SeasonID) (all []client.Version, err error) {
		for page := (client.Page{Limit: 200}); ; {
			list, err := r.SeasonVersions(ctx, id, page)
			if all, page.Cursor = append(all, list.Versions...), list.NextCursor; page.Cursor == "" {
				return all, err
			}
		}
	}, []any{"VERSION", "OWNER", "MODEL", "SUBMITTED", "STATUS", "WHY"}, func(v client.Version) []any {
		return []any{v.VersionID, v.Owner, fmt.Sprintf("%s v%d", v.Model, v.Version), localTime(&v.SubmittedAt), v.Status, v.RejectReason}
	})
}

func seasonExtendCommand() *cobra.Command {
	var owner string
	cmd := seasonAct("season", "extend GAME/SEASON TIME", "Move the deadline, for all or for one", func(r *remote, ctx context.Context, id client.SeasonID, args []string) error {
		until, err := r.parseWhen(ctx, id, args[0], ladder.Season.ParseDeadline)
		if err == nil {
			_, err = r.Extend(ctx, id, client.Extension{Until: until, Owner: owner})
		}
		return err
	})
	cmd.Long = `A time without an offset is in the season's zone, and a bare date is the end of that
day. A deadline can also move earlier, to a time that is still to come.`
	cmd.Example = "  rung season extend ants/spring 2030-06-08\n  rung season extend ants/spring 2030-06-08T17:00 --for ada"
	cmd.Flags().StringVar(&owner, "for", "", "only for the user or team with this `HANDLE`")
	return cmd
}

func seasonRoundsCommand() *cobra.Command {
	cmd := seasonList("rounds", "List, start and cancel rounds and finals", (*remote).Rounds,
		[]any{"NUMBER", "KIND", "STATE", "STARTS", "GAMES", "PROGRESS"}, func(r client.Round) []any {
			return []any{r.Number, r.Kind, r.State, localTime(r.StartsAt), r.Games, describeProgress(r.Progress)}
		})
	return withVerbs(cmd,
		scheduleCommand("start", string(lifecycle.PlainRound), "Start a round, now or later"),
		scheduleCommand("finals", string(lifecycle.Finals), "Start the finals, after which the season closes"),
		cutShortCommand(),
		seasonAct("season rounds", "cancel GAME/SEASON NUMBER", "Cancel a round that has not started", func(r *remote, ctx context.Context, id client.SeasonID, args []string) error {
			number, err := parseNumber(args[0])
			if err == nil {
				_, err = r.CancelRound(ctx, id, number)
			}
			return err
		}))
}

func scheduleCommand(verb, kind, short string) *cobra.Command {
	plan, at := client.RoundPlan{Kind: kind}, ""
	cmd := seasonAct("season rounds", verb+" GAME/SEASON", short, func(r *remote, ctx context.Context, id client.SeasonID, _ []string) error {
		if at != "" {
			when, err := r.parseWhen(ctx, id, at, ladder.Season.ParseTime)
			if plan.StartsAt = &when; err != nil {
				return err
			}
		}
		return errOf(r.ScheduleRound(ctx, id, plan))
	})
	cmd.Flags().IntVar(&plan.Games, "games", 100, "give each entry `N` matches")
	cmd.Flags().StringVar(&at, "at", "", "start at `TIME`, in the season's zone (default: at once)")
	cmd.Flags().Float64Var(&plan.SigmaFloor, "sigma-floor", 0, "raise each sigma to at least this")
	cmd.Flags().Float64Var(&plan.MuShrink, "mu-shrink", 0, "move each mu this share of the way to the mean")
	cmd.Flags().IntVar(&plan.WarnMinutes, "warn-minutes", 15, "announce it `N` minutes ahead")
	return cmd
}
