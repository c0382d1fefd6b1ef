package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/soma/client"
)

func seasonDisqualifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disqualify VERSION | GAME/SEASON HANDLE",
		Short: "Take a version, an entry or a participant out, and void their matches",
		Long: `Disqualify takes out one version, or with --entry every version of its entry.
Given a season and a handle, it takes out that person or team with all their entries.
The marks show it, and only an admin can lift it, with "rung season reinstate".`,
		Example: "  rung season disqualify VERSION --entry --reason \"copied\"\n  rung season disqualify ants/spring ada --reason \"copied\"",
		Args:    cobra.RangeArgs(1, 2),
	}
	var order client.NewDisqualification
	wholeEntry := cmd.Flags().Bool("entry", false, "disqualify the version's whole entry")
	return withRemote(needsReason(cmd, &order.Reason), func(cmd *cobra.Command, r *remote, args []string) error {
		season, err := aimDisqualification(cmd.Context(), r, args, *wholeEntry, &order)
		if err == nil {
			_, err = r.AddDisqualification(cmd.Context(), season, order)
		}
		return err
	})
}

// aimDisqualification fills in what an order is of, and returns its season.
func aimDisqualification(ctx context.Context, r *remote, args []string, wholeEntry bool, order *client.NewDisqualification) (client.SeasonID, error) {
	if len(args) == 2 {
		if wholeEntry {
			return client.SeasonID{}, cli.Misusef("--entry goes with a VERSION; a participant is disqualified with all their entries")
		}
		order.Participant = args[1]
		return parseSeason(args[0])
	}
	v, err := r.Version(ctx, args[0])
	if wholeEntry {
		order.ModelID = v.ModelID
	} else {
		order.VersionID = v.VersionID
	}
	return client.SeasonID{Game: v.Game, Slug: v.Season}, err
}

func seasonDisqualifiedCommand() *cobra.Command {
	return seasonList("disqualified", "List the disqualifications in force", (*remote).Disqualifications,
		[]any{"ID", "SCOPE", "OWNER", "MODEL", "REASON"}, func(d client.Disqualification) []any {
			model := d.Model
			if d.Version > 0 {
				model = fmt.Sprintf("%s v%d", d.Model, d.Version)
			}
			return []any{d.DisqualificationID, d.Scope, cmp.Or(d.OwnerName, d.Owner), model, d.Reason}
		})
}

func seasonReinstateCommand() *cobra.Command {
	return seasonAct("season", "reinstate GAME/SEASON ID", "Lift a disqualification; its voided matches stay void",
		func(r *remote, ctx context.Context, id client.SeasonID, args []string) error {
			return r.Reinstate(ctx, id, args[0])
		})
}

func seasonCopiesCommand() *cobra.Command {
	return seasonList("copies", "List who sent another's weights, and whose", (*remote).Copies,
		[]any{"SENT BY", "MATCHED", "OF", "VERSION"}, func(c client.Copy) []any {
			if c.Original == nil {
				return []any{cmp.Or(c.OwnerName, c.Owner), "an entry in a season that you cannot see", "", ""}
			}
			return []any{cmp.Or(c.OwnerName, c.Owner), fmt.Sprintf("%s v%d", c.Original.Model, c.Original.Version), cmp.Or(c.Original.OwnerName, c.Original.Owner), c.Original.VersionID}
		})
}

// needsReason adds the flag --reason, which must be given.
func needsReason(cmd *cobra.Command, reason *string) *cobra.Command {
	cmd.Flags().StringVar(reason, "reason", "", "why, for the audit log and for those affected")
	return required(cmd, "reason")
}

func seasonVoidCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use: "void GAME/SEASON [MATCH...]", Short: "Take matches out of the ratings, which are then recomputed",
		Example: `  rung season void ants/spring --board cave --reason "seat 0 starts beside food"`,
	})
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
		return showLine(cmd, voided, "Voided %d matches.", voided.Voided)
	})
}

func seasonPatchCommand() *cobra.Command {
	var patch client.EnginePatch
	cmd := seasonAct("season", "patch GAME/SEASON ENGINE", "Move a running season to the uploaded engine of that digest",
		func(r *remote, ctx context.Context, id client.SeasonID, args []string) error {
			patch.EngineDigest = args[0]
			return errOf(r.PatchEngine(ctx, id, patch))
		})
	cmd.Example += ` --void --reason "hills could not be razed"`
	cmd.Flags().BoolVar(&patch.Void, "void", false, "also void the matches that other engines played")
	return needsReason(cmd, &patch.Reason)
}
