package site

import (
	"cmp"
	"encoding/json"

	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/client"
)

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
