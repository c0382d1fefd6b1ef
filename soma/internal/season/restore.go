package season

import (
	"context"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

// retract withdraws or disqualifies a version, and notes what it was for [Tx.restore].
func (t *Tx) retract(ctx context.Context, v db.Version, transition lifecycle.Transition, code, detail string) error {
	v.Formerly = append(v.Formerly, lifecycle.Former{Status: v.Status, Chosen: v.Chosen, Code: v.RejectCode, Detail: v.RejectDetail})
	v.RejectCode, v.RejectDetail = code, detail
	if transition == lifecycle.Disqualify {
		return t.remove(ctx, v, transition, codeDisqualified)
	}
	return t.remove(ctx, v, transition, "SEAT_LEFT")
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

// restore undoes the last [Tx.retract]. A version whose place has been taken since is left withdrawn, and says why.
func (t *Tx) restore(ctx context.Context, out db.Version) error {
	v, err := undone(out)
	if err != nil {
		return err
	}
	err = t.putBack(ctx, v)
	if refused, ok := refusal.As(err); ok {
		return t.retract(ctx, v, lifecycle.Withdraw, codeWithdrawn, "it could not come back: "+refused.Detail)
	}
	return err
}

// putBack saves an [undone] version, with its old rating. It changes nothing if it refuses.
func (t *Tx) putBack(ctx context.Context, v db.Version) error {
	siblings, err := t.db.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	if err != nil {
		return err
	}
	v.Chosen = v.Chosen && !slices.ContainsFunc(siblings, func(s db.Version) bool { return s.Chosen })
	if !v.Status.Entered() {
		return t.saveVersion(ctx, v)
	}
	if err := checkRoom(ctx, t.db, t.Season, v.OwnerID, v.ModelID, siblings); err != nil {
		return err
	}
	siblings = slices.DeleteFunc(siblings, func(s db.Version) bool { return s.ModelID != v.ModelID || !s.Status.Entered() })
	if v.Status.Waiting() {
		return t.resumeJudging(ctx, v, siblings)
	}
	if i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.Status == lifecycle.Active }); i >= 0 {
		return t.supersede(ctx, v, siblings[i].ID)
	}
	return t.rank(ctx, v, nil, 0)
}

// resumeJudging sends a version on to admission or to a new trial. Siblings are those of its model that play or wait.
func (t *Tx) resumeJudging(ctx context.Context, v db.Version, siblings []db.Version) error {
	if err := t.requireLive(); err != nil {
		return err
	}
	if i := slices.IndexFunc(siblings, func(s db.Version) bool { return s.Status.Waiting() || s.Number > v.Number }); i >= 0 {
		return refusal.Conflict.New("version_in_flight", "version %d has taken its place", siblings[i].Number)
	}
	v.TrialID = nil
	if err := t.saveVersion(ctx, v); err != nil || v.Status == lifecycle.Verified {
		return err
	}
	return t.orderAdmission(ctx, v)
}
