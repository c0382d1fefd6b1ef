package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/soma/audit"
	"github.com/rung-ladder/rung/soma/client"
)

func parseNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, cli.Misusef("%q should be a number from 1 up", text)
	}
	return number, nil
}

func seasonStandingsCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use: "standings GAME/SEASON", Short: "Print a season's table",
		Example: "  rung season standings ants/demo\n  rung season standings ants/spring --ladder nano --csv > nano.csv",
	})
	asCSV := cmd.Flags().Bool("csv", false, "print the result as CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	name := cmd.Flags().String("ladder", "open", "the table of one weight `CLASS`")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, id client.SeasonID, _ []string) error {
		if *asCSV {
			sheet, err := r.StandingsCSV(cmd.Context(), id, *name)
			fmt.Fprintf(cmd.OutOrStdout(), "%s", sheet)
			return err
		}
		table, err := r.Standings(cmd.Context(), id, *name)
		switch {
		case err != nil:
			return err
		case asJSON(cmd):
			return printJSON(cmd, table)
		case table.Hidden:
			return fmt.Errorf("the standings of %s are hidden until it closes", id)
		}
		if round := cmp.Or(table.Round, table.Finals); round != nil && round.Progress != nil {
			cmd.PrintErrf("The finals: %s.\n", describeProgress(round.Progress))
		}
		rows := [][]any{{"RANK", "OWNER", "MODEL", "CLASS", "RATING", "MATCHES"}}
		if table.ByFinals {
			rows[0] = append(rows[0], "IN THE FINALS")
		}
		for _, e := range table.Entries {
			rank := strconv.Itoa(e.Rank)
			if e.RankLow > 0 && *name == "open" {
				rank += fmt.Sprintf(" (%d-%d)", e.RankLow, e.RankHigh)
			}
			row := []any{rank, cmp.Or(e.OwnerName, e.Owner), fmt.Sprintf("%s v%d", e.Model, e.Version), e.Class, fmt.Sprintf("%.2f", e.Rating), e.Matches}
			if table.ByFinals {
				row = append(row, e.RoundMatches)
			}
			rows = append(rows, row)
		}
		return printTable(cmd, rows)
	})
}

func seasonPodiumCommand() *cobra.Command {
	return seasonList("podium", "Print the places frozen at the close", (*remote).Podium,
		[]any{"LADDER", "PLACE", "OWNER", "MODEL"}, func(p client.Place) []any {
			return []any{p.Ladder, p.Place, cmp.Or(p.OwnerName, p.Owner), fmt.Sprintf("%s v%d", p.Model, p.Version)}
		})
}

func seasonGauntletCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "gauntlet GAME/SEASON [NUMBER]",
		Short: "Play every entry against the same baselines, and print the results as CSV",
		Long: `Gauntlet plays each owner's entry against each baseline on the same boards and
seeds, waits, and prints a row for every participant. With a number it prints that
gauntlet again. Ctrl-C stops the waiting, not the matches.`,
		Example: "  rung season gauntlet ants/spring --seeds 10 > marks.csv\n  rung season gauntlet ants/spring 1",
	})
	var plan client.GauntletPlan
	cmd.Flags().IntVar(&plan.Seeds, "seeds", 4, "play `N` matches for each board and baseline")
	cmd.Flags().StringSliceVar(&plan.Baselines, "baselines", nil, "the baselines (default: those in play)")
	cmd.Flags().StringSliceVar(&plan.Maps, "boards", nil, "the boards (default: those in play, hidden ones too)")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, id client.SeasonID, args []string) (err error) {
		ctx := cmd.Context()
		var g client.Gauntlet
		if len(args) == 1 {
			g.Number, err = parseNumber(args[0])
		} else if g, err = r.StartGauntlet(ctx, id, plan); err == nil {
			cmd.PrintErrf("Gauntlet %d has %d matches.\n", g.Number, g.Matches)
		}
		if err != nil {
			return err
		}
		bar := cli.Progress(1, "playing")
		g, err = r.AwaitGauntlet(ctx, id, g.Number, func(g client.Gauntlet) {
			bar.ChangeMax64(max(g.Matches, 1))
			_ = bar.Set64(g.Ended)
		})
		_ = bar.Finish()
		if err != nil {
			return err
		}
		if asJSON(cmd) {
			return printJSON(cmd, g)
		}
		sheet, err := r.GauntletCSV(ctx, id, g.Number)
		fmt.Fprintf(cmd.OutOrStdout(), "%s", sheet)
		return err
	})
}

func seasonAuditCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "audit GAME/SEASON",
		Short: "Recompute every rating from the season's log, and re-simulate the replays",
		Long: fmt.Sprintf(`Audit checks a season on this machine, with only what the server shows you. It
exits 1 if a rating is off by more than %g, or a replay does not give its result.`, audit.Tolerance),
		Example: "  rung season audit ants/spring --server https://ladder.example",
	})
	ratingsOnly := cmd.Flags().Bool("ratings-only", false, "fetch no replays")
	return inSeason(cmd, func(cmd *cobra.Command, r *remote, id client.SeasonID, _ []string) error {
		bar := cli.Progress(1, "replaying")
		opts := audit.Options{Progress: func(done, total int) {
			bar.ChangeMax(total)
			_ = bar.Set(done)
		}}
		if !*ratingsOnly {
			l, err := openLocal()
			if err != nil {
				return err
			}
			defer l.Close()
			opts.Sandbox = l.box
		}
		report, err := audit.Season(cmd.Context(), r.Client, id, opts)
		_ = bar.Finish()
		switch {
		case err != nil:
			return err
		case asJSON(cmd):
			err = printJSON(cmd, report)
		default:
			printAudit(cmd, report)
		}
		return reportedUnless(len(report.Findings) == 0, err)
	})
}

func printAudit(cmd *cobra.Command, report seasonlog.Audit) {
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Recomputed %d ratings from %d matches (%d more were voided); the largest gap is %.1g.\n",
		report.Versions, report.Matches, report.Voided, report.LargestGap)
	if report.Fitted {
		fmt.Fprintln(out, "Recomputed the final standings.")
	}
	fmt.Fprintf(out, "Re-simulated %d replays; %d have expired.\n", report.Replays, report.Expired)
	for _, finding := range report.Findings {
		fmt.Fprintln(out, "FINDING", plain(finding))
	}
	if len(report.Findings) == 0 {
		fmt.Fprintln(out, "The audit is clean.")
	}
}
