package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

const (
	// lastOrders lets an upload that began in time announce itself in the database.
	lastOrders = 2 * time.Second
	// admissionGrace is how long a hard deadline waits for entries that came in time.
	admissionGrace = 24 * time.Hour

	seasonClosed = "SEASON_CLOSED"
)

// RequestClose stops entries and has the clock close the season, whatever its
// policy. Finals that have begun are played to their end first.
func RequestClose(ctx context.Context, t *season.Tx) error {
	if t.CloseRequestedAt != nil || t.ClosedAt != nil {
		return nil
	}
	t.CloseRequestedAt = &t.Now
	return t.Audit(ctx, "season.request_close", t.Slug, nil)
}

// windowOver reports whether the last deadline, extensions included, has passed,
// and no upload that may have met it is still on its way to the season.
func windowOver(ctx context.Context, t *season.Tx) (over bool, deadline time.Time, err error) {
	if season.State(t.Season, t.Now) != lifecycle.SeasonSettling {
		return false, deadline, nil
	}
	deadline, err = t.DB.LastDeadline(ctx, t.ID)
	if err != nil || !t.Now.After(deadline.Add(lastOrders)) {
		return false, deadline, err
	}
	underWay, err := t.DB.UploadUnderWay(ctx, deadline.Add(lastOrders))
	return !underWay, deadline, err
}

// CloseIfDue applies the closing policy. Content says that pairing has nothing left to do.
func CloseIfDue(ctx context.Context, t *season.Tx, content bool) error {
	running, scheduled, err := season.Rounds(ctx, t.DB, t.ID)
	if err != nil {
		return err
	}
	if running != nil && isFinals(*running) {
		if !content {
			return nil
		}
		return closeAfterFinals(ctx, t, *running)
	}
	if due, err := dueToClose(ctx, t, scheduled, content); err != nil || !due {
		return err
	}
	if err := fixField(ctx, t); err != nil {
		return err
	}
	round, err := finalsBeforeClose(ctx, t, scheduled)
	switch {
	case err != nil:
		return err
	case round != nil:
		return startRound(ctx, t, *round)
	}
	return closeSeason(ctx, t)
}

func dueToClose(ctx context.Context, t *season.Tx, scheduled []db.Round, content bool) (bool, error) {
	if t.CloseRequestedAt != nil {
		return true, nil
	}
	over, deadline, err := windowOver(ctx, t)
	if err != nil || !over || slices.ContainsFunc(scheduled, isFinals) {
		return false, err
	}
	state, err := t.DB.Unsettled(ctx, t.ID)
	settled := content && !state.Admitting && !state.Playing
	switch closure := t.Rules().Closure; closure.Policy {
	case "settle":
		return settled, err
	case "deadline":
		late := t.Now.Sub(deadline.AddDate(0, 0, closure.SettleGraceDays))
		return settled || late >= 0 && (!state.Admitting || late > admissionGrace), err
	}
	return false, err
}

// fixField settles for good which versions stand, and brings the hidden boards out.
func fixField(ctx context.Context, t *season.Tx) error {
	undecided, err := t.VersionsIn(ctx, lifecycle.Testing, lifecycle.Verified)
	err = season.Each(undecided, err, func(v db.Version) error {
		return roster.Reject(ctx, t, v, seasonClosed, "the season closed before it was judged")
	})
	if err != nil {
		return err
	}
	if err := roster.SeatChosen(ctx, t, true); err != nil {
		return err
	}
	return t.DB.RevealBoards(ctx, t.ID)
}

func closeSeason(ctx context.Context, t *season.Tx) error {
	if err := queue.Cancel(ctx, t, queue.Cancellation{Reason: seasonClosed, Statuses: queue.Unrated, Kinds: queue.LiveKinds}); err != nil {
		return err
	}
	if err := t.DB.DropSeasonChecks(ctx, &t.ID); err != nil {
		return err
	}
	if err := fixField(ctx, t); err != nil {
		return err
	}
	if _, err := t.DB.CancelRounds(ctx, t.ID, 0); err != nil {
		return err
	}
	if err := t.DB.EndRound(ctx, t.ID); err != nil {
		return err
	}
	t.ClosedAt = &t.Now
	if err := rating.FreezeStandings(ctx, t); err != nil {
		return err
	}
	return t.Audit(ctx, "season.close", t.Slug, nil)
}
