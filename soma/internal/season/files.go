package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/storage"
)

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
func EntryOf(v db.Version) Entry {
	entry := Entry{Entry: store.Entry{Kind: v.Kind, WeightsHash: v.WeightsHash}, size: v.SizeBytes}
	if v.ManifestHash != nil {
		entry.ManifestHash = *v.ManifestHash
	}
	return entry
}

// Enter submits an entry to a season. What the season would refuse at the door
// or for its size is never stored.
func (s *Service) Enter(ctx context.Context, in Season, a Applicant, entry Entry, note string) (v db.Version, err error) {
	if err := CheckApplicant(ctx, s.db, in, a); err != nil {
		return v, err
	}
	if _, err := CleanName(a.Model); err != nil {
		return v, err
	}
	if err := entry.checkSize(in.Spec); err != nil {
		return v, err
	}
	if err := s.keep(ctx, a.User.String(), entry); err != nil {
		return v, err
	}
	var objection string
	err = s.Edit(ctx, a.User, in.ID, func(t *Tx) (err error) {
		v, objection, err = t.submit(ctx, a, entry, note)
		return err
	})
	if err == nil && objection != "" {
		err = refusal.Conflict.New("weights_already_entered", "%s", objection)
	}
	return v, err
}

// UploadBaseline stores an entry that one of the season's admins sent, and makes it a baseline.
func (s *Service) UploadBaseline(ctx context.Context, in Season, admin uuid.UUID, name string, entry Entry, enabled bool) (v db.Version, err error) {
	anyKind := ladder.Season{WeightClasses: in.Spec.WeightClasses}
	anyKind.Rules.Entries.Kinds = []string{entry.Kind}
	if err := entry.checkSize(anyKind); err != nil {
		return v, err
	}
	if err := s.keep(ctx, admin.String(), entry); err != nil {
		return v, err
	}
	err = s.Edit(ctx, admin, in.ID, func(t *Tx) (err error) {
		v, err = t.addBaseline(ctx, name, entry, enabled)
		return err
	})
	return v, err
}

// checkSize gives admission's own verdict on an entry that is in no class on offer.
func (e Entry) checkSize(spec ladder.Season) error {
	class, refused := ladder.Judge(measure.Report{Kind: e.Kind, SizeBytes: e.size}, spec)
	offered := spec.Rules.Classes.Allow
	if refused == nil || class.Class != "" && (len(offered) == 0 || slices.Contains(offered, class.Class)) {
		return nil
	}
	return refused
}

// keep makes sure that an entry's files are stored until a version names them.
func (s *Service) keep(ctx context.Context, account string, entry Entry) error {
	if len(entry.unstored) > 0 {
		return storage.Keep(ctx, s.pool, account, entry.unstored...)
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

// A Shipment is a bundle with those of its baselines that have been stored.
type Shipment struct {
	bundle    *cartridge.Bundle
	baselines map[string]Entry
}

// Unpack stores the baselines of a bundle that have one of the names.
func (s *Service) Unpack(ctx context.Context, bundle *cartridge.Bundle, names []string) (Shipment, error) {
	shipment := Shipment{bundle, map[string]Entry{}}
	for _, name := range bundle.Baselines() {
		if !slices.Contains(names, name) {
			continue
		}
		files, _ := bundle.Baseline(name)
		baseline := Model(blobs.FileOf(files.Model), blobs.FileOf(files.Manifest))
		if files.Kind() == entry.KindProgram {
			baseline = Program(blobs.FileOf(files.Program))
		}
		if err := s.keep(ctx, "", baseline); err != nil {
			return shipment, err
		}
		shipment.baselines[name] = baseline
	}
	return shipment, nil
}
