// Package roster moves versions on and off a season's table: by a trial, at their
// owner's or an admin's wish, or because nobody stands for them.
package roster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
)

const codeWithdrawn = "WITHDRAWN"

// Move is the one way in which a version's status goes forward. It saves nothing.
func Move(v *db.Version, transition lifecycle.Transition) (err error) {
	if v.Status, err = v.Status.After(transition); err != nil {
		return refusal.Conflict.New("version_not_in_play", "%v", err)
	}
	return nil
}

// SaveVersion writes a version's row. Its status must have come from [Move].
func SaveVersion(ctx context.Context, t *season.Tx, v db.Version) error {
	return t.DB.SaveVersion(ctx, db.SaveVersionParams{
		ID: v.ID, Status: v.Status, Enabling: v.Enabling, Class: v.Class, MaxWork: v.MaxWork, ParamCount: v.ParamCount, Work: v.Work,
		TensorsHash: v.TensorsHash, RejectCode: store.Text(v.RejectCode), RejectDetail: store.Text(v.RejectDetail),
		SuccessorID: v.SuccessorID, Chosen: v.Chosen, PromotedAt: v.PromotedAt, TrialID: v.TrialID, Trials: v.Trials,
		Formerly: v.Formerly,
	})
}

// Promote puts a version in the place of its model's active one.
func Promote(ctx context.Context, t *season.Tx, v db.Version, thinkMS float64) error {
	siblings, err := t.DB.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.ModelID == v.ModelID && s.Status == lifecycle.Active })
	if i < 0 {
		return Play(ctx, t, v, lifecycle.Promote, nil, thinkMS)
	}
	if err := supersede(ctx, t, siblings[i], v.ID); err != nil {
		return err
	}
	return Play(ctx, t, v, lifecycle.Promote, &siblings[i].ID, thinkMS)
}

func supersede(ctx context.Context, t *season.Tx, old db.Version, successor uuid.UUID) error {
	old.SuccessorID = &successor
	return Remove(ctx, t, old, lifecycle.Supersede, "SUPERSEDED")
}

// Play puts a version on the table. The first time, that is a line of the log.
func Play(ctx context.Context, t *season.Tx, v db.Version, transition lifecycle.Transition, predecessor *uuid.UUID, thinkMS float64) error {
	if err := Move(&v, transition); err != nil {
		return err
	}
	return putOnTable(ctx, t, v, predecessor, thinkMS)
}

func putOnTable(ctx context.Context, t *season.Tx, v db.Version, predecessor *uuid.UUID, thinkMS float64) error {
	v.Enabling, v.SuccessorID = false, nil
	t.RosterChanged = true
	v.PromotedAt = cmp.Or(v.PromotedAt, &t.Now)
	if err := SaveVersion(ctx, t, v); err != nil {
		return err
	}
	if err := queue.RedrawFinals(ctx, t); err != nil {
		return err
	}
	if rated, err := t.DB.SetRanked(ctx, v.ID, true); err != nil || rated > 0 {
		return err
	}
	err := t.DB.InsertRating(ctx, db.InsertRatingParams{VersionID: v.ID, SeasonID: t.ID, OwnerID: v.OwnerID, Class: v.Class, ThinkMS: thinkMS})
	if err != nil {
		return err
	}
	line := seasonlog.Line{Kind: seasonlog.Enter, Versions: []uuid.UUID{v.ID}}
	if predecessor != nil {
		line.Versions = append(line.Versions, *predecessor)
	}
	_, err = rating.Record(ctx, t, []seasonlog.Line{line}, nil)
	return err
}

// Remove takes a version off the table and out of the queue. Its matches that
// are running finish, and count.
func Remove(ctx context.Context, t *season.Tx, v db.Version, transition lifecycle.Transition, reason string) error {
	if err := Move(&v, transition); err != nil {
		return err
	}
	v.Chosen = v.Chosen && v.Status.Allows(lifecycle.Choose)
	if err := SaveVersion(ctx, t, v); err != nil {
		return err
	}
	if err := t.DB.DropChecksOf(ctx, v.ID); err != nil {
		return err
	}
	rated, err := t.DB.SetRanked(ctx, v.ID, false)
	if err != nil {
		return err
	}
	t.RosterChanged = t.RosterChanged || rated > 0
	return queue.Cancel(ctx, t, queue.Cancellation{Reason: reason, Statuses: queue.Unclaimed, Kinds: queue.LiveKinds, VersionID: &v.ID})
}

// Reject ends the life of a version that waits, and notes why for its owner.
func Reject(ctx context.Context, t *season.Tx, v db.Version, code, detail string) error {
	v.RejectCode, v.RejectDetail = code, detail
	return Remove(ctx, t, v, lifecycle.Reject, "REJECTED")
}

