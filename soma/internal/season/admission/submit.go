// Package admission takes an upload to the ladder: through the season's door, a
// worker's check and a trial match.
package admission

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// A Desk takes and judges entries. Its zero value is ready for use.
type Desk struct {
	// shipped holds [weightsOf] a bundle, by the digest of its archive.
	shipped sync.Map
}

// CheckApplicant refuses a submission that the season would not take, whatever its files.
func CheckApplicant(ctx context.Context, q *db.Queries, s season.Season, a entrant.Applicant) error {
	if err := entrant.CheckDoor(ctx, q, s, a); err != nil {
		return err
	}
	if err := entrant.CheckOwner(ctx, q, s, a); err != nil {
		return err
	}
	model, err := roster.ModelNamed(ctx, q, a.Owner, s.Game, a.Model)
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
	if err := entrant.CheckRoom(ctx, q, s, a.Owner, model.ID, earlier); err != nil {
		return err
	}
	return entrant.CheckQuotas(s, a, model.ID, slices.DeleteFunc(earlier, platformsFault))
}

// platformsFault reports whether a version was lost through no fault of its own, and so costs no quota.
func platformsFault(v db.Version) bool {
	return v.Status == lifecycle.Withdrawn && v.RejectCode == roster.CodeNoRuntime ||
		v.Status == lifecycle.Rejected && slices.Contains([]string{codeTimedOut, codeUnplayable, codeNoRunner}, v.RejectCode)
}

// submit sends a stored entry to admission. Weights that cannot be entered get an
// objection and no error, so that what was noted of them is committed.
func (d *Desk) submit(ctx context.Context, t *season.Tx, a entrant.Applicant, entry Entry, note string) (v db.Version, objection string, err error) {
	if err := CheckApplicant(ctx, t.DB, t.Season, a); err != nil {
		return v, "", err
	}
	if objection, err = d.objectionTo(ctx, t, weighing{owner: a.Owner, kind: entry.Kind, files: Fingerprint(entry.Digests())}); err != nil || objection != "" {
		return v, objection, err
	}
	model, err := roster.EnsureModel(ctx, t, a.Owner, a.Model)
	if err == nil {
		v, err = insertVersion(ctx, t, model, entry, db.InsertVersionParams{Note: note, SubmittedAt: a.At, SentBy: &a.User})
	}
	return v, "", err
}

func insertVersion(ctx context.Context, t *season.Tx, model db.Model, entry Entry, row db.InsertVersionParams) (v db.Version, err error) {
	row.ID, row.SeasonID, row.ModelID, row.OwnerID = season.NewID(), t.ID, model.ID, model.OwnerID
	row.Kind, row.Digests, row.SizeBytes = entry.Kind, entry.Digests(), entry.size
	if v, err = t.DB.InsertVersion(ctx, row); err != nil {
		return v, err
	}
	names := lo.Keys(entry.Files)
	digests := lo.Map(names, func(name string, _ int) string { return entry.Files[name] })
	if err := t.DB.InsertVersionFiles(ctx, v.ID, names, digests); err != nil {
		return v, err
	}
	return v, queue.OrderAdmission(ctx, t, v)
}

// Enter submits an entry to a season. What the season would refuse at the door
// or for its kind or size is never stored.
func (d *Desk) Enter(ctx context.Context, s *season.Service, in season.Season, a entrant.Applicant, entry Entry, note string) (v db.Version, err error) {
	if err := CheckApplicant(ctx, s.DB, in, a); err != nil {
		return v, err
	}
	if _, err := roster.CleanName(a.Model); err != nil {
		return v, err
	}
	if err := entry.checkFit(in.Spec); err != nil {
		return v, err
	}
	if err := Keep(ctx, s, a.User.String(), entry); err != nil {
		return v, err
	}
	var objection string
	err = s.Edit(ctx, a.User, in.ID, func(t *season.Tx) (err error) {
		v, objection, err = d.submit(ctx, t, a, entry, note)
		return err
	})
	if err == nil && objection != "" {
		err = refusal.Conflict.New("weights_already_entered", "%s", objection)
	}
	return v, err
}
