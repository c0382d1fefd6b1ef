package site

import (
	"cmp"
	"slices"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

const tableSize = 100

// pickGame returns the games, and the one that the request names, else the first.
// With no games at all it returns nil.
func pickGame(r *page.Request) ([]client.Game, *client.Game, error) {
	games, err := r.API.Games(r.Context())
	if err != nil || len(games) == 0 {
		return nil, nil, err
	}
	game, err := r.API.Game(r.Context(), cmp.Or(r.Field("game"), games[0].Slug))
	return games, &game, err
}

func (s *site) leaderboard(r *page.Request) (page.Answer, error) {
	ctx := r.Context()
	games, game, err := pickGame(r)
	dot := data{"Games": games, "Game": game}
	slug := r.Field("season")
	if err != nil || game == nil || game.Season == nil && slug == "" {
		return s.view("leaderboard", "Leaderboard", dot), err
	}
	if slug == "" {
		slug = game.Season.Slug
	}
	season, err := r.API.Season(ctx, client.SeasonID{Game: game.Slug, Slug: slug})
	if err != nil {
		return nil, err
	}
	if dot["Seasons"], err = r.API.Seasons(ctx, game.Slug); err != nil {
		return nil, err
	}
	ladder := cmp.Or(r.Field("ladder"), "open")
	table, err := r.API.Leaderboard(ctx, game.Slug, client.LeaderboardQuery{
		Season: season.Slug, Ladder: ladder, Page: client.Page{Limit: tableSize, Cursor: r.Field("cursor")},
	})
	if err != nil {
		return nil, err
	}
	if !table.Hidden && table.Basis != "score" {
		series, err := r.API.Chart(ctx, game.Slug, client.SeriesQuery{Season: season.Slug, Ladder: ladder})
		if err != nil {
			return nil, err
		}
		dot["Chart"] = newChart(series.Series, false)
	}
	podium, err := r.API.Podium(ctx, season.ID())
	dot["Podium"] = slices.DeleteFunc(podium, func(place client.Place) bool { return place.Ladder != ladder })
	dot["Season"], dot["Ladder"], dot["Table"], dot["Rows"] = season, ladder, table, withIntervals(table.Entries)
	dot["Next"] = nextPage(r, table.NextCursor)
	return s.view("leaderboard", game.Name+" leaderboard", dot), err
}
