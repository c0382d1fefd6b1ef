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
	return seasonAct("", "reinstate GAME/SEASON ID", "Lift a disqualification; its voided matches stay void",
		func(ctx context.Context, r *remote, id client.SeasonID, args []string) error {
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
