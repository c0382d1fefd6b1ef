package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/soma/client"
)

func entriesCommand() *cobra.Command {
	cmd := withRemote(withJSON(&cobra.Command{
		Use:     "entries",
		Short:   "List what you have submitted; withdraw, retire or choose your final version",
		Example: "  rung entries\n  rung entries final VERSION",
	}), listEntries)
	return withVerbs(cmd,
		actCommand("entries", "withdraw VERSION", "Take a version out of its season", func(ctx context.Context, r *remote, args []string) error {
			return errOf(r.Withdraw(ctx, args[0]))
		}),
		entriesFinalCommand(),
		actCommand("entries", "retire VERSION", "Retire a version's entry, in every season", func(ctx context.Context, r *remote, args []string) error {
			version, err := r.Version(ctx, args[0])
			if err == nil {
				_, err = r.ChangeModel(ctx, version.ModelID, client.ModelChange{Retired: new(true)})
			}
			return err
		}),
		actCommand("entries", "bring-back VERSION", "Undo the retiring of a version's entry", bringBack),
		withRemote(&cobra.Command{
			Use:     "log MATCH SEAT",
			Short:   "Print your log of a match: what your program wrote to standard error, and its bad actions",
			Example: "  rung entries log MATCH 0",
		}, printSeatLog),
	)
}

func listEntries(cmd *cobra.Command, r *remote, _ []string) error {
	list, err := r.MyVersions(cmd.Context(), client.Page{Limit: 200})
	if err != nil {
		return err
	}
	rows := [][]any{{"VERSION", "SEASON", "MODEL", "STATE", "RATING", "NOTE"}}
	for _, v := range list.Versions {
		rows = append(rows, entryRow(v))
	}
	err = showTable(cmd, append([]client.Version{}, list.Versions...), rows)
	for _, v := range list.Versions {
		offerTrialLog(cmd, r, v)
	}
	return err
}

func entryRow(v client.Version) []any {
	rating, state := "", v.Phase
	if len(v.Ratings) > 0 {
		rating = fmt.Sprintf("%.2f", v.Ratings[0].Rating)
	}
	if v.Final {
		state += ", final"
	}
	if v.RejectReason != "" {
		state += ": " + v.RejectReason
	}
	return []any{v.VersionID, v.Game + "/" + v.Season, fmt.Sprintf("%s v%d", v.Model, v.Version), state, rating, v.Note}
}

// offerTrialLog prints the command that shows the log of a trial that went wrong.
func offerTrialLog(cmd *cobra.Command, r *remote, v client.Version) {
	if v.Trial == nil || v.Trial.Fault == "" || asJSON(cmd) {
		return
	}
	command := "rung entries log " + v.Trial.MatchID + " 0" // A version has the first seat in its trial.
	if cmd.Flags().Changed("server") {
		command += " --server " + r.url
	}
	if file := cmd.Flag("token-file"); file.Changed {
		command += " --token-file '" + strings.ReplaceAll(file.Value.String(), "'", `'\''`) + "'"
	}
	notice(cmd, "For the log of the trial of %s v%d, run: %s", v.Model, v.Version, command)
}

func entriesFinalCommand() *cobra.Command {
	var undo bool
	cmd := actCommand("entries", "final VERSION", "Choose the version that counts for you", func(ctx context.Context, r *remote, args []string) error {
		if undo {
			return errOf(r.UnchooseFinal(ctx, args[0]))
		}
		return errOf(r.ChooseFinal(ctx, args[0]))
	})
	cmd.Long = `Your final version is the one that is marked, even if you send a newer one. At your
deadline it becomes your only one on the ladder, and your other entries leave it.
Until then you can choose another, or undo the choice.`
	cmd.Flags().BoolVar(&undo, "undo", false, "let your newest version in play count again")
	return cmd
}

// bringBack fails if the version that was named does not return with its entry.
func bringBack(ctx context.Context, r *remote, args []string) error {
	version, err := r.Version(ctx, args[0])
	if err != nil {
		return err
	}
	if _, err := r.ChangeModel(ctx, version.ModelID, client.ModelChange{Retired: new(false)}); err != nil {
		return err
	}
	if version, err = r.Version(ctx, args[0]); err == nil && version.RejectReason != "" {
		detail := fmt.Sprintf("%s is no longer retired, but v%d stays out: %s", version.Model, version.Version, version.RejectDetail)
		return &client.Error{Code: version.RejectReason, Detail: detail}
	}
	return err
}

func printSeatLog(cmd *cobra.Command, r *remote, args []string) error {
	seat, err := strconv.Atoi(args[1])
	if err != nil {
		return cli.Misusef("the seat is a number from 0, not %q", args[1])
	}
	log, err := r.Log(cmd.Context(), args[0], seat)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(log)
	}
	return err
}
