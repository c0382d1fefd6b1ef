package ladderapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
)

func (r *Routes) games(ctx context.Context, slug string) ([]client.Game, error) {
	rows, err := r.db.Games(ctx, slug)
	if err != nil {
		return nil, err
	}
	games := []client.Game{}
	for _, row := range rows {
		var manifest manifest.Manifest
		if err := json.Unmarshal(row.Manifest, &manifest); err != nil {
			return nil, err
		}
		game := client.Game{
			Slug: row.Game.Slug, Name: row.Game.Name, ActiveEngineDigest: row.Game.ActiveEngineDigest,
			WeightClasses: ladder.DefaultSeason().WeightClasses,
		}
		game.About, _ = json.Marshal(manifest.About) // They were just read from JSON.
		game.Limits, _ = json.Marshal(manifest.Limits)
		game.Budgets, _ = json.Marshal(manifest.Budgets)
		current, err := r.findSeason(ctx, game.Slug, "")
		if !refusal.Is(err, refusal.NotFound) {
			described, err := r.describeSeason(ctx, current, err)
			if err != nil {
				return nil, err
			}
			game.Season, game.WeightClasses = &described, described.WeightClasses
		}
		games = append(games, game)
	}
	return games, nil
}

func (r *Routes) listGames(ctx context.Context, _ *route.None) (client.GameList, error) {
	games, err := r.games(ctx, "")
	return client.GameList{Games: games}, err
}

func (r *Routes) getGame(ctx context.Context, in *InGame) (client.Game, error) {
	games, err := r.games(ctx, in.Game)
	return only(games, err, "game")
}

func (r *Routes) describeCartridges(ctx context.Context, rows ...db.Cartridge) ([]client.Cartridge, error) {
	games, err := r.db.Games(ctx, "")
	return route.Each(rows, func(row db.Cartridge) client.Cartridge {
		if row.Status == lifecycle.Replaced { // It was accepted, and a later upload of its engine was too.
			row.Status = lifecycle.Accepted
		}
		return client.Cartridge{
			Game: row.Game, EngineDigest: row.EngineDigest, Status: string(row.Status), Code: row.RejectCode, Detail: row.RejectDetail,
			SizeBytes: row.SizeBytes, AddedAt: row.UploadedAt,
			Active: row.Status == lifecycle.Accepted && slices.ContainsFunc(games, func(g db.GamesRow) bool { return g.Game.ActiveEngineDigest == row.EngineDigest }),
		}
	}), err
}

func (r *Routes) listCartridges(ctx context.Context, _ *route.None) (client.CartridgeList, error) {
	rows, err := r.db.Cartridges(ctx, auth.From(ctx).Admin)
	if err != nil {
		return client.CartridgeList{}, err
	}
	list, err := r.describeCartridges(ctx, rows...)
	return client.CartridgeList{Cartridges: list}, err
}

// ByDigest is the input of a route that names an engine.
type ByDigest struct {
	Digest string `path:"digest" maxLength:"100"`
}

// Key is what [web.With] looks up.
func (in ByDigest) Key() string { return in.Digest }

func (r *Routes) getCartridge(ctx context.Context, in *ByDigest) (client.Cartridge, error) {
	find := r.db.AcceptedCartridge
	if auth.From(ctx).Admin {
		find = r.db.LatestCartridge
	}
	row, err := find(ctx, in.Digest)
	if err != nil {
		return client.Cartridge{}, store.OrUnknown(err, "cartridge")
	}
	list, err := r.describeCartridges(ctx, row)
	return list[0], err
}

func (r *Routes) uploadCartridge(ctx context.Context, in *struct {
	Head    string `query:"head" maxLength:"16384" doc:"As JSON, for a cartridge that declares none."`
	RawBody []byte `contentType:"application/gzip"`
}) (*uploaded[client.Cartridge], error) {
	var head *model.Head
	if in.Head != "" {
		var err error
		if head, err = model.ParseHead([]byte(in.Head)); err != nil {
			return nil, refusal.Invalid.New("head_invalid", "%v", err)
		}
	}
	stored, err := stock.UploadCartridge(ctx, r.seasons, auth.From(ctx).UserID, in.RawBody, head)
	if err != nil {
		return nil, err
	}
	return awaitVerdict(ctx, "/v1/cartridges/"+stored.EngineDigest, http.StatusCreated, func() (client.Cartridge, bool, error) {
		row, err := r.db.CartridgeByID(ctx, stored.ID)
		if err == nil && row.Status == lifecycle.Refused {
			err = refusal.Invalid.New(row.RejectCode, "%s", row.RejectDetail)
		}
		if err != nil {
			return client.Cartridge{}, false, err
		}
		list, err := r.describeCartridges(ctx, row)
		return list[0], row.Status != lifecycle.Checking, err
	})
}

func (r *Routes) activateCartridge(ctx context.Context, in *ByDigest) (client.Cartridge, error) {
	if err := stock.ActivateCartridge(ctx, r.seasons, auth.From(ctx).UserID, in.Digest); err != nil {
		return client.Cartridge{}, err
	}
	return r.getCartridge(ctx, in)
}

// shelfError words the shelf's refusals for a caller.
func shelfError(err error) error {
	if quarantine, ok := errors.AsType[*store.Quarantine](err); ok {
		return refusal.Conflict.New("quarantined", "%v", quarantine)
	}
	return store.OrUnknown(err, "cartridge")
}

func (r *Routes) bundle(ctx context.Context, engine string) (*cartridge.Bundle, error) {
	bundle, err := r.seasons.Shelf.Bundle(ctx, engine)
	return bundle, shelfError(err)
}

func (r *Routes) listShipped(_ context.Context, bundle *cartridge.Bundle, _ *ByDigest) (client.Shipped, error) {
	return stock.Shipped(bundle), nil
}

// getBundle serves even a quarantined bundle, which an admin needs in order to sign it again.
func (r *Routes) getBundle(ctx context.Context, in *ByDigest) (*storedFile, error) {
	row, err := r.db.AcceptedCartridge(ctx, in.Digest)
	if err != nil {
		return nil, shelfError(err)
	}
	// A match's page names this file in the command that verifies it.
	name := fmt.Sprintf("%s-%.12s.tar.gz", row.Game, strings.TrimPrefix(row.EngineDigest, "sha256:"))
	return r.download(ctx, row.ArchiveDigest, "application/gzip", name)
}

type bundleFile struct {
	Type string `header:"Content-Type"`
	// A viewer runs in a frame with no origin, and a file opened by itself gets none either.
	Origins string `header:"Access-Control-Allow-Origin"`
	Policy  string `header:"Content-Security-Policy"`
	Cache   string `header:"Cache-Control"`
	Body    []byte
}

func (r *Routes) getCartridgeFile(_ context.Context, bundle *cartridge.Bundle, in *struct {
	ByDigest
	Name string `path:"name" maxLength:"1000"`
}) (*bundleFile, error) {
	body, ok := bundle.File(in.Name)
	if !ok {
		return nil, refusal.Unknown("file")
	}
	mediaType := cmp.Or(mime.TypeByExtension(path.Ext(in.Name)), "application/octet-stream")
	return &bundleFile{mediaType, "*", "sandbox; default-src 'none'", "public, max-age=300", body}, nil
}
