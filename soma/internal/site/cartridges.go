package site

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// keptBundles bounds the bundles held in memory for their viewers and pages.
const keptBundles = 8

type bundleKey struct {
	digest  string
	addedAt time.Time
}

// bundle returns that of an accepted cartridge.
func (s *site) bundle(r *page.Request, digest string) (*cartridge.Bundle, error) {
	row, err := r.API.Cartridge(r.Context(), digest)
	if err != nil {
		return nil, err
	}
	if row.Status != client.Accepted {
		return nil, refusal.Unknown("cartridge")
	}
	return s.bundles.Get(bundleKey{row.EngineDigest, row.AddedAt.UTC()}, func() (*cartridge.Bundle, error) {
		archive, err := r.API.Bundle(r.Context(), digest)
		if err != nil {
			return nil, err
		}
		return cartridge.ReadArchive(archive)
	})
}

// cartridgePath is where the browser finds a file of one engine's bundle.
func cartridgePath(game, digest, name string) string {
	return pagetext.Path("cartridges", game, strings.TrimPrefix(digest, "sha256:")) + "/" + name
}

// activeViewer redirects, so that what the module names by a relative path is of its own engine.
func activeViewer(_ *page.Request, game client.Game) (page.Answer, error) {
	return page.Raw(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		http.Redirect(w, r, cartridgePath(game.Slug, game.ActiveEngineDigest, viewer.ModuleFile), http.StatusFound)
	}), nil
}

// cartridgeFile serves the viewer's folder, and the component under any name at the top.
func (s *site) cartridgeFile(r *page.Request) (page.Answer, error) {
	bundle, err := s.bundle(r, "sha256:"+r.PathValue("digest"))
	if err != nil {
		return nil, err
	}
	name := r.PathValue("name")
	file, found := bundle.File(name)
	switch {
	case strings.HasSuffix(name, ".wasm") && !strings.Contains(name, "/"):
		file = bundle.Component()
	case name == viewer.ModuleFile && !found:
		file = viewer.Generic()
	case !found || !strings.HasPrefix(name, "viz/"):
		return nil, refusal.Unknown("file")
	}
	return page.Raw(func(w http.ResponseWriter, r *http.Request) { viewer.ServeFile(w, r, name, file) }), nil
}

// A screen holds the attributes of a <rung-viewer>.
type screen struct {
	Label, Module             string
	Replay, Frames, Component string
	Envelope                  map[string]json.RawMessage
	Options                   data
}

// matchScreen plays a match from the server's frames, in the viewer of the engine that recorded it.
func matchScreen(match client.Match, tier string) screen {
	labels := make([]data, len(match.Players))
	for i, player := range match.Players {
		labels[i] = data{"seat": player.Seat, "name": player.Model}
		if !player.Baseline {
			labels[i]["by"] = cmp.Or(player.OwnerName, ownerName(player.Owner))
		}
	}
	return screen{
		Label:   "The match on " + match.Map,
		Module:  cartridgePath(match.Game, match.EngineDigest, viewer.ModuleFile),
		Replay:  match.ReplayURL,
		Frames:  pagetext.Path("v1", "matches", match.MatchID, "frames"),
		Options: data{"tier": tier, "labels": labels, "autoplay": true, "loop": tier != "stage"},
	}
}

// decodingScreen shows what the server has no frames of: the component decodes it in the browser.
func decodingScreen(game, digest, label string, options data) screen {
	options["game"] = game
	return screen{
		Label: label, Options: options,
		Module:    cartridgePath(game, digest, viewer.ModuleFile),
		Component: cartridgePath(game, digest, "engine.wasm"),
	}
}

func boardScreen(season client.Season, board client.Board) screen {
	return decodingScreen(season.Game, season.EngineDigest, "The board "+board.MapID, data{"tier": "thumb", "board": board.Board})
}

func lessonScreen(game client.Game, lesson viewer.Lesson) screen {
	options := data{"tier": "player", "autoplay": true, "loop": true, "speed": lesson.Speed}
	if lesson.Seat != nil {
		options["seat"] = *lesson.Seat
	}
	shown := decodingScreen(game.Slug, game.ActiveEngineDigest, "A short match: "+lesson.Title, options)
	shown.Envelope = lesson.Replay
	return shown
}
