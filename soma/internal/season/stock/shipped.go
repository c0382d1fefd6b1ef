package stock

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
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
		baseline := admission.InMemory(files)
		if err := admission.Keep(ctx, s, "", baseline); err != nil {
			return shipment, err
		}
		shipment.baselines[name] = baseline
	}
	return shipment, nil
}

const (
	demoSlug = "demo"
	// demoTurns keeps a match short enough that the first are rated within seconds.
	demoTurns = 300
)

// OpenDemo gives a game a season that plays by itself, on the bundle's boards
// and with its baselines. It leaves one that has been set up as it is,
// and one that has been deleted stays so.
func OpenDemo(ctx context.Context, s *season.Service, bundle *cartridge.Bundle) error {
	demo, err := season.Decode(s.DB.SeasonBySlug(ctx, bundle.Slug, demoSlug))
	if errors.Is(err, pgx.ErrNoRows) {
		if deleted, err := s.DB.SeasonWasDeleted(ctx, bundle.Slug+"/"+demoSlug); err != nil || deleted {
			return err
		}
		demo, err = settings.Create(ctx, s, season.Server, bundle.Slug, map[string]any{
			"name":                 "Demo",
			"description":          "The game's own baselines play here. Anyone may submit an entry to meet them.",
			"submissions_close_at": time.Now().AddDate(10, 0, 0).UTC().Format(time.DateOnly) + "T00:00:00Z",
			"rules": map[string]any{
				"execution": map[string]any{"max_turns": int64(min(bundle.Manifest.Limits.MaxTurns, demoTurns))},
				"replays":   map[string]any{"retention_days": int64(90)},
			},
		})
	}
	if err != nil {
		return err
	}
	if boards, err := s.DB.Boards(ctx, false, demo.ID); err != nil || len(boards) > 0 {
		return err
	}
	shipment, err := Unpack(ctx, s, bundle, bundle.Baselines())
	if err != nil {
		return err
	}
	return s.Edit(ctx, season.Server, demo.ID, func(t *season.Tx) error {
		if boards, err := t.DB.Boards(ctx, false, t.ID); err != nil || len(boards) > 0 || t.ClosedAt != nil {
			return err
		}
		return stockDemo(ctx, t, shipment)
	})
}

func stockDemo(ctx context.Context, t *season.Tx, shipment Shipment) error {
	bundle := shipment.bundle
	boards := bundle.Boards()
	seats := 0
	for _, board := range boards {
		seats = max(seats, board.Players)
	}
	var shipped client.Shipped
	for _, board := range boards {
		if board.Players > 1 || seats == 1 {
			shipped.Boards = append(shipped.Boards, board.ID)
		}
	}
	if _, err := AddShipped(ctx, t, shipment, shipped); err != nil {
		return err
	}

	// No version sits twice in a match, so the largest board takes copies. Models
	// come first, and are the ones copied, since they are the quicker to admit and play.
	var models, programs []string
	for _, name := range bundle.Baselines() {
		if shipment.baselines[name].Kind == entry.KindModel {
			models = append(models, name)
		} else {
			programs = append(programs, name)
		}
	}
	if len(models) == 0 {
		models, programs = programs, nil
	}
	for i := 0; len(models) > 0 && i < max(len(models), seats-len(programs)); i++ {
		name := models[i%len(models)]
		entry := shipment.baselines[name]
		if i >= len(models) {
			name = fmt.Sprintf("%s-%d", name, 1+i/len(models))
		}
		if _, err := admission.AddBaseline(ctx, t, name, entry, true); err != nil {
			return err
		}
	}
	_, err := AddShipped(ctx, t, shipment, client.Shipped{Baselines: programs})
	return err
}
