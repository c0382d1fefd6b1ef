package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/soma/client"
)

// needsReason adds the flag --reason, which must be given.
func needsReason(cmd *cobra.Command, reason *string) *cobra.Command {
	cmd.Flags().StringVar(reason, "reason", "", "why, for the audit log and for those affected")
	_ = cmd.MarkFlagRequired("reason") // It fails only for a flag that does not exist.
	return cmd
}

func seasonVoidCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "void GAME/SEASON [MATCH...]", Short: "Take matches out of the ratings, which are then recomputed",
		Example: `  rung season void ants/spring --board cave --reason "seat 0 starts beside food"`, Args: cobra.MinimumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	var voiding client.Voiding
	cmd.Flags().StringVar(&voiding.Map, "board", "", "void every match on the board with this `ID`")
	return inSeason(needsReason(cmd, &voiding.Reason), func(cmd *cobra.Command, r *remote, id client.SeasonID, matches []string) error {
		if voiding.Matches = matches; len(matches) == 0 && voiding.Map == "" {
			return cli.Misusef("name some matches, or a --board")
		}
		voided, err := r.Void(cmd.Context(), id, voiding)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, voided)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Voided %d matches.\n", voided.Voided)
		return nil
	})
}

func seasonPatchCommand() *cobra.Command {
	var patch client.EnginePatch
	cmd := seasonAct("", "patch GAME/SEASON ENGINE", "Move a running season to the uploaded engine of that digest",
		func(ctx context.Context, r *remote, id client.SeasonID, args []string) error {
			patch.EngineDigest = args[0]
			_, err := r.PatchEngine(ctx, id, patch)
			return err
		})
	cmd.Example += ` --void --reason "hills could not be razed"`
	cmd.Flags().BoolVar(&patch.Void, "void", false, "also void the matches that other engines played")
	return needsReason(cmd, &patch.Reason)
}
