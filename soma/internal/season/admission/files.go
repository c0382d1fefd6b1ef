package admission

import (
	"context"
	"slices"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/storage"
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
