package stock

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
)

// AddShipped puts boards and baselines of a bundle in play. It skips those that
// the season has, and returns the others.
func AddShipped(ctx context.Context, t *season.Tx, shipment Shipment, wanted client.Shipped) (added client.Shipped, err error) {
	bundle := shipment.bundle
	for _, id := range wanted.Boards {
		board, ok := bundle.Board(id)
		if !ok {
			return added, refusal.Invalid.New("not_shipped", "the cartridge ships no board %q; it has: %s", id, strings.Join(Shipped(bundle).Boards, ", "))
		}
		if _, err := t.DB.Board(ctx, t.ID, id); err == nil {
			continue
		} else if !errors.Is(err, pgx.ErrNoRows) {
			return added, err
		}
		if _, err := AddBoard(ctx, t, board, client.BoardOptions{Enabled: true}); err != nil {
			return added, err
		}
		added.Boards = append(added.Boards, id)
	}
	for _, name := range wanted.Baselines {
		entry, ok := shipment.baselines[name]
		if !ok {
			return added, refusal.Invalid.New("not_shipped", "the cartridge ships no baseline %q; it has: %s", name, strings.Join(bundle.Baselines(), ", "))
		}
		if _, has, err := admission.FindBaseline(ctx, t, name); err != nil {
			return added, err
		} else if has {
			continue
		}
		if _, err := admission.AddBaseline(ctx, t, name, entry, true); err != nil {
			return added, err
		}
		added.Baselines = append(added.Baselines, name)
	}
	return added, nil
}

// Shipped lists the boards and baselines inside a bundle.
func Shipped(bundle *cartridge.Bundle) client.Shipped {
	shipped := client.Shipped{Baselines: bundle.Baselines()}
	for _, board := range bundle.Boards() {
		shipped.Boards = append(shipped.Boards, board.ID)
	}
	return shipped
}

// A Shipment is a bundle with those of its baselines that have been stored.
type Shipment struct {
	bundle    *cartridge.Bundle
	baselines map[string]admission.Entry
}

// Unpack stores the baselines of a bundle that have one of the names.
func Unpack(ctx context.Context, s *season.Service, bundle *cartridge.Bundle, names []string) (Shipment, error) {
	shipment := Shipment{bundle, map[string]admission.Entry{}}
	for _, name := range bundle.Baselines() {
		if !slices.Contains(names, name) {
			continue
		}
		files, _ := bundle.Baseline(name)
		baseline := admission.Model(blobs.FileOf(files.Model), blobs.FileOf(files.Manifest))
		if files.Kind() == entry.KindProgram {
			baseline = admission.Program(blobs.FileOf(files.Program))
		}
		if err := admission.Keep(ctx, s, "", baseline); err != nil {
			return shipment, err
		}
		shipment.baselines[name] = baseline
	}
	return shipment, nil
}
