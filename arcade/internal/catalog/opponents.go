package catalog

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/bots"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/kalam"
)

// Opponents lists the bots that can play a release.
func (c *Catalog) Opponents(ctx context.Context, releaseID string) ([]arcade.Opponent, error) {
	r, err := c.release(ctx, releaseID)
	if err != nil {
		return nil, err
	}
	opponents := []arcade.Opponent{{Name: bots.Random, Bot: arcade.Bot{Baseline: bots.Random}}}
	if r.document != nil {
		return opponents, nil
	}
	game, done, err := c.Open(ctx, releaseID)
	if err != nil {
		return nil, err
	}
	defer done()
	for _, name := range game.Cartridge.Baselines() {
		if name != bots.Random {
			opponents = append(opponents, arcade.Opponent{Name: name, Bot: arcade.Bot{Baseline: name}})
		}
	}
	entries, err := c.queries.PublicEntries(ctx, game.Cartridge.Slug, nil)
	for _, entry := range entries {
		opponents = append(opponents, arcade.Opponent{Name: entryName(entry.Handle, entry.Name, entry.Number), Bot: arcade.Bot{Entry: entry.ID.String()}})
	}
	return opponents, err
}

func entryName(handle, name string, number int) string {
	return fmt.Sprintf("%s/%s v%d", handle, name, number)
}

// Entrant lends a baseline of the game, or an entry of one of its seasons whose standings are public.
func (c *Catalog) Entrant(ctx context.Context, game *rounds.Game, bot arcade.Bot) (kalam.Entrant, string, func(), error) {
	if files, ok := game.Cartridge.Baseline(bot.Baseline); ok {
		terms, err := c.termsFor(ctx, game, files.Kind, nil)
		if err != nil {
			return nil, "", nil, err
		}
		entry, release, err := c.shelf.LendFiles(ctx, c.memory, files, terms)
		return entry, bot.Baseline, release, err
	}
	id, err := uuid.Parse(bot.Entry)
	if err != nil || game.Manifest.Spec.Runtime.Artifact == "" {
		return nil, "", nil, notFound("baseline or public entry of this game")
	}
	rows, err := c.queries.PublicEntries(ctx, game.Cartridge.Slug, &id)
	if err != nil || len(rows) == 0 {
		return nil, "", nil, orNotFound(cmp.Or(err, pgx.ErrNoRows), "public entry of this game")
	}
	row := rows[0]
	listing, err := store.ListingOf(ctx, c.queries, row.ID, row.Kind)
	if err != nil {
		return nil, "", nil, err
	}
	terms, err := c.termsFor(ctx, game, row.Kind, &row.ID)
	if err != nil {
		return nil, "", nil, err
	}
	entrant, release, err := c.shelf.LendEntry(ctx, c.memory, listing, terms)
	return entrant, entryName(row.Handle, row.Name, row.Number), release, err
}
