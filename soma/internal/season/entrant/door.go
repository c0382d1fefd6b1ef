package entrant

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/pagetext"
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
	case restricted(s) && !listed:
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

// CheckQuotas refuses a submission that is over a quota. Earlier are the versions that count against it.
func CheckQuotas(s season.Season, a Applicant, model uuid.UUID, earlier []db.Version) error {
	var ofModel, inFlight int
	for _, v := range earlier {
		undecided := v.Status.Waiting()
		if undecided && v.ModelID == model {
			return refusal.Conflict.New("version_in_flight", "version %d of this entry is still being judged", v.Number)
		}
		if undecided {
			inFlight++
		}
		if v.ModelID == model {
			ofModel++
		}
	}
	rules := s.Spec.Rules.Entries
	over := func(count, most int) bool { return most > 0 && count > most }
	switch {
	case over(inFlight+1, rules.InFlightMax):
		return refusal.Conflict.New("too_many_in_flight", "an owner may have %s being judged at once", pagetext.Count(rules.InFlightMax, "version"))
	case over(ofModel+1, rules.VersionsMaxPerModel):
		return refusal.Conflict.New("too_many_versions", "an entry may have %s in this season", pagetext.Count(rules.VersionsMaxPerModel, "version"))
	case over(len(earlier)+1, rules.VersionsMaxPerUser):
		return refusal.Conflict.New("too_many_versions", "an owner may submit %s in this season", pagetext.Count(rules.VersionsMaxPerUser, "version"))
	case len(earlier) == 0 || rules.CooldownS == 0:
		return nil
	}
	if ready := earlier[len(earlier)-1].SubmittedAt.Add(time.Duration(rules.CooldownS) * time.Second); a.At.Before(ready) {
		return refusal.Conflict.Until(ready, "cooling_down", "the next submission is taken from %s", s.Spec.ShowTime(ready))
	}
	return nil
}

// CheckRoom refuses a model that is disqualified, or one more than an owner may have.
// A disqualified entry keeps its place in that count, or a new name would undo it.
func CheckRoom(ctx context.Context, q *db.Queries, s season.Season, owner, model uuid.UUID, earlier []db.Version) error {
	barred, err := q.DisqualifiedEntries(ctx, s.ID, owner)
	if err != nil {
		return err
	}
	if slices.Contains(barred, model) {
		return refusal.Conflict.New("disqualified", "this entry is disqualified from %s", s.Slug)
	}
	entered := map[uuid.UUID]bool{model: true}
	for _, v := range earlier {
		if v.OwnerID == owner && v.Status.Entered() {
			entered[v.ModelID] = true
		}
	}
	switch most := s.Spec.Rules.Entries.MaxPerUser; {
	case most == 0:
	case len(entered) > most:
		return refusal.Conflict.New("entries_max", "an owner may have %s in this season; submit under a name in play, or withdraw one", pagetext.Count(most, "entry", "entries"))
	case len(entered)+len(barred) > most:
		return refusal.Conflict.New("entries_max", "an owner may have %s in this season, and a disqualified one still counts", pagetext.Count(most, "entry", "entries"))
	}
	return nil
}
