package worker

import (
	"context"
	"fmt"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/kalam/internal/footprint"
)

const (
	// refereeBytes is the memory of a match apart from its seats: one call to the
	// cartridge under the default ceilings, and the deltas as they grow.
	refereeBytes = 64<<20 + 2*envelope.MaxDeltaBytes
	// cartridgeCheckBytes is for compiling the largest component, and for the waves of its tests.
	cartridgeCheckBytes = 768 << 20
)

// reserve waits until the process has memory for a match.
func (c *claim) reserve(ctx context.Context, a store.Assignment) (release func(), err error) {
	bytes := int64(refereeBytes)
	loaded := map[entry.Digests]bool{}
	for i, seat := range a.Seats {
		var need footprint.Need
		if c.meter.run(i, func() { need, err = c.shelf.Need(ctx, c.memory, seat.Entry, a.Terms) }); err != nil {
			return nil, fmt.Errorf("%w: %s: %w", errUnavailable, seat.Label, err)
		}
		bytes += need.Seat
		if digests := seat.Entry.Digests(); !loaded[digests] {
			bytes, loaded[digests] = bytes+need.Entry, true
		}
	}
	return c.memory.Work(ctx, bytes)
}

// standBy makes a wait for memory free: it is no seat's time, it brings the work
// no nearer to being overdue, and it leaves its core to the work that it waits for.
func (c *claim) standBy() (end func()) {
	c.crowded.Store(true)
	resume, wake := c.meter.pause(), func() {}
	if c.share != nil {
		wake = c.share.rest()
	}
	return func() {
		wake()
		resume()
		c.crowded.Store(false)
	}
}
