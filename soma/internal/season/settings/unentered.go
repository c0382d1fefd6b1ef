package settings

import (
	"context"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// This file has what may be done to a season only until a competitor enters it.

// startOver voids the matches that baselines played under other terms, and sends
// the baselines through admission again. Their replays still open.
func startOver(ctx context.Context, t *season.Tx) error {
	if err := queue.Cancel(ctx, t, queue.Cancellation{Reason: "RULES_CHANGED", Statuses: queue.Unrated, Kinds: queue.EveryKind}); err != nil {
		return err
	}
	played, err := t.DB.RatedMatchIDs(ctx, t.ID)
	if err != nil {
		return err
	}
	if _, err := rating.Void(ctx, t, played, "the season's rules changed"); err != nil {
		return err
	}
	baselines, err := t.DB.Baselines(ctx, t.ID)
	return season.Each(baselines, err, func(row db.BaselinesRow) error { return readmit(ctx, t, row.Version) })
}

func readmit(ctx context.Context, t *season.Tx, v db.Version) error {
	if !v.Status.Allows(lifecycle.Readmit) {
		return nil
	}
	v.Enabling = v.Enabling || v.Status == lifecycle.Active
	if err := roster.Remove(ctx, t, v, lifecycle.Readmit, "RULES_CHANGED"); err != nil {
		return err
	}
	return queue.OrderAdmission(ctx, t, v)
}

// Delete removes a season that no competitor has entered, with all that is its own.
func Delete(ctx context.Context, t *season.Tx) error {
	switch entered, err := t.DB.CompetitorEntered(ctx, t.ID); {
	case err != nil:
		return err
	case entered:
		return refusal.Conflict.New("season_entered", "a competitor has entered %s, so it stays; it can be closed, or made private", t.Slug)
	}
	// This waits for results that are being written and shuts out later ones, so that the delete sees every replay.
	if err := queue.Cancel(ctx, t, queue.Cancellation{Reason: "SEASON_DELETED", Statuses: queue.Unrated, Kinds: queue.EveryKind}); err != nil {
		return err
	}
	if err := t.DB.DeleteSeason(ctx, t.ID); err != nil {
		return err
	}
	if err := t.Service.ForgetList(ctx, t.Conn, t.ID); err != nil {
		return err
	}
	return t.Audit(ctx, "season.delete", client.SeasonID{Game: t.Game, Slug: t.Slug}.String(), map[string]any{"name": t.Name})
}
