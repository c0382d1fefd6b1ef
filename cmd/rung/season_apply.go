package main

import (
	"fmt"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/apply"
	"github.com/rung-ladder/rung/manifests"
	"github.com/rung-ladder/rung/soma/client"
)

func seasonApplyCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "apply FILE.toml",
		Short: "Create a season from a file, or bring it up to date",
		Long: `Apply gives the season the file's settings, adds the boards and baselines that it
lacks, and estimates what a round will cost. It takes nothing away.`,
		Example: "  rung season apply spring.toml\n  rung season apply --check spring.toml",
	})
	onlyCheck := cmd.Flags().Bool("check", false, "only read the file, and print its settings with the preset and the defaults filled in")
	entries := cmd.Flags().Int("entries", 0, "estimate for `N` entries (default: the participants or the versions in play)")
	force := cmd.Flags().Bool("force", false, "also undo changes that were made on the site or by a command since the file was last applied")
	var file apply.File
	withRemote(cmd, func(cmd *cobra.Command, r *remote, _ []string) error {
		spinner := cli.Progress(-1, "applying")
		done, err := file.Apply(cmd.Context(), r.Client, *force)
		_ = spinner.Finish()
		if err != nil {
			return err
		}
		query := client.EstimateQuery{Entries: *entries}
		estimate, err := r.Estimate(cmd.Context(), done.Season.ID(), query)
		if query.Entries = len(file.Baselines); err == nil && *entries == 0 && estimate.Entries < query.Entries {
			estimate, err = r.Estimate(cmd.Context(), done.Season.ID(), query) // They are still in admission.
		}
		if err != nil {
			return err
		}
		if asJSON(cmd) {
			return printJSON(cmd, struct {
				apply.Applied
				Estimate client.Estimate `json:"estimate"`
			}{done, estimate})
		}
		printApplied(cmd, done)
		return printLine(cmd, "%s.", describeEstimate(estimate))
	})
	remotely := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if file, err = apply.Read(args[0]); err != nil {
			return err
		}
		if *onlyCheck {
			return printJSON(cmd, file.Season)
		}
		return remotely(cmd, args)
	}
	return cmd
}

func printApplied(cmd *cobra.Command, done apply.Applied) {
	out, verb := cmd.OutOrStdout(), "Updated"
	if done.Created {
		verb = "Created"
	}
	fmt.Fprintf(out, "%s %s: %s, with its deadline at %s\n", verb, done.Season.ID(), done.Season.State, done.Season.ShowDeadline(done.Season.SubmissionsCloseAt))
	for _, board := range done.Boards {
		fmt.Fprintf(out, "  board %s: %s\n", plain(board.MapID), board.Status)
	}
	for _, baseline := range done.Baselines {
		fmt.Fprintf(out, "  baseline %s: %s\n", baseline.Slug, baseline.Status)
	}
}

func describeEstimate(e client.Estimate) string {
	text := fmt.Sprintf("A round of %d games for %d entries is %d matches, and costs at most %.3g core-hours", e.Games, e.Entries, e.Matches, e.CoreHoursMax)
	if e.MatchesSampled > 0 {
		text += fmt.Sprintf("; %.3g at the pace of the game's last %d", e.CoreHours, e.MatchesSampled)
	}
	return text
}

func seasonEstimateCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{Use: "estimate GAME/SEASON", Short: "Price a round in core-hours", Example: "  rung season estimate ants/spring --entries 200"})
	var query client.EstimateQuery
	cmd.Flags().IntVar(&query.Entries, "entries", 0, "for `N` entries (default: the participants or the versions in play)")
	cmd.Flags().IntVar(&query.Games, "games", 0, "with `N` matches each (default: rules.rounds.games)")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, id client.SeasonID, _ []string) error {
		estimate, err := r.Estimate(cmd.Context(), id, query)
		if err != nil {
			return err
		}
		return showLine(cmd, estimate, "%s.", describeEstimate(estimate))
	})
}

func seasonPresetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "presets [NAME]",
		Short:   "List the presets that a season's file may start from, or print one",
		Example: "  rung season presets\n  rung season presets course",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				text, err := manifests.Preset(args[0])
				fmt.Fprintf(cmd.OutOrStdout(), "%s", text)
				return err
			}
			rows := lo.Map(manifests.Presets(), func(name string, _ int) []any { return []any{name, manifests.Summary(name)} })
			return printTable(cmd, rows)
		},
	}
}
