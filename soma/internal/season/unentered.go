package season

import (
	"context"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// This file has what may be done to a season only until a competitor enters it.

// startOver voids the matches that baselines played under other terms, and sends
// the baselines through admission again. Their replays still open.
func (t *Tx) startOver(ctx context.Context) error {
	if err := t.cancel(ctx, cancellation{Reason: "RULES_CHANGED", Statuses: unrated, Kinds: everyKind}); err != nil {
		return err
	}
	played, err := t.db.RatedMatchIDs(ctx, t.ID)
	if err != nil {
		return err
	}
	if _, err := t.void(ctx, played, "the season's rules changed"); err != nil {
		return err
	}
	baselines, err := t.db.Baselines(ctx, t.ID)
	if err != nil {
		return err
	}
	for _, row := range baselines {
		if err := t.readmit(ctx, row.Version); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) readmit(ctx context.Context, v db.Version) error {
	if !v.Status.Allows(lifecycle.Readmit) {
		return nil
	}
	v.Enabling = v.Enabling || v.Status == lifecycle.Active
	if err := t.remove(ctx, v, lifecycle.Readmit, "RULES_CHANGED"); err != nil {
		return err
	}
	return t.orderAdmission(ctx, v)
}

// Delete removes a season that no competitor has entered, with all that is its own.
func (t *Tx) Delete(ctx context.Context) error {
	switch entered, err := t.db.CompetitorEntered(ctx, t.ID); {
	case err != nil:
		return err
	case entered:
		return refusal.Conflict.New("season_entered", "a competitor has entered %s, so it stays; it can be closed, or made private", t.Slug)
	}
	// This waits for results that are being written and shuts out later ones, so that the delete sees every replay.
	if err := t.cancel(ctx, cancellation{Reason: "SEASON_DELETED", Statuses: unrated, Kinds: everyKind}); err != nil {
		return err
	}
	if err := t.db.DeleteSeason(ctx, t.ID); err != nil {
		return err
	}
	if err := t.service.ForgetList(ctx, t.conn, t.ID); err != nil {
		return err
	}
	return t.audit(ctx, "season.delete", client.SeasonID{Game: t.Game, Slug: t.Slug}.String(), map[string]any{"name": t.Name})
}
