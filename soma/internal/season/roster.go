package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
)

const codeWithdrawn = "WITHDRAWN"

// inSeason reports whether a version plays, waits to, or is chosen to.
func inSeason(v db.Version) bool { return v.Status.Entered() || v.Chosen }

// move is the one way in which a version's status goes forward. It saves nothing.
func move(v *db.Version, transition lifecycle.Transition) (err error) {
	if v.Status, err = v.Status.After(transition); err != nil {
		return refusal.Conflict.New("version_not_in_play", "%v", err)
	}
	return nil
}

func (t *Tx) versionsIn(ctx context.Context, statuses ...lifecycle.VersionStatus) ([]db.Version, error) {
	return t.db.VersionsIn(ctx, t.ID, lifecycle.Texts(statuses))
}

func (t *Tx) saveVersion(ctx context.Context, v db.Version) error {
	return t.db.SaveVersion(ctx, db.SaveVersionParams{
		ID: v.ID, Status: v.Status, Enabling: v.Enabling, Class: v.Class, MaxWork: v.MaxWork, ParamCount: v.ParamCount, Work: v.Work,
		TensorsHash: v.TensorsHash, RejectCode: store.Text(v.RejectCode), RejectDetail: store.Text(v.RejectDetail),
		SuccessorID: v.SuccessorID, Chosen: v.Chosen, PromotedAt: v.PromotedAt, TrialID: v.TrialID, Trials: v.Trials,
		Formerly: v.Formerly,
	})
}

// promote puts a version in the place of its model's active one.
func (t *Tx) promote(ctx context.Context, v db.Version, thinkMS float64) error {
	siblings, err := t.db.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.ModelID == v.ModelID && s.Status == lifecycle.Active })
	if i < 0 {
		return t.play(ctx, v, lifecycle.Promote, nil, thinkMS)
	}
	if err := t.supersede(ctx, siblings[i], v.ID); err != nil {
		return err
	}
	return t.play(ctx, v, lifecycle.Promote, &siblings[i].ID, thinkMS)
}

func (t *Tx) supersede(ctx context.Context, old db.Version, successor uuid.UUID) error {
	old.SuccessorID = &successor
	return t.remove(ctx, old, lifecycle.Supersede, "SUPERSEDED")
}

// play puts a version on the table. The first time, that is a line of the log.
func (t *Tx) play(ctx context.Context, v db.Version, transition lifecycle.Transition, predecessor *uuid.UUID, thinkMS float64) error {
	if err := move(&v, transition); err != nil {
		return err
	}
	return t.rank(ctx, v, predecessor, thinkMS)
}

func (t *Tx) rank(ctx context.Context, v db.Version, predecessor *uuid.UUID, thinkMS float64) error {
	v.Enabling, v.SuccessorID = false, nil
	t.rosterChanged = true
	if v.PromotedAt == nil {
		v.PromotedAt = &t.Now
	}
	if err := t.saveVersion(ctx, v); err != nil {
		return err
	}
	if err := t.welcomeFinalist(ctx); err != nil {
		return err
	}
	if rated, err := t.db.SetRanked(ctx, v.ID, true); err != nil || rated > 0 {
		return err
	}
	err := t.db.InsertRating(ctx, db.InsertRatingParams{VersionID: v.ID, SeasonID: t.ID, OwnerID: v.OwnerID, Class: v.Class, ThinkMS: thinkMS})
	if err != nil {
		return err
	}
	line := seasonlog.Line{Kind: seasonlog.Enter, Versions: []uuid.UUID{v.ID}}
	if predecessor != nil {
		line.Versions = append(line.Versions, *predecessor)
	}
	_, err = t.record(ctx, []seasonlog.Line{line}, nil)
	return err
}

// remove takes a version off the table and out of the queue. Its matches that
// are running finish, and count.
func (t *Tx) remove(ctx context.Context, v db.Version, transition lifecycle.Transition, reason string) error {
	if err := move(&v, transition); err != nil {
		return err
	}
	v.Chosen = v.Chosen && v.Status.Allows(lifecycle.Choose)
	if err := t.saveVersion(ctx, v); err != nil {
		return err
	}
	if err := t.db.DropChecksOf(ctx, v.ID); err != nil {
		return err
	}
	rated, err := t.db.SetRanked(ctx, v.ID, false)
	if err != nil {
		return err
	}
	t.rosterChanged = t.rosterChanged || rated > 0
	return t.cancel(ctx, cancellation{Reason: reason, Statuses: waiting, Kinds: liveKinds, VersionID: &v.ID})
}

func (t *Tx) reject(ctx context.Context, v db.Version, code, detail string) error {
	v.RejectCode, v.RejectDetail = code, detail
	return t.remove(ctx, v, lifecycle.Reject, "REJECTED")
}

// Withdraw takes a version out of the season for good, at the actor's wish. Its results stay.
func (t *Tx) Withdraw(ctx context.Context, id uuid.UUID) error {
	v, err := t.db.Version(ctx, id)
	if err == nil {
		err = t.requireLive()
	}
	switch {
	case err != nil || v.Status == lifecycle.Withdrawn:
		return err
	case !inSeason(v):
		return refusal.Conflict.New("version_not_in_play", "the version is %s", v.Status)
	}
	if err := checkSay(ctx, t.db, t.Season, t.Actor, v); err != nil {
		return err
	}
	return t.retract(ctx, v, lifecycle.Withdraw, codeWithdrawn, "its owner withdrew it")
}
