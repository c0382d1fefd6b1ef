package kalam

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	// keptIdle is how long a game or a runtime that nobody uses stays in memory.
	keptIdle = 10 * time.Minute
	// entriesKeptIdle is the same for entries. Else a tiny script could keep its runtime loaded for good.
	entriesKeptIdle = time.Hour
	// idleOthers bounds the other games that stay compiled while nothing plays them.
	// Any user can make one, so time alone would not.
	idleOthers = 16
	// localEntryBytes keeps the entries of a local tournament compiled.
	localEntryBytes = 256 << 20
)

// A Shelf lends compiled games, runtimes and entries. It trusts no row: it checks every file against
// its digest, and every bundle against the trusted keys. A cartridge that fails is in
// quarantine until its row or the keys change. Goroutines may share a Shelf.
type Shelf struct {
	db    *db.Queries
	blobs *blobs.Store
	box   *sandbox.Sandbox
	log   *slog.Logger

	refreshing sync.Mutex
	mu         sync.Mutex
	listings   map[string]*listing // by engine digest

	// bundles and games are by the digest of an archive, and others by the key of [Shelf.LendOther].
	bundles       *lend.Cache[string, *cartridge.Bundle]
	games, others *lend.Cache[string, *cartridge.Game]

	runtimes *lend.Cache[runtimeKey, *loadedRuntime]
	// source gets a runtime's build, and progress, if set, shows its compiling.
	source   func(ctx context.Context, kind, digest string) ([]byte, error)
	progress progress

	entries *lend.Cache[entryKey, *compiled]
	// footprints outlast their entries, so that a need is known before a load.
	footprints  *lru.Cache[entry.Digests, footprint.Footprint]
	bufferBytes int64
}

// NewShelf returns an empty shelf on a ladder's database. Call [Shelf.Refresh] now and then.
//
// EntryBytes bounds the entries that stay while nobody has them borrowed, counted by their files
// or, if those are larger, their weights. Compiled, they take a few times that. BufferBytes is what
// a model's seat may keep between turns. More spares large models time, and raises every model's need.
func NewShelf(pool *pgxpool.Pool, box *sandbox.Sandbox, log *slog.Logger, entryBytes int, bufferBytes int64) *Shelf {
	closeGame := func(game *cartridge.Game) { game.Close() }
	footprints, _ := lru.New[entry.Digests, footprint.Footprint](footprintsKept) // It fails only for a size below 1.
	s := &Shelf{
		db: db.New(pool), blobs: blobs.New(pool), box: box, log: log,
		listings:   map[string]*listing{},
		bundles:    lend.NewPlain[string, *cartridge.Bundle](math.MaxInt),
		games:      lend.New[string](math.MaxInt, closeGame),
		others:     lend.New[string](idleOthers, closeGame),
		runtimes:   lend.New[runtimeKey](math.MaxInt, (*loadedRuntime).close),
		entries:    lend.New[entryKey](entryBytes, (*compiled).close),
		footprints: footprints, bufferBytes: bufferBytes,
	}
	s.source = s.storedRuntime
	return s
}

// NewLocalShelf returns a shelf with no database, which lends and measures only files that its caller has.
//
// Source gets the build of a kind's runtime that has a digest, or the default build if the digest
// is empty. Progress shows a long compile. Either may be nil; with no source, no script is loaded.
func NewLocalShelf(box *sandbox.Sandbox, source func(ctx context.Context, kind, digest string) ([]byte, error), progress func(title string, size int64) io.WriteCloser) *Shelf {
	s := NewShelf(nil, box, nil, localEntryBytes, footprint.AmpleBuffers)
	s.source, s.progress = source, progress
	return s
}

// Bundle returns an accepted cartridge's files, without compiling it. Its errors are those of [Shelf.Lend].
func (s *Shelf) Bundle(ctx context.Context, engine string) (*cartridge.Bundle, error) {
	l, err := s.cleared(ctx, engine)
	if err != nil {
		return nil, err
	}
	return s.bundle(ctx, l)
}

func (s *Shelf) bundle(ctx context.Context, l *listing) (*cartridge.Bundle, error) {
	return s.bundles.Get(l.ArchiveDigest, func() (*cartridge.Bundle, error) { return s.read(ctx, l) })
}

// Lend returns an accepted cartridge's game, which stays loaded until release is called. The
// error is a [*store.Quarantine], or is pgx.ErrNoRows if no accepted cartridge has the engine.
func (s *Shelf) Lend(ctx context.Context, engine string) (game *cartridge.Game, release func(), err error) {
	l, err := s.cleared(ctx, engine)
	if err != nil {
		return nil, nil, err
	}
	return s.games.Borrow(l.ArchiveDigest, func() (*cartridge.Game, int, error) {
		bundle, err := s.bundle(ctx, l)
		if err != nil {
			return nil, 0, err
		}
		game, err := cartridge.Load(ctx, s.box, bundle)
		if errors.As(err, new(*refusal.Error)) {
			err = s.isolate(l, err)
		}
		return game, 1, err
	})
}

// LendOther is [Shelf.Lend] for a game that no cartridge row names, such as the rules
// of a project. One key must always mean the same game. If it is not on the shelf,
// load is called, and answers for checking it.
func (s *Shelf) LendOther(key string, load func() (*cartridge.Game, error)) (game *cartridge.Game, release func(), err error) {
	return s.others.Borrow(key, func() (*cartridge.Game, int, error) {
		game, err := load()
		return game, 1, err
	})
}

func (s *Shelf) freeIdle() {
	s.bundles.FreeIdle(keptIdle)
	s.games.FreeIdle(keptIdle)
	s.others.FreeIdle(keptIdle)
	s.entries.FreeIdle(entriesKeptIdle)
	s.runtimes.FreeIdle(keptIdle)
}

// Close frees each game, entry and runtime as soon as nobody has it borrowed.
func (s *Shelf) Close() {
	s.games.Close()
	s.others.Close()
	s.entries.Close()
	s.runtimes.Close()
}