// Withdraw takes a version out of the season for good, at the actor's wish. Its results stay.
func Withdraw(ctx context.Context, t *season.Tx, id uuid.UUID) error {
	v, err := t.DB.Version(ctx, id)
	if err == nil {
		err = t.RequireLive()
	}
	switch {
	case err != nil || v.Status == lifecycle.Withdrawn:
		return err
	case !season.HasPlace(v):
		return refusal.Conflict.New("version_not_in_play", "the version is %s", v.Status)
	}
	if err := entrant.CheckSay(ctx, t.DB, t.Season, t.Actor, v); err != nil {
		return err
	}
	if stuck, err := lacksRuntime(ctx, t, v); err != nil {
		return err
	} else if stuck {
		return retract(ctx, t, v, lifecycle.Withdraw, CodeNoRuntime, "its owner withdrew it while the server could not get its runtime ready, so it costs no quota")
	}
	return retract(ctx, t, v, lifecycle.Withdraw, codeWithdrawn, "its owner withdrew it")
}

// CodeNoRuntime marks a script that was withdrawn when it could not be tried.
const CodeNoRuntime = "RUNTIME_UNAVAILABLE"

func lacksRuntime(ctx context.Context, t *season.Tx, v db.Version) (bool, error) {
	if v.Status != lifecycle.Testing && v.Status != lifecycle.Verified {
		return false, nil
	}
	pinned, err := t.DB.SeasonRuntimes(ctx, []uuid.UUID{t.ID})
	return slices.ContainsFunc(pinned, func(p db.SeasonRuntimesRow) bool { return p.Kind == v.Kind && p.State == lifecycle.RuntimeUnavailable }), err
}

// retract withdraws or disqualifies a version, and notes what it was for [restore].
func retract(ctx context.Context, t *season.Tx, v db.Version, transition lifecycle.Transition, code, detail string) error {
	v.Formerly = append(v.Formerly, lifecycle.Former{Status: v.Status, Chosen: v.Chosen, Code: v.RejectCode, Detail: v.RejectDetail})
	v.RejectCode, v.RejectDetail = code, detail
	if transition == lifecycle.Disqualify {
		return Remove(ctx, t, v, transition, codeDisqualified)
	}
	return Remove(ctx, t, v, transition, "SEAT_LEFT")
}

// undone returns a version as it was before it was last taken out.
func undone(v db.Version) (_ db.Version, err error) {
	if len(v.Formerly) == 0 {
		return v, fmt.Errorf("version %s has no earlier status", v.ID)
	}
	former := v.Formerly[len(v.Formerly)-1]
	v.Formerly = v.Formerly[:len(v.Formerly)-1]
	v.Chosen, v.RejectCode, v.RejectDetail = former.Chosen, former.Code, former.Detail
	v.Status, err = v.Status.Undo(former.Status)
	return v, err
}

// restore undoes the last [retract]. A version whose place has been taken since is left withdrawn, and says why.
func restore(ctx context.Context, t *season.Tx, out db.Version) error {
	v, err := undone(out)
	if err != nil {
		return err
	}
	err = putBack(ctx, t, v)
	if refused, ok := refusal.As(err); ok {
		return retract(ctx, t, v, lifecycle.Withdraw, codeWithdrawn, "it could not come back: "+refused.Detail)
	}
	return err
}

// putBack saves an [undone] version, with its old rating. It changes nothing if it refuses.
func putBack(ctx context.Context, t *season.Tx, v db.Version) error {
	siblings, err := t.DB.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	if err != nil {
		return err
	}
	v.Chosen = v.Chosen && !slices.ContainsFunc(siblings, func(s db.Version) bool { return s.Chosen })
	if !v.Status.Entered() {
		return SaveVersion(ctx, t, v)
	}
	if err := entrant.CheckRoom(ctx, t.DB, t.Season, v.OwnerID, v.ModelID, siblings); err != nil {
		return err
	}
	siblings = slices.DeleteFunc(siblings, func(s db.Version) bool { return s.ModelID != v.ModelID || !s.Status.Entered() })
	if v.Status.Waiting() {
		return resumeJudging(ctx, t, v, siblings)
	}
	if i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.Status == lifecycle.Active }); i >= 0 {
		return supersede(ctx, t, v, siblings[i].ID)
	}
	return putOnTable(ctx, t, v, nil, 0)
}

// resumeJudging sends a version on to admission or to a new trial. Siblings are those of its model that play or wait.
func resumeJudging(ctx context.Context, t *season.Tx, v db.Version, siblings []db.Version) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	if i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.Status.Waiting() || s.Number > v.Number }); i >= 0 {
		return refusal.Conflict.New("version_in_flight", "version %d has taken its place", siblings[i].Number)
	}
	v.TrialID = nil
	if err := SaveVersion(ctx, t, v); err != nil || v.Status == lifecycle.Verified {
		return err
	}
	return queue.OrderAdmission(ctx, t, v)
}
