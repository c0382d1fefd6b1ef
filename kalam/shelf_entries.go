package kalam

import (
	"context"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
)

const (
	// entryOverhead stands for what even the smallest entry holds, and so bounds their number.
	entryOverhead  = 64 << 10
	footprintsKept = 16 << 10
)

// LendEntry returns the stored entry that a listing names. It stays usable until release is
// called. Loading it, and each turn of a model, draw on memory. The borrower must
// reserve what it holds between turns: see [NeedOf] and [Shelf.Need].
func (s *Shelf) LendEntry(ctx context.Context, memory *budget.Memory, listing entry.Listing) (_ Entrant, release func(), _ error) {
	return s.lendEntry(ctx, memory, listing.Digests(), func() (entry.Entry, error) { return s.blobs.Entry(ctx, listing) })
}

// LendFiles is [Shelf.LendEntry] for files that the caller has, such as a bundle's baseline.
func (s *Shelf) LendFiles(ctx context.Context, memory *budget.Memory, files entry.Entry) (_ Entrant, release func(), _ error) {
	return s.lendEntry(ctx, memory, files.Digests(), func() (entry.Entry, error) { return files, nil })
}

// Need returns the memory to reserve before a stored entry is borrowed. The first time, that takes loading it.
func (s *Shelf) Need(ctx context.Context, memory *budget.Memory, listing entry.Listing, terms terms.Terms) (footprint.Need, error) {
	if known, ok := s.footprints.Get(listing.Digests()); ok {
		return known.Need(terms, s.bufferBytes), nil
	}
	entrant, release, err := s.LendEntry(ctx, memory, listing)
	if err != nil {
		return footprint.Need{}, err
	}
	defer release()
	return NeedOf(entrant, terms), nil
}

func (s *Shelf) lendEntry(ctx context.Context, memory *budget.Memory, digests entry.Digests, fetch func() (entry.Entry, error)) (Entrant, func(), error) {
	c, release, err := s.entries.Borrow(digests, func() (*compiled, int, error) {
		files, err := fetch()
		if err != nil {
			return nil, 0, err
		}
		free, err := memory.Burst(ctx, footprint.Loading(files))
		if err != nil {
			return nil, 0, err
		}
		defer free()
		c, err := compile(ctx, s.box, files)
		if err != nil {
			return nil, 0, err
		}
		s.footprints.Add(c.digests, c.footprint)
		return c, entryOverhead + c.footprint.Bulk(), nil
	})
	if err != nil {
		return nil, nil, err
	}
	return &loadedEntry{compiled: c, memory: memory, bufferBytes: s.bufferBytes, patience: 1}, release, nil
}
