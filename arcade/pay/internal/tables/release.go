package tables

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func build(ctx context.Context, fetcher *fetch.Fetcher, release *arcade.StudioRelease) (*cartridge.Bundle, error) {
	if !release.Document.HasRules() || release.Document.Digest() != release.Digest {
		return nil, refusal.Invalid.New("unfit_game", "the release has no rules, or its document is not the one that its digest names")
	}
	engine, err := fetcher.Get(ctx, fetch.QuickJS)
	if err != nil {
		return nil, errors.New(err.Error()) // As a fault and not a refusal, it is logged for the operator.
	}
	return script.Bundle(ctx, engine, "script", &release.Document)
}

func load(ctx context.Context, box *sandbox.Sandbox, release *arcade.StudioRelease, bundle *cartridge.Bundle) (*rounds.Game, error) {
	game, err := cartridge.Load(ctx, box, bundle)
	return &rounds.Game{ReleaseID: release.ID, Manifest: release.Manifest, Cartridge: game, Document: &release.Document}, err
}

// release returns a release as it was first fetched, or else from the arcade.
func (s *Service) release(ctx context.Context, id string) (release *arcade.StudioRelease, archive []byte, err error) {
	row, err := s.ledger.Release(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		release, err = s.config.Releases(ctx, id)
		return release, nil, err
	}
	if err == nil {
		err = json.Unmarshal(row.Release, &release)
	}
	return release, row.Bundle, err
}

// game lends a release, ready to play, until giveBack is called.
func (s *Service) game(ctx context.Context, id string) (game *rounds.Game, giveBack func(), err error) {
	return s.games.Borrow(id, func() (*rounds.Game, int, error) {
		game, err := s.loadGame(context.WithoutCancel(ctx), id)
		return game, 1, err
	})
}

// loadGame stores a release the first time, so that a table never depends on the arcade again.
func (s *Service) loadGame(ctx context.Context, id string) (*rounds.Game, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	release, archive, err := s.release(ctx, id)
	if err != nil {
		return nil, err
	}
	if archive == nil {
		built, err := build(ctx, s.config.Fetcher, release)
		if err == nil {
			archive, err = built.Archive()
		}
		if err == nil {
			err = s.ledger.KeepRelease(ctx, id, chain.JSON(release), archive)
		}
		if err != nil {
			return nil, err
		}
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err != nil {
		return nil, err
	}
	return load(ctx, s.config.Sandbox, release, bundle)
}

// setup seats a table with the game's default configuration.
func (r *Record) setup(game *rounds.Game) (rounds.Setup, error) {
	setup, err := game.Setup(r.ID, "player", r.Seed, nil)
	if err == nil && len(setup.Roster) != r.Seats {
		err = refusal.Invalid.New("unfit_game", "this game seats %d", len(setup.Roster))
	}
	for i := range setup.Roster {
		setup.Roster[i].SeatID = chain.SeatID(i)
	}
	return setup, err
}
