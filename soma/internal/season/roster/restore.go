package roster

import (
	"context"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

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
