package kalam

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// An EntryCache keeps the entries that played last compiled. Goroutines may share it.
type EntryCache struct {
	box      *sandbox.Sandbox
	fetch    func(context.Context, cartridge.EntryDigests) (cartridge.EntryFiles, error)
	maxBytes int

	mu      sync.Mutex
	entries *simplelru.LRU[cartridge.EntryDigests, *cached]
	bytes   int
}

// cached is closed once it has neither borrowers nor a place in the cache.
type cached struct {
	loading sync.Mutex
	entry   *Entry
	// Guarded by the cache's lock.
	bytes, holds int
}

// entryOverhead stands for what even the smallest entry holds, and so bounds their number.
const entryOverhead = 64 << 10

// NewEntryCache returns a cache that gets files from fetch, and keeps entries
// whose files come to at most maxBytes. Compiled, they take a few times that.
func NewEntryCache(box *sandbox.Sandbox, maxBytes int, fetch func(context.Context, cartridge.EntryDigests) (cartridge.EntryFiles, error)) *EntryCache {
	c := &EntryCache{box: box, fetch: fetch, maxBytes: maxBytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ cartridge.EntryDigests, slot *cached) { // Fails only for a size below 1.
		c.bytes -= slot.bytes
		c.drop(slot)
	})
	return c
}

// Borrow returns the entry of those digests, which stays usable until release
// is called. Fetched files are refused unless they have the digests.
func (c *EntryCache) Borrow(ctx context.Context, digests cartridge.EntryDigests) (entry *Entry, release func(), err error) {
	c.mu.Lock()
	slot, ok := c.entries.Get(digests)
	if !ok {
		slot = &cached{holds: 1}
		c.entries.Add(digests, slot)
		c.grow(slot, entryOverhead)
	}
	slot.holds++
	c.mu.Unlock()
	release = sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drop(slot)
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

func (c *EntryCache) load(ctx context.Context, digests cartridge.EntryDigests, slot *cached) error {
	files, err := c.fetch(ctx, digests)
	if err != nil {
		return err
	}
	if got := files.Digests(); got != digests {
		return fmt.Errorf("%w: asked for %v, got %v", errWrongFiles, digests, got)
	}
	if slot.entry, err = LoadEntry(ctx, c.box, files); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, _ := c.entries.Peek(digests); kept == slot {
		c.grow(slot, files.Size())
	}
	return nil
}

var errWrongFiles = errors.New("an entry's files do not have its digests")

// grow never evicts the newest entry, so one that is larger than the cache
// still serves a run of matches.
func (c *EntryCache) grow(slot *cached, bytes int) {
	slot.bytes += bytes
	c.bytes += bytes
	for c.bytes > c.maxBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}

func (c *EntryCache) drop(slot *cached) {
	if slot.holds--; slot.holds == 0 && slot.entry != nil {
		_ = slot.entry.Close() // Freeing code fails only if the sandbox has already closed.
	}
}

// Close frees each entry as soon as nobody has it borrowed.
func (c *EntryCache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Purge()
}
