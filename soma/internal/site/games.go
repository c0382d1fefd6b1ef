package site

import (
	"encoding/json"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// A gameCard is a game with what a page shows beside it.
type gameCard struct {
	client.Game
	About   manifest.About
	Table   client.Leaderboard
	Picture *screen
}

func listGames(r *page.Request) ([]gameCard, error) {
	games, err := r.API.Games(r.Context())
	cards := make([]gameCard, len(games))
	for i, game := range games {
		cards[i].Game = game
		_ = json.Unmarshal(game.About, &cards[i].About) // A game need not say anything of itself.
	}
	return cards, err
}

func (s *site) games(r *page.Request, games []gameCard) (_ page.Answer, err error) {
	for i, game := range games {
		if games[i].Picture, err = s.picture(r, game.Game); err != nil {
			return nil, err
		}
	}
	return s.view("games", "Games", data{"Games": games}), nil
}

// picture shows a game by its latest match, or else by a board that it ships.
func (s *site) picture(r *page.Request, game client.Game) (*screen, error) {
	latest, err := r.API.Matches(r.Context(), client.MatchQuery{Game: game.Slug, Page: client.Page{Limit: 1}})
	if err != nil {
		return nil, err
	}
	if len(latest.Matches) > 0 && latest.Matches[0].ReplayURL != "" {
		return new(matchScreen(latest.Matches[0], "thumb")), nil
	}
	bundle, err := s.bundle(r, game.ActiveEngineDigest)
	if err != nil || len(bundle.Boards()) == 0 {
		return nil, err
	}
	return new(decodingScreen(game.Slug, bundle.Digest, "A board of "+game.Name, data{"tier": "thumb", "board": bundle.Boards()[0].JSON})), nil
}

func (s *site) game(r *page.Request, game client.Game) (page.Answer, error) {
	bundle, err := s.bundle(r, game.ActiveEngineDigest)
	if err != nil {
		return nil, err
	}
	dot := data{"Game": game, "Manifest": bundle.Manifest, "Docs": docNames(bundle)}
	if dot["Seasons"], err = r.API.Seasons(r.Context(), game.Slug); err != nil {
		return nil, err
	}
	if game.Season != nil {
		if dot["Boards"], err = boardsInPlay(r, game.Season.ID()); err != nil {
			return nil, err
		}
	}
	lessons, _ := bundle.File(viewer.LessonsFile)
	dot["Lessons"], _ = viewer.ParseLessons(viewer.LessonsFile, lessons) // The build refuses bad ones; a page does without.
	return s.view("game", game.Name, dot), nil
}

func boardsInPlay(r *page.Request, id client.SeasonID) ([]client.Board, error) {
	return r.API.Boards(r.Context(), id, client.BoardQuery{Enabled: "true", Boards: true})
}

// docNames lists a bundle's pages for competitors.
func docNames(bundle *cartridge.Bundle) []string {
	var names []string
	for _, file := range bundle.Files() {
		if name, ok := strings.CutPrefix(file, "docs/"); ok && strings.HasSuffix(name, ".md") && !strings.Contains(name, "/") {
			names = append(names, strings.TrimSuffix(name, ".md"))
		}
	}
	return names
}

// maxDocBytes bounds the Markdown that one request renders.
const maxDocBytes = 256 << 10

func (s *site) gameDoc(r *page.Request, game client.Game) (page.Answer, error) {
	bundle, err := s.bundle(r, game.ActiveEngineDigest)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(r.PathValue("name"), ".md") // As one page links to another.
	source, ok := bundle.File("docs/" + name + ".md")
	if !ok {
		return nil, refusal.Unknown("page")
	}
	if len(source) > maxDocBytes {
		return nil, refusal.Invalid.New("too_large", "this page is too long to show; it is in the game's bundle")
	}
	text, err := markdown(source)
	return s.view("doc", game.Name+": "+name, data{"Game": game, "Text": text}), err
}

func seasonID(r *page.Request) client.SeasonID {
	return client.SeasonID{Game: r.PathValue("game"), Slug: r.PathValue("slug")}
}

func seasonOf(r *page.Request) (client.Season, error) { return r.API.Season(r.Context(), seasonID(r)) }

func (s *site) season(r *page.Request, season client.Season) (page.Answer, error) {
	game, err := r.API.Game(r.Context(), season.Game)
	if err != nil {
		return nil, err
	}
	door, err := doorOf(r, season)
	if err != nil {
		return nil, err
	}
	dot := data{"Game": game, "Door": door, "Season": season, "Starts": startsOf(season, r.Caller.BaseURL)}
	if dot["Boards"], err = boardsInPlay(r, season.ID()); err != nil {
		return nil, err
	}
	allowances, err := r.API.Allowances(r.Context(), season.ID())
	dot["Allowances"] = lo.KeyBy(allowances, func(a client.Allowance) string { return a.Kind })
	return s.view("season", season.Name, dot), err
}

func (s *site) board(r *page.Request, season client.Season) (page.Answer, error) {
	ctx := r.Context()
	board, err := r.API.Board(ctx, season.ID(), r.PathValue("board"))
	if err != nil {
		return nil, err
	}
	if r.Checked("download") {
		return download(board.MapID+".json", "application/json", board.Board), nil
	}
	matches, err := r.API.Matches(ctx, client.MatchQuery{Game: season.Game, Season: season.Slug, Map: board.MapID, Page: client.Page{Limit: homeMatches}})
	return s.view("board", board.MapID, data{"Season": season, "Board": board, "Matches": matches.Matches}), err
}
