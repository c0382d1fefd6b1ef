package kalam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A CacheConfig sets up an [EntryCache].
type CacheConfig struct {
	// Fetch gets an entry's files.
	Fetch func(context.Context, entry.Digests) (entry.Files, error)
	// MaxBytes bounds the entries that stay while nobody has them borrowed, counted
	// by their files or, if those are larger, their weights. Compiled, they take a few times that.
	MaxBytes int
	// Memory is the budget on which loading an entry, and each turn of a model,
	// draws. A borrower must reserve the entry's [Need] itself.
	Memory *budget.Memory
	// BufferBytes is what a model's seat may keep between turns. More spares large
	// models time, and raises every model's need. Default 32 MiB.
	BufferBytes int64
}

// An EntryCache keeps the entries that played last compiled. Goroutines may share it.
type EntryCache struct {
	box    *sandbox.Sandbox
	config CacheConfig
	// footprints outlast their entries, so that a need is known before a load.
	footprints *lru.Cache[entry.Digests, footprint]

	mu      sync.Mutex
	entries *simplelru.LRU[entry.Digests, *cached]
	bytes   int
	// slots also has the entries that are only borrowed, so that none is loaded twice.
	slots map[entry.Digests]*cached
}

// cached is closed once it has neither borrowers nor a place in the cache.
type cached struct {
	loading sync.Mutex
	entry   *Entry
	// Guarded by the cache's lock.
	bytes, holds int
}

const (
	// entryOverhead stands for what even the smallest entry holds, and so bounds their number.
	entryOverhead  = 64 << 10
	footprintsKept = 16 << 10
)

// NewEntryCache returns an empty cache.
func NewEntryCache(box *sandbox.Sandbox, config CacheConfig) *EntryCache {
	c := &EntryCache{box: box, config: config, slots: map[entry.Digests]*cached{}}
	c.footprints, _ = lru.New[entry.Digests, footprint](footprintsKept) // These fail only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(digests entry.Digests, slot *cached) {
		c.bytes -= slot.bytes
		c.drop(digests, slot)
	})
	return c
}

// Need returns the memory to reserve before an entry is borrowed. The first time, that takes loading it.
func (c *EntryCache) Need(ctx context.Context, digests entry.Digests, terms terms.Terms) (Need, error) {
	if known, ok := c.footprints.Get(digests); ok {
		return known.need(terms), nil
	}
	entry, release, err := c.Borrow(ctx, digests)
	if err != nil {
		return Need{}, err
	}
	defer release()
	return entry.footprint.need(terms), nil
}

// Borrow returns the entry of those digests, which stays usable until release
// is called. Fetched files are refused unless they have the digests.
func (c *EntryCache) Borrow(ctx context.Context, digests entry.Digests) (entry *Entry, release func(), err error) {
	c.mu.Lock()
	c.entries.Get(digests) // It counts as used.
	slot := c.slots[digests]
	if slot == nil {
		slot = &cached{holds: 1}
		c.slots[digests] = slot
		c.entries.Add(digests, slot)
		c.grow(slot, entryOverhead)
	}
	slot.holds++
	c.mu.Unlock()
	release = sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drop(digests, slot)
	})

	slot.loading.Lock()
	defer slot.loading.Unlock()
	if slot.entry == nil {
		if err := c.load(ctx, digests, slot); err != nil {
			release()
			return nil, nil, err
		}
	}
	return slot.entry, release, nil
}

func (c *EntryCache) load(ctx context.Context, digests entry.Digests, slot *cached) error {
	files, err := c.config.Fetch(ctx, digests)
	if err != nil {
		return err
	}
	if got := files.Digests(); got != digests {
		return fmt.Errorf("%w: asked for %v, got %v", errWrongFiles, digests, got)
	}
	if slot.entry, err = c.compile(ctx, files); err != nil {
		return err
	}
	c.footprints.Add(digests, slot.entry.footprint)
	size := files.Size()
	if slot.entry.model != nil {
		size = max(size, int(slot.entry.model.ConstantBytes()))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, _ := c.entries.Peek(digests); kept == slot {
		c.grow(slot, size)
	}
	return nil
}

func (c *EntryCache) compile(ctx context.Context, files entry.Files) (*Entry, error) {
	release, err := c.config.Memory.Burst(ctx, loadBytes(files))
	if err != nil {
		return nil, err
	}
	defer release()
	entry, err := LoadEntry(ctx, c.box, files)
	if err != nil {
		return nil, err
	}
	entry.memory = c.config.Memory
	entry.footprint.buffers = cmp.Or(c.config.BufferBytes, entry.footprint.buffers)
	return entry, nil
}

var errWrongFiles = errors.New("an entry's files do not have its digests")

// grow never evicts the newest entry, so one that is larger than the cache
// still serves a run of matches.
func (c *EntryCache) grow(slot *cached, bytes int) {
	slot.bytes += bytes
	c.bytes += bytes
	for c.bytes > c.config.MaxBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}

func (c *EntryCache) drop(digests entry.Digests, slot *cached) {
	if slot.holds--; slot.holds > 0 {
		return
	}
	delete(c.slots, digests)
	if slot.entry != nil {
		_ = slot.entry.Close() // Freeing code fails only if the sandbox has already closed.
	}
}

// Close frees each entry as soon as nobody has it borrowed.
func (c *EntryCache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Purge()
}
