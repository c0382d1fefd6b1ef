package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/soma/client"
)

func entriesCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use:     "entries",
		Short:   "List what you have submitted; withdraw, retire or choose your final version",
		Example: "  rung entries\n  rung entries final VERSION",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, r *remote, _ []string) ([]client.Version, error) {
		list, err := r.MyVersions(ctx, client.Page{Limit: 200})
		return list.Versions, err
	}, []any{"VERSION", "SEASON", "MODEL", "STATE", "RATING", "NOTE"}, func(v client.Version) []any {
		rating, state := "", v.Phase
		if len(v.Ratings) > 0 {
			rating = fmt.Sprintf("%.1f", v.Ratings[0].Rating)
		}
		if v.Final {
			state += ", final"
		}
		if v.RejectReason != "" {
			state += ": " + v.RejectReason
		}
		return []any{v.VersionID, v.Game + "/" + v.Season, fmt.Sprintf("%s v%d", v.Model, v.Version), state, rating, v.Note}
	})
	cmd.AddCommand(
		actCommand("entries", "withdraw VERSION", "Take a version out of its season", func(ctx context.Context, r *remote, args []string) error {
			_, err := r.Withdraw(ctx, args[0])
			return err
		}),
		actCommand("entries", "final VERSION", "Choose the version that counts for you", func(ctx context.Context, r *remote, args []string) error {
			_, err := r.ChooseFinal(ctx, args[0])
			return err
		}),
		actCommand("entries", "retire VERSION", "Retire a version's model, in every season", func(ctx context.Context, r *remote, args []string) error {
			version, err := r.Version(ctx, args[0])
			if err == nil {
				_, err = r.ChangeModel(ctx, version.ModelID, client.ModelChange{Retired: new(true)})
			}
			return err
		}),
		withRemote(&cobra.Command{
			Use:     "log MATCH SEAT",
			Short:   "Print what your program wrote to standard error in a match",
			Example: "  rung entries log MATCH 0",
			Args:    cobra.ExactArgs(2),
		}, printSeatLog),
	)
	return cmd
}

func printSeatLog(cmd *cobra.Command, r *remote, args []string) error {
	seat, err := strconv.Atoi(args[1])
	if err != nil {
		return misusef("the seat is a number from 0, not %q", args[1])
	}
	log, err := r.Log(cmd.Context(), args[0], seat)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(log)
	}
	return err
}
