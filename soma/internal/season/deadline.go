package season

import (
	"context"
	"time"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
)

// checkDeadline lets a deadline move later, or earlier as far as the present.
func (t *Tx) checkDeadline(ctx context.Context, from, to time.Time) error {
	if to.Equal(from) {
		return nil
	}
	if err := t.requireExtendable(ctx); err != nil {
		return err
	}
	if to.Before(from) && !to.After(t.Now) {
		return refusal.Invalid.New("deadline_past", "%s has passed; the deadline is %s, and can move earlier only to a time that is yet to come",
			t.Spec.ShowDeadline(to), t.Spec.ShowDeadline(from))
	}
	return nil
}

func (t *Tx) requireExtendable(ctx context.Context) error {
	if err := t.requireLive(); err != nil {
		return err
	}
	running, _, err := t.rounds(ctx)
	if err == nil && running != nil && running.Kind == lifecycle.Finals {
		return refusal.Conflict.New("finals_started", "the finals have begun")
	}
	return err
}

// Extend moves the deadline: for the user or team with a handle, or with none for all.
func (t *Tx) Extend(ctx context.Context, handle string, until time.Time) error {
	if until = until.UTC().Truncate(time.Microsecond); until.Year() > 9999 {
		return refusal.Invalid.New("invalid_request", "until must be before the year 10000")
	}
	if err := t.requireExtendable(ctx); err != nil {
		return err
	}
	if handle != "" {
		return t.extendFor(ctx, handle, until)
	}
	old := t.Spec
	if err := t.checkDeadline(ctx, old.SubmissionsCloseAt, until); err != nil {
		return err
	}
	t.Spec.SubmissionsCloseAt = until
	if err := t.Spec.Validate(); err != nil {
		return invalidSeason(err)
	}
	return t.auditExtension(ctx, t.Slug, old.SubmissionsCloseAt, until)
}

// extendFor gives a participant a deadline of their own. The season's own takes it away.
func (t *Tx) extendFor(ctx context.Context, handle string, until time.Time) error {
	common := t.Spec.SubmissionsCloseAt
	if until.Before(common) {
		return refusal.Invalid.New("not_later", "one participant's deadline cannot be before the season's, which is %s", t.Spec.ShowDeadline(common))
	}
	user, err := t.participant(ctx, handle)
	if err != nil {
		return err
	}
	before, _, err := Deadline(ctx, t.db, t.Season, Applicant{User: user.ID, Owner: user.ID})
	if err != nil {
		return err
	}
	own := &until
	if until.Equal(common) {
		own = nil
	} else if err := t.checkDeadline(ctx, before, until); err != nil {
		return err
	}
	if err := t.db.ExtendFor(ctx, t.ID, user.ID, own); err != nil {
		return err
	}
	return t.auditExtension(ctx, user.Handle, before, until)
}

func (t *Tx) auditExtension(ctx context.Context, target string, from, to time.Time) error {
	change := auditlog.Change{Field: "deadline", From: t.Spec.ShowDeadline(from), To: t.Spec.ShowDeadline(to)}
	return t.audit(ctx, "season.extend", target, map[string]any{"until": to, "changes": []auditlog.Change{change}})
}
