package kalam

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
)

// A listing is one accepted cartridge, as judged under one set of keys.
type listing struct {
	db.AcceptedCartridgesRow
	keys []ed25519.PublicKey
	// quarantine is guarded by the shelf's mutex.
	quarantine *store.Quarantine
}

func (l *listing) judges(row db.AcceptedCartridgesRow, keys []ed25519.PublicKey) bool {
	same := func(a, b ed25519.PublicKey) bool { return bytes.Equal(a, b) }
	return l != nil && l.AcceptedCartridgesRow == row && slices.EqualFunc(l.keys, keys, same)
}

// Refresh checks every cartridge that is new, or whose trusted keys have changed,
// and unloads the games that have lain idle for ten minutes.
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
	for _, row := range rows {
		if old, _ := s.find(row.EngineDigest); old.judges(row, keys) {
			continue
		}
		fresh := &listing{AcceptedCartridgesRow: row, keys: keys}
		if _, err := s.read(ctx, fresh); err != nil && !errors.As(err, new(*store.Quarantine)) {
			return err
		}
		s.mu.Lock()
		s.listings[row.EngineDigest] = fresh
		s.mu.Unlock()
	}
	s.freeIdle()
	return nil
}

// Quarantined lists the cartridges that this shelf refuses, as of the last refresh.
// Whoever keeps a game for long must ask, since its key may be retired meanwhile.
func (s *Shelf) Quarantined() []store.Quarantine {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []store.Quarantine
	for _, l := range s.listings {
		if l.quarantine != nil {
			list = append(list, *l.quarantine)
		}
	}
	slices.SortFunc(list, func(a, b store.Quarantine) int { return cmp.Compare(a.Game+a.EngineDigest, b.Game+b.EngineDigest) })
	return list
}

// Open reads an archive that no cartridge row vouches for yet. It gives a
// refusal unless keys that are trusted now have signed it.
func (s *Shelf) Open(ctx context.Context, archive []byte) (*cartridge.Bundle, error) {
	keys, err := s.trustedKeys(ctx)
	if err != nil {
		return nil, err
	}
	return readSigned(archive, keys)
}

func readSigned(archive []byte, keys []ed25519.PublicKey) (*cartridge.Bundle, error) {
	bundle, err := cartridge.ReadArchive(archive)
	if err != nil {
		return nil, err
	}
	return bundle, bundle.Verify(keys)
}

func (s *Shelf) trustedKeys(ctx context.Context) ([]ed25519.PublicKey, error) {
	raw, err := s.db.TrustedKeys(ctx)
	keys := lo.Map(raw, func(key []byte, _ int) ed25519.PublicKey { return key })
	return keys, err
}

// cleared returns the listing of a cartridge that may run. It refreshes before it refuses.
func (s *Shelf) cleared(ctx context.Context, engine string) (*listing, error) {
	if l, err := s.find(engine); err == nil {
		return l, nil
	}
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	return s.find(engine)
}

// find returns a cartridge's listing if it has one, and why it may not run.
func (s *Shelf) find(engine string) (*listing, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.listings[engine]
	switch {
	case l == nil:
		return nil, fmt.Errorf("no accepted cartridge has the engine %s: %w", engine, pgx.ErrNoRows)
	case l.quarantine != nil:
		return l, l.quarantine
	}
	return l, nil
}

// read fetches a listing's bundle, and puts it in quarantine unless it is sound.
func (s *Shelf) read(ctx context.Context, l *listing) (*cartridge.Bundle, error) {
	archive, err := s.blobs.Get(ctx, l.ArchiveDigest)
	if errors.Is(err, blobs.ErrDamaged) {
		return nil, s.isolate(l, err)
	}
	if err != nil {
		return nil, err
	}
	bundle, err := readSigned(archive, l.keys)
	if err == nil && bundle.Digest != l.EngineDigest {
		err = fmt.Errorf("the stored bundle holds the engine %s", bundle.Digest)
	}
	if err != nil {
		return nil, s.isolate(l, err)
	}
	return bundle, nil
}

func (s *Shelf) isolate(l *listing, cause error) error {
	s.log.Error("a cartridge is quarantined", "game", l.Game, "engine", l.EngineDigest, "cause", cause)
	s.mu.Lock()
	defer s.mu.Unlock()
	l.quarantine = &store.Quarantine{Game: l.Game, EngineDigest: l.EngineDigest, Reason: cause.Error()}
	return l.quarantine
}
