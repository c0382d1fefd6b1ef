package season

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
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
func Deadline(ctx context.Context, q *db.Queries, s Season, a Applicant) (deadline time.Time, listed bool, err error) {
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
func CheckDoor(ctx context.Context, q *db.Queries, s Season, a Applicant) error {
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

// CheckApplicant refuses a submission that the season would not take, whatever its files.
func CheckApplicant(ctx context.Context, q *db.Queries, s Season, a Applicant) error {
	if err := CheckDoor(ctx, q, s, a); err != nil {
		return err
	}
	if err := checkOwner(ctx, q, s, a); err != nil {
		return err
	}
	model, err := modelNamed(ctx, q, a.Owner, s.Game, a.Model)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if model.RetiredAt != nil {
		return refusal.Conflict.New("model_retired", "%s is retired", model.Name)
	}
	earlier, err := q.VersionsCharged(ctx, s.ID, a.Owner, a.User)
	if err != nil {
		return err
	}
	if err := checkRoom(ctx, q, s, a.Owner, model.ID, earlier); err != nil {
		return err
	}
	return checkQuotas(s, a, model.ID, slices.DeleteFunc(earlier, platformsFault))
}

// platformsFault reports whether a version was lost through no fault of its own, and so costs no quota.
func platformsFault(v db.Version) bool {
	return v.Status == lifecycle.Rejected && slices.Contains([]string{codeTimedOut, codeUnplayable, codeNoRunner}, v.RejectCode)
}

func checkQuotas(s Season, a Applicant, model uuid.UUID, earlier []db.Version) error {
	var ofModel, inFlight int
	for _, v := range earlier {
		undecided := v.Status.Waiting()
		if undecided && v.ModelID == model {
			return refusal.Conflict.New("version_in_flight", "version %d of this model is still being judged", v.Number)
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
		return refusal.Conflict.New("too_many_in_flight", "an owner may have %s being judged at once", counted(rules.InFlightMax, "version"))
	case over(ofModel+1, rules.VersionsMaxPerModel):
		return refusal.Conflict.New("too_many_versions", "a model may have %s in this season", counted(rules.VersionsMaxPerModel, "version"))
	case over(len(earlier)+1, rules.VersionsMaxPerUser):
		return refusal.Conflict.New("too_many_versions", "an owner may submit %s in this season", counted(rules.VersionsMaxPerUser, "version"))
	case len(earlier) == 0 || rules.CooldownS == 0:
		return nil
	}
	if ready := earlier[len(earlier)-1].SubmittedAt.Add(time.Duration(rules.CooldownS) * time.Second); a.At.Before(ready) {
		return refusal.Conflict.Until(ready, "cooling_down", "the next submission is taken from %s", s.Spec.ShowTime(ready))
	}
	return nil
}

// submit sends a stored entry to admission. Weights that cannot be entered get an
// objection and no error, so that what was noted of them is committed.
func (t *Tx) submit(ctx context.Context, a Applicant, entry Entry, note string) (v db.Version, objection string, err error) {
	if err := CheckApplicant(ctx, t.db, t.Season, a); err != nil {
		return v, "", err
	}
	if objection, err = t.objection(ctx, weighing{owner: a.Owner, file: entry.WeightsHash}); err != nil || objection != "" {
		return v, objection, err
	}
	model, err := t.ensureModel(ctx, a.Owner, a.Model)
	if err == nil {
		v, err = t.insertVersion(ctx, model, entry, db.InsertVersionParams{Note: note, SubmittedAt: a.At, SentBy: &a.User})
	}
	return v, "", err
}

func (t *Tx) insertVersion(ctx context.Context, model db.Model, entry Entry, row db.InsertVersionParams) (v db.Version, err error) {
	if entry.ManifestHash != "" {
		row.ManifestHash = &entry.ManifestHash
	}
	row.ID, row.SeasonID, row.ModelID, row.OwnerID = newID(), t.ID, model.ID, model.OwnerID
	row.Kind, row.WeightsHash, row.SizeBytes = entry.Kind, entry.WeightsHash, entry.size
	if v, err = t.db.InsertVersion(ctx, row); err != nil {
		return v, err
	}
	return v, t.orderAdmission(ctx, v)
}

func (t *Tx) orderAdmission(ctx context.Context, v db.Version) error {
	terms, err := t.terms(ctx)
	if err != nil {
		return err
	}
	return t.order(ctx, lifecycle.AdmissionCheck, v.ID, store.Check{Admission: &store.AdmissionCheck{EngineDigest: t.EngineDigest, Entry: EntryOf(v).Entry, Terms: terms}})
}

// counted writes a number with its noun.
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
