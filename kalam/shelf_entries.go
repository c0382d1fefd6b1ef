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

// An entryKey names compiled code. A script is compiled by one build of its runtime.
type entryKey struct {
	digests entry.Digests
	runtimeKey
}

// LendEntry returns the stored entry that a listing names. It stays usable until release is
// called. A script runs on the runtime that the terms name. Loading it, and each turn of a model,
// draw on memory. The borrower must reserve what it holds between turns: see [NeedOf] and [Shelf.Need].
//
// Files that can never play give a [*refusal.Error] with admission's code.
func (s *Shelf) LendEntry(ctx context.Context, memory *budget.Memory, listing entry.Listing, terms terms.Terms) (_ Entrant, release func(), _ error) {
	return s.lendEntry(ctx, memory, listing, terms, nil, func() (entry.Entry, error) { return s.blobs.Entry(ctx, listing) })
}

// LendFiles is [Shelf.LendEntry] for files that the caller has, such as a bundle's
// baseline. A program or a script is started with args. Memory may be nil, for no budget.
func (s *Shelf) LendFiles(ctx context.Context, memory *budget.Memory, files entry.Entry, terms terms.Terms, args ...string) (_ Entrant, release func(), _ error) {
	return s.lendEntry(ctx, memory, files.Listing(), terms, args, func() (entry.Entry, error) { return files, nil })
}

// Need returns the memory to reserve before a stored entry is borrowed. The first time, that takes loading it.
func (s *Shelf) Need(ctx context.Context, memory *budget.Memory, listing entry.Listing, terms terms.Terms) (footprint.Need, error) {
	if known, ok := s.footprints.Get(listing.Digests()); ok {
		return known.Need(terms, s.bufferBytes), nil
	}
	entrant, release, err := s.LendEntry(ctx, memory, listing, terms)
	if err != nil {
		return footprint.Need{}, err
	}
	defer release()
	return NeedOf(entrant, terms), nil
}

func (s *Shelf) lendEntry(ctx context.Context, memory *budget.Memory, listing entry.Listing, terms terms.Terms, args []string, fetch func() (entry.Entry, error)) (Entrant, func(), error) {
	run, err := executorOf(listing.Kind, args)
	if err != nil {
		return nil, nil, err
	}
	key := entryKey{listing.Digests(), runtimeKey{listing.Kind, terms.Runtimes[listing.Kind]}}
	c, release, err := s.entries.Borrow(key, func() (*compiled, int, error) {
		files, err := fetch()
		if err != nil {
			return nil, 0, err
		}
		c, err := s.compile(ctx, memory, run, key, files)
		if err != nil {
			return nil, 0, err
		}
		s.footprints.Add(c.digests, c.footprint)
		return c, entryOverhead + c.footprint.Bulk(), nil
	})
	if err != nil {
		return nil, nil, err
	}
	return &loadedEntry{compiled: c, args: args, memory: memory, bufferBytes: s.bufferBytes, patience: 1}, release, nil
}

func (s *Shelf) compile(ctx context.Context, memory *budget.Memory, run executor, key entryKey, files entry.Entry) (_ *compiled, err error) {
	on, leave, err := s.platformFor(ctx, memory, key.kind, key.digest)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			leave()
		}
	}()
	free, err := memory.Burst(ctx, footprint.Loading(files))
	if err != nil {
		return nil, err
	}
	defer free()
	code, err := run.compile(ctx, on, files)
	if err != nil {
		return nil, asRefusal(err)
	}
	size := footprint.Footprint{Kind: files.Kind, Files: int64(files.Size()), Weights: code.weights()}
	return &compiled{code: code, digests: key.digests, footprint: size, build: on.build, leave: leave}, nil
}
