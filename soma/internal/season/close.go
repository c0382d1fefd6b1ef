package season

import (
	"context"
	"slices"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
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
func (t *Tx) RequestClose(ctx context.Context) error {
	if t.CloseRequestedAt != nil || t.ClosedAt != nil {
		return nil
	}
	t.CloseRequestedAt = &t.Now
	return t.audit(ctx, "season.request_close", t.Slug, nil)
}

// windowOver reports whether the last deadline, extensions included, has passed,
// and no upload that may have met it is still on its way to the season.
func (t *Tx) windowOver(ctx context.Context) (over bool, deadline time.Time, err error) {
	if State(t.Season, t.Now) != lifecycle.SeasonSettling {
		return false, deadline, nil
	}
	deadline, err = t.db.LastDeadline(ctx, t.ID)
	if err != nil || !t.Now.After(deadline.Add(lastOrders)) {
		return false, deadline, err
	}
	underWay, err := t.db.UploadUnderWay(ctx, deadline.Add(lastOrders))
	return !underWay, deadline, err
}

// closeIfDue applies the closing policy. Content says that pairing has nothing left to do.
func (t *Tx) closeIfDue(ctx context.Context, content bool) error {
	running, scheduled, err := t.rounds(ctx)
	if err != nil {
		return err
	}
	if running != nil && isFinals(*running) {
		if !content {
			return nil
		}
		return t.closeAfterFinals(ctx, *running)
	}
	if due, err := t.dueToClose(ctx, scheduled, content); err != nil || !due {
		return err
	}
	if err := t.fixField(ctx); err != nil {
		return err
	}
	round, err := t.finalsBeforeClose(ctx, scheduled)
	switch {
	case err != nil:
		return err
	case round != nil:
		return t.startRound(ctx, *round)
	}
	return t.close(ctx)
}

func (t *Tx) dueToClose(ctx context.Context, scheduled []db.Round, content bool) (bool, error) {
	if t.CloseRequestedAt != nil {
		return true, nil
	}
	over, deadline, err := t.windowOver(ctx)
	if err != nil || !over || slices.ContainsFunc(scheduled, isFinals) {
		return false, err
	}
	state, err := t.db.Unsettled(ctx, t.ID)
	settled := content && !state.Admitting && !state.Playing
	switch closure := t.rules().Closure; closure.Policy {
	case "settle":
		return settled, err
	case "deadline":
		late := t.Now.Sub(deadline.AddDate(0, 0, closure.SettleGraceDays))
		return settled || late >= 0 && (!state.Admitting || late > admissionGrace), err
	}
	return false, err
}

// fixField settles for good which versions stand, and brings the hidden boards out.
func (t *Tx) fixField(ctx context.Context) error {
	undecided, err := t.versionsIn(ctx, lifecycle.Testing, lifecycle.Verified)
	if err != nil {
		return err
	}
	for _, v := range undecided {
		if err := t.reject(ctx, v, seasonClosed, "the season closed before it was judged"); err != nil {
			return err
		}
	}
	if err := t.seatChosen(ctx, true); err != nil {
		return err
	}
	return t.db.RevealBoards(ctx, t.ID)
}

func (t *Tx) close(ctx context.Context) error {
	if err := t.cancel(ctx, cancellation{Reason: seasonClosed, Statuses: unrated, Kinds: liveKinds}); err != nil {
		return err
	}
	if err := t.db.DropSeasonChecks(ctx, &t.ID); err != nil {
		return err
	}
	if err := t.fixField(ctx); err != nil {
		return err
	}
	if _, err := t.db.CancelRounds(ctx, t.ID, 0); err != nil {
		return err
	}
	if err := t.db.EndRound(ctx, t.ID); err != nil {
		return err
	}
	t.ClosedAt = &t.Now
	if err := t.freezeStandings(ctx); err != nil {
		return err
	}
	return t.audit(ctx, "season.close", t.Slug, nil)
}
