package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/soma/client"
)

// closePoll is how often a closing season is asked for.
const closePoll = 250 * time.Millisecond

func seasonCloseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "close GAME/SEASON",
		Short: "Stop entries, close a season and freeze its podium",
		Long: `Close stops entries at once. Finals that have begun are played to their end before
the season closes, and a season of one seat first plays finals on fresh seeds.
To close without them, see "rung season rounds cut-short".`,
		Example: "  rung season close ants/spring --wait",
	}
	wait := cmd.Flags().Bool("wait", false, "return only when it has closed, and show the finals' progress")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, id client.SeasonID, _ []string) error {
		season, err := r.CloseSeason(cmd.Context(), id)
		if err != nil {
			return err
		}
		if *wait {
			if err := awaitClose(cmd.Context(), r, id); err != nil {
				return err
			}
		}
		if *wait || season.ClosedAt != nil {
			notice(cmd, "%s is closed. For its final table, run: rung season standings %s", id, id)
			return nil
		}
		finals, err := runningFinals(cmd.Context(), r, id)
		switch {
		case err != nil:
		case finals != nil:
			cmd.PrintErrf("The season closes when its finals are over: %s.\n", describeProgress(finals))
		case season.Solo && season.Entries > 0:
			cmd.PrintErrln("The season closes once every entry has played a fresh set of seeds.")
		default:
			notice(cmd, "%s takes no more entries, and is closing. For its final table, run: rung season standings %s", id, id)
		}
		return err
	})
}

// runningFinals returns nil unless the finals are under way.
func runningFinals(ctx context.Context, r *remote, id client.SeasonID) (*client.Progress, error) {
	rounds, err := r.Rounds(ctx, id)
	for _, round := range rounds {
		if round.State == string(lifecycle.RoundRunning) {
			return round.Progress, nil
		}
	}
	return nil, err
}

func awaitClose(ctx context.Context, r *remote, id client.SeasonID) error {
	bar := cli.Progress(1, "closing")
	defer func() { _ = bar.Finish() }()
	for range wait.Tries(ctx, closePoll, closePoll) {
		if season, err := r.Season(ctx, id); err != nil || season.ClosedAt != nil {
			return err
		}
		finals, err := runningFinals(ctx, r, id)
		if err != nil {
			return err
		}
		if finals != nil {
			bar.ChangeMax64(max(finals.Matches, 1))
			_ = bar.Set64(finals.Played)
		}
	}
	return ctx.Err()
}

func cutShortCommand() *cobra.Command {
	var confirmed bool
	cmd := seasonAct("season rounds", "cut-short GAME/SEASON", "Close a season now, on the matches that its finals have played",
		func(r *remote, ctx context.Context, id client.SeasonID, _ []string) error {
			_, err := r.CutFinalsShort(ctx, id, confirmed)
			if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "not_confirmed" {
				refusal.Detail += ", with --yes"
			}
			return err
		})
	cmd.Example += " --yes"
	cmd.Flags().BoolVar(&confirmed, "yes", false, "do it; without this, only say how far the finals have come")
	return cmd
}

func describeProgress(p *client.Progress) string {
	if p == nil {
		return ""
	}
	text := fmt.Sprintf("%d of %d matches played", p.Played, p.Matches)
	if p.CutShort {
		text += ", then cut short"
	}
	return text
}
