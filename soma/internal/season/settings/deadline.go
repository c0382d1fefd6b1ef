package settings

import (
	"context"
	"time"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
)

// checkDeadline lets a deadline move later, or earlier as far as the present.
func checkDeadline(ctx context.Context, t *season.Tx, from, to time.Time) error {
	if to.Equal(from) {
		return nil
	}
	if err := t.RequireExtendable(ctx); err != nil {
		return err
	}
	if to.Before(from) && !to.After(t.Now) {
		return refusal.Invalid.New("deadline_past", "%s has passed; the deadline is %s, and can move earlier only to a time that is yet to come",
			t.Spec.ShowDeadline(to), t.Spec.ShowDeadline(from))
	}
	return nil
}

// Extend moves the deadline: for the user or team with a handle, or with none for all.
func Extend(ctx context.Context, t *season.Tx, handle string, until time.Time) error {
	if until = until.UTC().Truncate(time.Microsecond); until.Year() > 9999 {
		return refusal.Invalid.New("invalid_request", "until must be before the year 10000")
	}
	if err := t.RequireExtendable(ctx); err != nil {
		return err
	}
	if handle != "" {
		return extendFor(ctx, t, handle, until)
	}
	old := t.Spec
	if err := checkDeadline(ctx, t, old.SubmissionsCloseAt, until); err != nil {
		return err
	}
	t.Spec.SubmissionsCloseAt = until
	if err := t.Spec.Validate(); err != nil {
		return invalidSeason(err)
	}
	return auditExtension(ctx, t, t.Slug, old.SubmissionsCloseAt, until)
}

// extendFor gives a participant a deadline of their own. The season's own takes it away.
func extendFor(ctx context.Context, t *season.Tx, handle string, until time.Time) error {
	common := t.Spec.SubmissionsCloseAt
	if until.Before(common) {
		return refusal.Invalid.New("not_later", "one participant's deadline cannot be before the season's, which is %s", t.Spec.ShowDeadline(common))
	}
	user, err := entrant.Participant(ctx, t, handle)
	if err != nil {
		return err
	}
	before, _, err := entrant.Deadline(ctx, t.DB, t.Season, entrant.Applicant{User: user.ID, Owner: user.ID})
	if err != nil {
		return err
	}
	own := &until
	if until.Equal(common) {
		own = nil
	} else if err := checkDeadline(ctx, t, before, until); err != nil {
		return err
	}
	if err := t.DB.ExtendFor(ctx, t.ID, user.ID, own); err != nil {
		return err
	}
	return auditExtension(ctx, t, user.Handle, before, until)
}

func auditExtension(ctx context.Context, t *season.Tx, target string, from, to time.Time) error {
	change := auditlog.Change{Field: "deadline", From: t.Spec.ShowDeadline(from), To: t.Spec.ShowDeadline(to)}
	return t.Audit(ctx, "season.extend", target, map[string]any{"until": to, "changes": []auditlog.Change{change}})
}
