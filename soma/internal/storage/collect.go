package storage

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/store/db"
)

// RejectedDays is how long a rejected entry or a refused cartridge is kept, so
// that its sender and the season's admins can look at it.
const RejectedDays = 7

// blameless are the rejections that say nothing about the entry. Its files stay.
var blameless = []string{"TIMED_OUT", "UNPLAYABLE", "RUNNER_UNAVAILABLE", "SEASON_CLOSED"}

// pinned are the stored files that the binary names, and no row.
func pinned() (digests []string) {
	for _, pin := range fetch.All() {
		digests = append(digests, pin.Digest)
	}
	return digests
}

// CollectEvery is how often a server calls [Collect].
const CollectEvery = 5 * time.Minute

// Collect deletes what nothing names, and brings each account's use up to date.
// Any number of servers may run it at once, beside uploads. A step that fails,
// as one that writes may on a full disk, does not stop those that make room.
func Collect(ctx context.Context, pool *pgxpool.Pool) error {
	q := db.New(pool)
	_, entries := q.DropRejectedFiles(ctx, blameless, RejectedDays)
	_, cartridges := q.DeleteRefusedCartridges(ctx, RejectedDays)
	files := blobs.New(pool).Collect(ctx, pinned())
	return errors.Join(entries, cartridges, files, q.DeleteEmptyHoldings(ctx), q.DeleteLapsedUploads(ctx), q.MeasureLiveMatches(ctx))
}
