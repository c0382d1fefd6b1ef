package worker

import (
	"context"
	"fmt"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/kalam"
)

// cartridgeCheckBytes is for compiling the largest component, and for the waves of its tests.
const cartridgeCheckBytes = 768 << 20

// reserve waits until the process has memory for a match.
func (c *claim) reserve(ctx context.Context, a store.Assignment) (release func(), err error) {
	bytes := int64(kalam.RefereeBytes)
	loaded := map[entry.Digests]bool{}
	for i, seat := range a.Seats {
		var need kalam.Need
		if c.meter.run(i, func() { need, err = c.entries.Need(ctx, seat.Digests(), a.Terms) }); err != nil {
			return nil, fmt.Errorf("%w: %s: %w", errUnavailable, seat.Label, err)
		}
		bytes += need.Seat
		if !loaded[seat.Digests()] {
			bytes += need.Entry
		}
		loaded[seat.Digests()] = true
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
