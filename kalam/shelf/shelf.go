// Package shelf keeps compiled games, for the ladder and for live play. It
// trusts no row: every node checks a bundle's bytes and signatures for itself,
// and keeps one that fails in quarantine until its row or the trusted keys change.
package shelf

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// keptIdle is how long a game that nobody uses stays in memory.
const keptIdle = 10 * time.Minute

// ErrUnknown means that no accepted cartridge has the engine digest.
var ErrUnknown = errors.New("no such cartridge")

// A Quarantine is a cartridge that this node will not run, and why.
type Quarantine struct {
	Game, EngineDigest, Reason string
}

func (q *Quarantine) Error() string {
	return fmt.Sprintf("%s (%s) is quarantined: %s", q.Game, q.EngineDigest, q.Reason)
}

// A Shelf is safe for concurrent use.
type Shelf struct {
	db    *db.Queries
	blobs *blobs.Store
	box   *sandbox.Sandbox
	log   *slog.Logger

	refreshing sync.Mutex
	keys       []ed25519.PublicKey // guarded by refreshing

	mu      sync.Mutex
	slots   map[string]*slot // by engine digest
	retired []*slot          // replaced, and perhaps still in use
	others  map[string]*slot // by the key of [Shelf.LendOther]
}

// A slot is one accepted cartridge, as judged under one set of keys. That of another game has no row.
type slot struct {
	row  db.AcceptedCartridgesRow
	keys []ed25519.PublicKey

	// Guarded by the shelf's mutex.
	quarantine *Quarantine
	users      int
	usedAt     time.Time

	// Guarded by loading while the slot has users, else by the shelf's mutex.
	loading sync.Mutex
	bundle  *cartridge.Bundle
	game    *cartridge.Game
}

// New returns an empty shelf. Call [Shelf.Refresh] now and then.
func New(conn *pgxpool.Pool, box *sandbox.Sandbox, log *slog.Logger) *Shelf {
	return &Shelf{db: db.New(conn), blobs: blobs.New(conn), box: box, log: log, slots: map[string]*slot{}, others: map[string]*slot{}}
}

// Refresh checks every cartridge that is new, or whose trusted keys have changed,
// and unloads those that lie idle.
func (s *Shelf) Refresh(ctx context.Context) error {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	rows, err := s.db.AcceptedCartridges(ctx)
	if err != nil {
		return err
	}
	keys, err := s.trustedKeys(ctx)
	if err != nil {
		return err
	}
	sameKeys := slices.EqualFunc(keys, s.keys, func(a, b ed25519.PublicKey) bool { return bytes.Equal(a, b) })
	for _, row := range rows {
		if old := s.slot(row.EngineDigest); old != nil && old.row == row && sameKeys {
			continue
		}
		fresh := &slot{row: row, keys: keys}
		if _, err := s.read(ctx, fresh); err != nil && !errors.As(err, new(*Quarantine)) {
			return err
		}
		s.mu.Lock()
		if old := s.slots[row.EngineDigest]; old != nil {
			s.retired = append(s.retired, old)
		}
		s.slots[row.EngineDigest] = fresh
		s.mu.Unlock()
	}
	s.keys = keys
	s.sweep(keptIdle)
	return nil
}

// Quarantined lists the cartridges that this node refuses.
func (s *Shelf) Quarantined() []Quarantine {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []Quarantine
	for _, slot := range s.slots {
		if slot.quarantine != nil {
			list = append(list, *slot.quarantine)
		}
	}
	slices.SortFunc(list, func(a, b Quarantine) int { return cmp.Compare(a.Game+a.EngineDigest, b.Game+b.EngineDigest) })
	return list
}

// Refusal returns the [*Quarantine] of a cartridge as of the last refresh, or nil.
// Whoever keeps a game for long must ask, since its key may be retired meanwhile.
func (s *Shelf) Refusal(engine string) error {
	if slot := s.slot(engine); slot != nil {
		return s.refuses(slot)
	}
	return nil
}

// Bundle returns a cartridge's files, without compiling it.
func (s *Shelf) Bundle(ctx context.Context, engine string) (*cartridge.Bundle, error) {
	slot, release, err := s.hold(ctx, engine)
	if err != nil {
		return nil, err
	}
	defer release()
	bundle, _, err := s.load(ctx, slot, false)
	return bundle, err
}

// Lend returns a loaded game, which stays loaded until release is called.
func (s *Shelf) Lend(ctx context.Context, engine string) (game *cartridge.Game, release func(), err error) {
	slot, release, err := s.hold(ctx, engine)
	if err != nil {
		return nil, nil, err
	}
	if _, game, err = s.load(ctx, slot, true); err != nil {
		release()
		return nil, nil, err
	}
	return game, release, nil
}

