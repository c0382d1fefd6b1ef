// Package disk watches the room on the disks that a server writes to, so that it
// refuses new bytes while Postgres can still write its log and go on answering.
package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/store/db"
)

// A Full is the error of a write for which there is no room. It names no path.
type Full string

func (f Full) Error() string { return string(f) }

const databaseFull Full = "the database's disk is full"

// FullIn returns what err says about a full disk, if it is about one.
func FullIn(err error) (Full, bool) {
	const diskFull = "53100"
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == diskFull {
		return databaseFull, true
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return "the server's disk is full", true
	}
	return errors.AsType[Full](err)
}

const (
	// By default a twentieth of a disk is kept free, within these bounds. The least is two segments of Postgres's log.
	leastReserve, mostReserve = 32 << 20, 512 << 20
	// remembered is how long a write that found no room is reported.
	remembered = time.Minute
	// ProbeEvery is how often a server calls [Watch.Probe].
	ProbeEvery = 15 * time.Second
)

// A Watch knows the room under some folders, and whether the database takes writes.
type Watch struct {
	dirs    []string
	reserve int64

	mu sync.Mutex
	// wanted is the size of the last write that was refused for lack of room, at wantedAt.
	wanted   int64
	wantedAt time.Time
	// databaseFull is what the last probe found.
	databaseFull bool
	// failed is why the last write that met a full disk failed, at failedAt.
	failed   Full
	failedAt time.Time
}

// NewWatch watches the disks that hold dirs, and keeps reserve bytes free on each. Zero means the default.
func NewWatch(reserve int64, dirs ...string) *Watch { return &Watch{dirs: dirs, reserve: reserve} }

// Room returns a [Full] unless every disk can take so many bytes and keep its reserve.
func (w *Watch) Room(bytes int64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.room(bytes)
	if err != nil && bytes > 0 {
		w.wanted, w.wantedAt = bytes, time.Now()
	}
	return err
}

func (w *Watch) room(bytes int64) error {
	for _, dir := range w.dirs {
		free, total, known := space(dir)
		if known && free-bytes < cmp.Or(w.reserve, min(max(total/20, leastReserve), mostReserve)) {
			return Full(fmt.Sprintf("the server's disk is full: %s of %s are free", humanize.IBytes(uint64(free)), humanize.IBytes(uint64(total))))
		}
	}
	if w.databaseFull {
		return databaseFull
	}
	return nil
}

// Failed notes that a write has met a full disk.
func (w *Watch) Failed(full Full) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failed, w.failedAt = full, time.Now()
}

// Problem returns a [Full] if there is no room now, or was none for a recent write.
func (w *Watch) Problem() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case time.Since(w.failedAt) < remembered:
		return w.failed
	case time.Since(w.wantedAt) < remembered:
		return w.room(w.wanted)
	}
	return w.room(0)
}

// Probe tries a write in the database, and returns its error if that found no room.
// Nothing else tells of a disk on another machine.
func (w *Watch) Probe(ctx context.Context, pool *pgxpool.Pool) error {
	err := tryWrite(ctx, pool)
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, w.databaseFull = FullIn(err); w.databaseFull {
		return err
	}
	return nil
}

// tryWrite truncates first, so that the write needs a new file, which the rollback deletes.
func tryWrite(ctx context.Context, pool *pgxpool.Pool) error {
	ctx, cancel := context.WithTimeout(ctx, ProbeEvery)
	defer cancel()
	tx, err := pool.Begin(ctx)
	if err != nil {
		return err
	}
	if err = db.New(tx).EmptyDiskProbe(ctx); err == nil {
		err = db.New(tx).FillDiskProbe(ctx)
	}
	return errors.Join(err, tx.Rollback(ctx))
}
