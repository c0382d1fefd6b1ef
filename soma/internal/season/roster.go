package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/ledger"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/db"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func inPlayOrWaiting(v db.Version) bool { return v.Status.Entered() }

// move is the one way in which a version's status goes forward. It saves nothing.
func move(v *db.Version, transition ladder.Transition) (err error) {
	if v.Status, err = v.Status.After(transition); err != nil {
		return web.Conflict("version_not_in_play", "%v", err)
	}
	return nil
}

func (t *Tx) saveVersion(ctx context.Context, v db.Version) error {
	return t.db.SaveVersion(ctx, db.SaveVersionParams{
		ID: v.ID, Status: v.Status, Enabling: v.Enabling, Class: v.Class, MaxWork: v.MaxWork, ParamCount: v.ParamCount, Work: v.Work,
		TensorsHash: v.TensorsHash, RejectCode: store.Text(v.RejectCode), RejectDetail: store.Text(v.RejectDetail),
		SuccessorID: v.SuccessorID, Chosen: v.Chosen, PromotedAt: v.PromotedAt, TrialID: v.TrialID, Trials: v.Trials,
	})
}

// promote puts a version in the place of its model's active one.
func (t *Tx) promote(ctx context.Context, v db.Version, thinkMS float64) error {
	siblings, err := t.db.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.ModelID == v.ModelID && s.Status == ladder.Active })
	if i < 0 {
		return t.play(ctx, v, ladder.Promote, nil, thinkMS)
	}
	if err := t.supersede(ctx, siblings[i], v.ID); err != nil {
		return err
	}
	return t.play(ctx, v, ladder.Promote, &siblings[i].ID, thinkMS)
}

func (t *Tx) supersede(ctx context.Context, old db.Version, successor uuid.UUID) error {
	old.SuccessorID = &successor
	return t.remove(ctx, old, ladder.Supersede, "SUPERSEDED")
}

// play puts a version on the table. The first time, that is a line of the log.
func (t *Tx) play(ctx context.Context, v db.Version, transition ladder.Transition, predecessor *uuid.UUID, thinkMS float64) error {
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
	if rated, err := t.db.SetRanked(ctx, v.ID, true); err != nil || rated > 0 {
		return err
	}
	err := t.db.InsertRating(ctx, db.InsertRatingParams{VersionID: v.ID, SeasonID: t.ID, OwnerID: v.OwnerID, Class: v.Class, ThinkMS: thinkMS})
	if err != nil {
		return err
	}
	line := ledger.Line{Kind: ledger.Enter, Versions: []uuid.UUID{v.ID}}
	if predecessor != nil {
		line.Versions = append(line.Versions, *predecessor)
	}
	_, err = t.record(ctx, []ledger.Line{line}, nil)
	return err
}

// remove takes a version off the table and out of the queue. Its matches that
// are running finish, and count.
func (t *Tx) remove(ctx context.Context, v db.Version, transition ladder.Transition, reason string) error {
	if err := move(&v, transition); err != nil {
		return err
	}
	v.Chosen = v.Chosen && v.Status.Allows(ladder.Choose)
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
	return t.cancel(ctx, db.CancelMatchesParams{Reason: reason, Statuses: waiting, Kinds: liveKinds, VersionID: &v.ID})
}

func (t *Tx) reject(ctx context.Context, v db.Version, code, detail string) error {
	v.RejectCode, v.RejectDetail = code, detail
	return t.remove(ctx, v, ladder.Reject, "REJECTED")
}

// Withdraw takes a version out of the season for good. Its results stay.
func (t *Tx) Withdraw(ctx context.Context, id uuid.UUID) error {
	v, err := t.db.Version(ctx, id)
	if err == nil {
		err = t.requireLive()
	}
	switch {
	case err != nil || v.Status == ladder.Withdrawn:
		return err
	case !inPlayOrWaiting(v) && !v.Chosen:
		return web.Conflict("version_not_in_play", "the version is %s", v.Status)
	}
	v.RejectCode, v.RejectDetail = "WITHDRAWN", "its owner withdrew it"
	return t.remove(ctx, v, ladder.Withdraw, "SEAT_LEFT")
}

// Choose makes a version the one that counts for its owner: in gauntlets at
// once, and on the table from the owner's deadline.
func (t *Tx) Choose(ctx context.Context, id, user uuid.UUID) error {
	v, err := t.db.Version(ctx, id)
	if err != nil {
		return err
	}
	if err := CheckDoor(ctx, t.db, t.Season, Applicant{User: user, Owner: v.OwnerID, At: t.Now}); err != nil {
		return err
	}
	if err := move(&v, ladder.Choose); err != nil {
		return err
	}
	switch model, err := t.db.Model(ctx, v.ModelID); {
	case err != nil:
		return err
	case model.RetiredAt != nil:
		return web.Conflict("model_retired", "%s is retired", model.Name)
	}
	if err := t.db.Unchoose(ctx, t.ID, v.OwnerID); err != nil {
		return err
	}
	v.Chosen = true
	return t.saveVersion(ctx, v)
}

// seatChosen leaves each owner whose deadline has passed, or regardless of that,
// with only their chosen version in play.
func (t *Tx) seatChosen(ctx context.Context, regardless bool) error {
	chosen, err := t.db.ChosenToSeat(ctx, t.ID, regardless)
	if err != nil {
		return err
	}
	for _, v := range chosen {
		siblings, err := t.db.VersionsOfOwner(ctx, v.OwnerID, t.ID)
		if err != nil {
			return err
		}
		for _, sibling := range siblings {
			if sibling.Status != ladder.Active || sibling.ID == v.ID {
				continue
			}
			if err := t.supersede(ctx, sibling, v.ID); err != nil {
				return err
			}
		}
		if err := t.play(ctx, v, ladder.Seat, nil, 0); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) activate(ctx context.Context, baseline db.Version, predecessor *uuid.UUID, thinkMS float64) error {
	return t.play(ctx, baseline, ladder.Enable, predecessor, thinkMS)
}