// With calls use with a loaded game, which stays loaded until use returns.
func (s *Shelf) With(ctx context.Context, engine string, use func(*cartridge.Game) error) error {
	game, release, err := s.Lend(ctx, engine)
	if err != nil {
		return err
	}
	defer release()
	return use(game)
}

// Open reads an archive that no cartridge row vouches for yet. It gives a
// refusal unless keys that are trusted now have signed it.
func (s *Shelf) Open(ctx context.Context, archive []byte) (*cartridge.Bundle, error) {
	bundle, err := cartridge.ReadArchive(archive)
	if err != nil {
		return nil, err
	}
	keys, err := s.trustedKeys(ctx)
	if err != nil {
		return nil, err
	}
	return bundle, bundle.Verify(keys)
}

// Close unloads every game that is not in use.
func (s *Shelf) Close() { s.sweep(0) }

func (s *Shelf) trustedKeys(ctx context.Context) ([]ed25519.PublicKey, error) {
	raw, err := s.db.TrustedKeys(ctx)
	keys := make([]ed25519.PublicKey, len(raw))
	for i, key := range raw {
		keys[i] = key
	}
	return keys, err
}

func (s *Shelf) slot(engine string) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.slots[engine]
}

// hold keeps a cartridge's slot from being unloaded, until release is called.
func (s *Shelf) hold(ctx context.Context, engine string) (_ *slot, release func(), _ error) {
	if known := s.slot(engine); known == nil || s.refuses(known) != nil {
		if err := s.Refresh(ctx); err != nil {
			return nil, nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := s.slots[engine]
	if slot == nil {
		return nil, nil, ErrUnknown
	}
	if slot.quarantine != nil {
		return nil, nil, slot.quarantine
	}
	return slot, s.use(slot), nil
}

// use counts a user of the slot until release is called. The shelf's mutex must be held.
func (s *Shelf) use(slot *slot) (release func()) {
	slot.users++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		slot.users--
		slot.usedAt = time.Now()
	})
}

func (s *Shelf) refuses(slot *slot) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slot.quarantine != nil {
		return slot.quarantine
	}
	return nil
}

func (s *Shelf) load(ctx context.Context, slot *slot, compile bool) (_ *cartridge.Bundle, _ *cartridge.Game, err error) {
	slot.loading.Lock()
	defer slot.loading.Unlock()
	if slot.bundle == nil {
		if slot.bundle, err = s.read(ctx, slot); err != nil {
			return nil, nil, err
		}
	}
	if compile && slot.game == nil {
		slot.game, err = cartridge.Load(ctx, s.box, slot.bundle)
		if refusal.Is(err, refusal.Invalid) {
			err = s.isolate(slot, err)
		}
	}
	return slot.bundle, slot.game, err
}

// read fetches a slot's bundle and checks it.
func (s *Shelf) read(ctx context.Context, slot *slot) (*cartridge.Bundle, error) {
	archive, err := s.blobs.Get(ctx, slot.row.ArchiveDigest)
	if errors.Is(err, blobs.ErrDamaged) {
		return nil, s.isolate(slot, err)
	}
	if err != nil {
		return nil, err
	}
	bundle, err := Check(archive, slot.row.ArchiveDigest, slot.keys)
	if err == nil && bundle.Digest != slot.row.EngineDigest {
		err = fmt.Errorf("the stored bundle holds the engine %s", bundle.Digest)
	}
	if err != nil {
		return nil, s.isolate(slot, err)
	}
	return bundle, nil
}

// Check reads a stored archive. It fails unless the bytes have the digest that
// they were stored under, and the keys have signed them.
func Check(archive []byte, want string, keys []ed25519.PublicKey) (*cartridge.Bundle, error) {
	if digest.Of(archive) != want {
		return nil, fmt.Errorf("the database's copy of %s is damaged", want)
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err != nil {
		return nil, err
	}
	return bundle, bundle.Verify(keys)
}

func (s *Shelf) isolate(slot *slot, cause error) error {
	s.log.Error("a cartridge is quarantined", "game", slot.row.Game, "engine", slot.row.EngineDigest, "cause", cause)
	s.mu.Lock()
	defer s.mu.Unlock()
	slot.quarantine = &Quarantine{slot.row.Game, slot.row.EngineDigest, cause.Error()}
	return slot.quarantine
}

func (s *Shelf) sweep(idle time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, slot := range s.slots {
		slot.unloadAfter(idle)
	}
	maps.DeleteFunc(s.others, func(_ string, slot *slot) bool { return slot.unloadAfter(idle) })
	s.retired = slices.DeleteFunc(s.retired, func(slot *slot) bool { return slot.unloadAfter(0) })
}

func (s *slot) unloadAfter(idle time.Duration) bool {
	if s.users > 0 || time.Since(s.usedAt) < idle {
		return false
	}
	if s.game != nil {
		s.game.Close()
	}
	s.bundle, s.game = nil, nil
	return true
}
