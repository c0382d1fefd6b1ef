package site

import (
	"slices"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// The home page's lists are this long.
const (
	homeGames   = 6
	homeLeaders = 5
	homeMatches = 8
)

func (s *site) home(r *page.Request, games []gameCard) (_ page.Answer, err error) {
	ctx := r.Context()
	games = games[:min(len(games), homeGames)]
	var played int64
	for i, game := range games {
		if game.Season == nil {
			continue
		}
		played += game.Season.MatchesPlayed
		games[i].Table, err = r.API.Leaderboard(ctx, game.Slug, client.LeaderboardQuery{Season: game.Season.Slug, Page: client.Page{Limit: homeLeaders}})
		if err != nil {
			return nil, err
		}
	}
	recent, err := r.API.Matches(ctx, client.MatchQuery{Page: client.Page{Limit: homeMatches}})
	if err != nil {
		return nil, err
	}
	status, err := r.API.Status(ctx)
	if err != nil {
		return nil, err
	}
	featured, err := featuredMatch(r, games, recent.Matches)
	return s.view("home", "", data{"Games": games, "Recent": recent.Matches, "Status": status, "Featured": featured, "Played": played}), err
}

// featuredMatch picks what to play on the home page: of the first game's latest
// matches the one with the most going on, and failing that any with a replay.
func featuredMatch(r *page.Request, games []gameCard, recent []client.Match) (*client.Match, error) {
	if len(games) == 0 {
		return nil, nil
	}
	latest, err := r.API.Matches(r.Context(), client.MatchQuery{Game: games[0].Slug, Page: client.Page{Limit: pageSize}})
	gone := func(match client.Match) bool { return match.ReplayURL == "" }
	for _, matches := range [][]client.Match{latest.Matches, slices.Clone(recent)} {
		if matches = slices.DeleteFunc(matches, gone); len(matches) > 0 {
			return new(slices.MaxFunc(matches, func(a, b client.Match) int { return a.Turns*len(a.Players) - b.Turns*len(b.Players) })), err
		}
	}
	return nil, err
}

func (s *site) status(r *page.Request) (page.Answer, error) {
	status, err := r.API.Status(r.Context())
	return s.view("status", "Status", data{"Status": status}), err
}
