// Package admission takes an upload to the ladder: through the season's door, a
// worker's check and a trial match.
package admission

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/storage"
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
	return v.Status == lifecycle.Rejected && slices.Contains([]string{codeTimedOut, codeUnplayable, codeNoRunner}, v.RejectCode)
}

// submit sends a stored entry to admission. Weights that cannot be entered get an
// objection and no error, so that what was noted of them is committed.
func (d *Desk) submit(ctx context.Context, t *season.Tx, a entrant.Applicant, entry Entry, note string) (v db.Version, objection string, err error) {
	if err := CheckApplicant(ctx, t.DB, t.Season, a); err != nil {
		return v, "", err
	}
	if objection, err = d.objectionTo(ctx, t, weighing{owner: a.Owner, file: entry.WeightsHash}); err != nil || objection != "" {
		return v, objection, err
	}
	model, err := roster.EnsureModel(ctx, t, a.Owner, a.Model)
	if err == nil {
		v, err = insertVersion(ctx, t, model, entry, db.InsertVersionParams{Note: note, SubmittedAt: a.At, SentBy: &a.User})
	}
	return v, "", err
}

func insertVersion(ctx context.Context, t *season.Tx, model db.Model, entry Entry, row db.InsertVersionParams) (v db.Version, err error) {
	if entry.ManifestHash != "" {
		row.ManifestHash = &entry.ManifestHash
	}
	row.ID, row.SeasonID, row.ModelID, row.OwnerID = season.NewID(), t.ID, model.ID, model.OwnerID
	row.Kind, row.WeightsHash, row.SizeBytes = entry.Kind, entry.WeightsHash, entry.size
	if v, err = t.DB.InsertVersion(ctx, row); err != nil {
		return v, err
	}
	return v, queue.OrderAdmission(ctx, t, v)
}

// Enter submits an entry to a season. What the season would refuse at the door
// or for its size is never stored.
func (d *Desk) Enter(ctx context.Context, s *season.Service, in season.Season, a entrant.Applicant, entry Entry, note string) (v db.Version, err error) {
	if err := CheckApplicant(ctx, s.DB, in, a); err != nil {
		return v, err
	}
	if _, err := roster.CleanName(a.Model); err != nil {
		return v, err
	}
	if err := entry.checkSize(in.Spec); err != nil {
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

// An Entry names an entry's files. They are hashed and stored before a season's
// lock is taken, and only the names go under it.
type Entry struct {
	store.Entry
	size int64
	// unstored is empty for the files of an earlier version.
	unstored []blobs.File
}

// Program returns the entry that is one WASI command.
func Program(program blobs.File) Entry {
	return Entry{store.Entry{Kind: entry.KindProgram, WeightsHash: program.Digest}, program.Size(), []blobs.File{program}}
}

// Model returns the entry that is an ONNX file and its manifest.
func Model(weights, manifest blobs.File) Entry {
	names := store.Entry{Kind: entry.KindModel, WeightsHash: weights.Digest, ManifestHash: manifest.Digest}
	return Entry{names, weights.Size() + manifest.Size(), []blobs.File{weights, manifest}}
}

// EntryOf returns the files of an earlier version.
func EntryOf(v db.Version) Entry { return Entry{Entry: queue.FilesOf(v), size: v.SizeBytes} }

// checkSize gives admission's own verdict on an entry that is in no class on offer.
func (e Entry) checkSize(spec ladder.Season) error {
	class, refused := ladder.Judge(measure.Report{Kind: e.Kind, SizeBytes: e.size}, spec)
	offered := spec.Rules.Classes.Allow
	if refused == nil || class.Class != "" && (len(offered) == 0 || slices.Contains(offered, class.Class)) {
		return nil
	}
	return refused
}

// Keep makes sure that an entry's files are stored until a version names them.
func Keep(ctx context.Context, s *season.Service, account string, entry Entry) error {
	if len(entry.unstored) > 0 {
		return storage.Keep(ctx, s.Pool, account, entry.unstored...)
	}
	for _, digest := range []string{entry.WeightsHash, entry.ManifestHash} {
		if digest == "" {
			continue
		}
		if stored, err := s.Blobs.Hold(ctx, digest); err != nil {
			return err
		} else if !stored {
			return ErrFilesDropped()
		}
	}
	return nil
}

// ErrFilesDropped refuses a request for files that the collector has deleted.
func ErrFilesDropped() error {
	return refusal.Conflict.New("files_deleted", "the files of a rejected version are deleted after %d days; upload them again", storage.RejectedDays)
}
