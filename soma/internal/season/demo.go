package season

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	demoSlug = "demo"
	// demoTurns keeps a match short enough that the first are rated within seconds.
	demoTurns = 300
)

// OpenDemo gives a game a season that plays by itself, on the bundle's boards
// and with its baselines. It leaves one that has been set up as it is.
func (s *Service) OpenDemo(ctx context.Context, bundle *cartridge.Bundle) error {
	demo, err := s.db.SeasonBySlug(ctx, bundle.Slug, demoSlug)
	if errors.Is(err, pgx.ErrNoRows) {
		demo, err = s.Create(ctx, bundle.Slug, map[string]any{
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
	return s.Edit(ctx, demo.ID, func(t *Tx) error {
		if boards, err := t.db.Boards(ctx, false, t.ID); err != nil || len(boards) > 0 || t.ClosedAt != nil {
			return err
		}
		return t.stockDemo(ctx, bundle)
	})
}

func (t *Tx) stockDemo(ctx context.Context, bundle *cartridge.Bundle) error {
	boards := bundle.Boards()
	seats := 0
	for _, board := range boards {
		seats = max(seats, board.Players)
	}
	shipped := client.Shipped{Baselines: bundle.Baselines()}
	for _, board := range boards {
		if board.Players > 1 || seats == 1 {
			shipped.Boards = append(shipped.Boards, board.ID)
		}
	}
	if _, err := t.AddShipped(ctx, bundle, shipped); err != nil || len(shipped.Baselines) == 0 {
		return err
	}

	// No version sits twice in a match, so the largest board takes copies. Models are the cheaper to play.
	originals := slices.DeleteFunc(slices.Clone(shipped.Baselines), func(name string) bool {
		files, _ := bundle.Baseline(name)
		return files.Kind() == cartridge.KindProgram
	})
	if len(originals) == 0 {
		originals = shipped.Baselines
	}
	for i := range seats - len(shipped.Baselines) {
		name := originals[i%len(originals)]
		files, _ := bundle.Baseline(name)
		if _, err := t.AddBaseline(ctx, fmt.Sprintf("%s-%d", name, 2+i/len(originals)), files, true); err != nil {
			return err
		}
	}
	return nil
}
