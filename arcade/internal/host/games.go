package host

import (
	"context"
	"net/http"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/route"
)

type gameList struct {
	Games      []arcade.Manifest `json:"games"`
	NextCursor *string           `json:"nextCursor"`
}

type releaseList struct {
	Releases   []arcade.Release `json:"releases"`
	NextCursor *string          `json:"nextCursor"`
}

type opponentList struct {
	Opponents []arcade.Opponent `json:"opponents"`
}

// byID adds a route that anyone may read, of the thing that its path names.
func byID[Out any](s *Server, path, summary string, find func(ctx context.Context, id string) (Out, error)) {
	Route(s, Op{Pattern: "GET " + path, Summary: summary}, func(ctx context.Context, c *Call, _ route.None) (Out, error) { return find(ctx, c.PathValue("id")) })
}

func (s *Server) addCatalog() {
	Route(s, Op{Pattern: "GET /v1/games", Summary: "List the published games"}, func(ctx context.Context, _ *Call, _ route.None) (gameList, error) {
		games, err := s.Catalog.Games(ctx)
		return gameList{Games: games}, err
	})
	byID(s, "/v1/games/{id}", "A game's latest manifest", func(ctx context.Context, id string) (arcade.Manifest, error) {
		latest, _, err := s.Catalog.Releases(ctx, id)
		return latest, err
	})
	byID(s, "/v1/games/{id}/releases", "A game's releases, the newest first", func(ctx context.Context, id string) (releaseList, error) {
		_, releases, err := s.Catalog.Releases(ctx, id)
		return releaseList{Releases: releases}, err
	})
	byID(s, "/v1/releases/{id}", "A release", s.Catalog.Release)
	byID(s, "/v1/releases/{id}/manifest", "A release's manifest, with this host's signature", s.Catalog.Manifest)
	byID(s, "/v1/releases/{id}/opponents", "The bots that can play a release", func(ctx context.Context, id string) (opponentList, error) {
		opponents, err := s.Catalog.Opponents(ctx, id)
		return opponentList{opponents}, err
	})
	byID(s, "/v1/studio/releases/{id}", "A project's release, with its source", s.Catalog.StudioRelease)
	Route(s, Op{Pattern: "GET /v1/releases/{id}/schemas/{key}", Summary: "A schema that a manifest names"},
		func(ctx context.Context, c *Call, _ route.None) (anything, error) {
			return s.Catalog.Schema(ctx, c.PathValue("id"), c.PathValue("key"))
		})

	s.handle("GET "+Prefix+"/v1/studio/releases/{id}/preview", s.servePage)
}

// servePage answers with a release's presentation. The page is its author's
// code, so it has no origin even when it is opened by itself.
func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	doc, err := s.Catalog.Document(r.Context(), r.PathValue("id"))
	if err != nil {
		s.frame.Routes.Refuse(w, r, err)
		return
	}
	page, policy, err := script.Page(doc)
	if err != nil {
		s.frame.Routes.Refuse(w, r, refuse.Field("files", "%v", err))
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts allow-pointer-lock; "+policy)
	_, _ = w.Write(page) // It fails only if the client has gone.
}
