package admission

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/measure"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/storage"
)

// An Entry names an entry's files. They are hashed and stored before a season's
// lock is taken, and only the names go under it.
type Entry struct {
	entry.Listing
	size int64
	// unstored is empty for the files of an earlier version.
	unstored []blobs.File
}

// NewEntry returns an entry of files by their names, which need not be in memory.
func NewEntry(kind string, files map[string]blobs.File) Entry {
	e := Entry{Listing: entry.Listing{Kind: kind, Files: make(map[string]string, len(files))}}
	for name, file := range files {
		e.Files[name], e.unstored = file.Digest, append(e.unstored, file)
	}
	e.size = int64(entry.Weigh(files, func(file blobs.File) int { return int(file.Size()) }))
	return e
}

// InMemory is [NewEntry] for files that have been read.
func InMemory(e entry.Entry) Entry {
	return NewEntry(e.Kind, lo.MapValues(e.Files, func(data []byte, _ string) blobs.File { return blobs.FileOf(data) }))
}

// EntryOf returns the files of an earlier version.
func EntryOf(ctx context.Context, q *db.Queries, v db.Version) (Entry, error) {
	listing, err := store.ListingOf(ctx, q, v.ID, v.Kind)
	if err == nil && len(listing.Files) == 0 {
		err = ErrFilesDropped()
	}
	return Entry{Listing: listing, size: v.SizeBytes}, err
}

// checkFit gives admission's own verdict on an entry that is of no kind, or in no class, on offer.
func (e Entry) checkFit(spec ladder.Season) error {
	class, refused := ladder.Judge(measure.Report{Kind: e.Kind, SizeBytes: e.size}, spec)
	offered := spec.Rules.Classes.Allow
	inClass := class.Class != "" && (len(offered) == 0 || slices.Contains(offered, class.Class))
	if refused == nil || inClass && slices.Contains(spec.Rules.Entries.Kinds, e.Kind) {
		return nil
	}
	return refused
}

// Keep makes sure that an entry's files are stored until a version names them.
func Keep(ctx context.Context, s *season.Service, account string, entry Entry) error {
	if len(entry.unstored) > 0 {
		return storage.Keep(ctx, s.Pool, account, entry.unstored...)
	}
	stored, err := s.Blobs.Hold(ctx, lo.Values(entry.Files)...)
	if err == nil && !stored {
		return ErrFilesDropped()
	}
	return err
}

// ErrFilesDropped refuses a request for files that the collector has deleted.
func ErrFilesDropped() error {
	return refusal.Conflict.New("files_deleted", "the files of a rejected version are deleted after %d days; upload them again", storage.RejectedDays)
}
