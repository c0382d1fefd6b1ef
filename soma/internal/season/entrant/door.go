package entrant

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// An Applicant asks to enter a season.
type Applicant struct {
	// User sends it, for Owner: themselves or a team of theirs.
	User, Owner uuid.UUID
	// Model is a name. A new one makes a new model.
	Model string
	// At is when the upload had arrived. The deadline is held against this,
	// however long the entry then waits.
	At time.Time
}

// Deadline returns when an applicant's window in a season ends, and whether they are on its list.
func Deadline(ctx context.Context, q *db.Queries, s season.Season, a Applicant) (deadline time.Time, listed bool, err error) {
	rows, err := q.ParticipantsAmong(ctx, s.ID, []uuid.UUID{a.User, a.Owner})
	deadline = s.Spec.SubmissionsCloseAt
	for _, row := range rows {
		listed = listed || row.UserID == a.User
		if row.CloseAt != nil && row.CloseAt.After(deadline) {
			deadline = *row.CloseAt
		}
	}
	return deadline, listed, err
}

// CheckDoor refuses an applicant to whom a season is not open.
func CheckDoor(ctx context.Context, q *db.Queries, s season.Season, a Applicant) error {
	deadline, listed, err := Deadline(ctx, q, s, a)
	switch {
	case err != nil:
		return err
	case s.ClosedAt != nil || s.CloseRequestedAt != nil:
		return refusal.Conflict.New("season_not_open", "%s has closed", s.Slug)
	case a.At.Before(s.Spec.SubmissionsOpenAt):
		return refusal.Conflict.Until(s.Spec.SubmissionsOpenAt, "season_not_open",
			"%s opens at %s", s.Slug, s.Spec.ShowTime(s.Spec.SubmissionsOpenAt))
	case !a.At.Before(deadline):
		return refusal.Conflict.New("season_not_open", "the deadline of %s was %s", s.Slug, s.Spec.ShowDeadline(deadline))
	case s.Spec.Entry == "restricted" && !listed:
		return refusal.Conflict.New("not_a_participant", "only its participants may enter %s", s.Slug)
	case len(s.Spec.Providers) == 0:
		return nil
	}
	allowed, err := q.SignsInBy(ctx, a.User, s.Spec.Providers)
	if err == nil && !allowed {
		return refusal.Conflict.New("provider_not_allowed", "%s takes accounts that sign in by: %s", s.Slug, strings.Join(s.Spec.Providers, ", "))
	}
	return err
}
