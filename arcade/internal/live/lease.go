package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/internal/store"
)

// Run keeps this node's lease and takes over the matches of dead nodes. Other
// nodes reach it at url. When ctx ends it saves every table, and leaves each to
// whichever node asks first.
func (h *Host) Run(ctx context.Context, url string) error {
	// If the database is away, the first beat that reaches it registers the node.
	if err := h.queries.RegisterNode(ctx, h.node, url); err != nil && ctx.Err() == nil && !store.Away(err) {
		return err
	}
	h.work.Go(func() { h.every(ctx, h.adoptOrphans) })
	h.work.Go(func() { h.every(ctx, h.expelEnded) })
	h.every(ctx, func(ctx context.Context) error { return h.beat(ctx, url) })

	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.closeTables(socket.ServerShutdown)
	h.work.Wait()
	ctx, cancel := context.WithTimeout(always, saveTimeout)
	defer cancel()
	if err := h.queries.DeregisterNode(ctx, h.node); err != nil {
		h.log.Warn("this node's live matches wait for its lease to end", "err", err)
	}
	return nil
}

func (h *Host) closeTables(reason string) {
	h.mu.Lock()
	tables := slices.Collect(maps.Values(h.tables))
	h.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(8)
	for _, t := range tables {
		group.Go(func() error {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.mustSave = !t.dirtySince.IsZero() || t.writing != nil
			defer t.close(reason)
			if t.closed {
				return nil
			}
			return t.save()
		})
	}
	if err := group.Wait(); err != nil && !errors.Is(err, errFenced) {
		h.log.Warn("a live table's last moments were not saved", "err", err)
	}
}

func (h *Host) every(ctx context.Context, chore func(context.Context) error) {
	ticker := time.NewTicker(h.config.Lease / 5)
	defer ticker.Stop()
	for {
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			h.log.Warn("keeping live tables", "err", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// beat renews this node's lease, and ends those of dead nodes. A node that was
// itself taken for dead starts again with nothing.
func (h *Host) beat(ctx context.Context, url string) error {
	alive, err := h.queries.BeatNode(ctx, h.node)
	if err != nil {
		return err
	}
	if alive == 0 {
		h.closeTables(socket.OwnerChanged)
		return h.queries.RegisterNode(ctx, h.node, url)
	}
	return h.queries.BuryNodes(ctx, h.config.Lease.Seconds())
}

func (h *Host) adoptOrphans(ctx context.Context) error {
	h.mu.Lock()
	loaded := slices.AppendSeq([]string{}, maps.Keys(h.playing))
	h.mu.Unlock()
	orphans, err := h.queries.OrphanedTables(ctx, h.node, loaded)
	for _, id := range orphans {
		if _, failure := h.Table(ctx, id); !errors.As(failure, new(*Elsewhere)) {
			err = cmp.Or(err, failure)
		}
	}
	return err
}
