package site

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) entry(r *page.Request, model client.Model) (page.Answer, error) {
	game, err := r.API.Game(r.Context(), model.Game)
	if err != nil {
		return nil, err
	}
	seasons := lo.UniqMap(model.Versions, func(version client.Version, _ int) string { return version.Season })
	dot := data{"Model": model, "Game": game, "Seasons": seasons}
	if len(seasons) > 0 {
		err = addResults(r, model, cmp.Or(r.Field("season"), seasons[0]), dot)
	}
	view := s.view("entry", model.Name, dot)
	view.Section = "/leaderboard"
	return view, err
}

// addResults adds how a model has done in one season.
func addResults(r *page.Request, model client.Model, season string, dot data) (err error) {
	ctx := r.Context()
	dot["Season"] = season
	if dot["Record"], err = r.API.ModelRecord(ctx, model.ModelID, season); err != nil {
		return err
	}
	if dot["Rivals"], err = r.API.Rivals(ctx, model.ModelID, season); err != nil {
		return err
	}
	matches, err := r.API.Matches(ctx, client.MatchQuery{Game: model.Game, Season: season, Model: model.ModelID, Trial: "false", Page: client.Page{Limit: homeMatches}})
	dot["Matches"] = matches.Matches
	rated := slices.IndexFunc(model.Versions, func(v client.Version) bool { return v.Season == season && len(v.Ratings) > 0 })
	if inPlay := slices.IndexFunc(model.Versions, func(v client.Version) bool { return v.Season == season && statusOf(v) == lifecycle.Active }); rated >= 0 && inPlay >= 0 {
		rated = inPlay
	}
	if err != nil || rated < 0 {
		return err
	}
	version := model.Versions[rated]
	series, err := r.API.Chart(ctx, model.Game, client.SeriesQuery{Season: season, Version: version.VersionID})
	dot["Current"], dot["Chart"] = version, newChart(series.Series, true)
	return err
}

func changeEntry(r *page.Request, before client.Model) (page.Answer, error) {
	var change client.ModelChange
	if r.Form.Has("name") {
		change.Name = new(r.Field("name"))
	}
	if r.Form.Has("retired") {
		change.Retired = new(r.Checked("retired"))
	}
	after, err := r.API.ChangeModel(r.Context(), before.ModelID, change)
	if before.Retired && !after.Retired {
		return done(broughtBack(before, after), err)
	}
	return done("Saved.", err)
}

func (s *site) profile(r *page.Request, profile client.Profile) (page.Answer, error) {
	matches, err := r.API.Matches(r.Context(), client.MatchQuery{Owner: profile.Handle, Page: client.Page{Limit: homeMatches}})
	return s.view("profile", profile.Handle, data{"Profile": profile, "Matches": matches.Matches}), err
}

func (s *site) mine(r *page.Request, models []client.Model) (page.Answer, error) {
	matches, err := r.API.MyMatches(r.Context(), pageOf(r))
	if err != nil {
		return nil, err
	}
	dot := data{"Handle": r.Caller.Handle, "Models": models, "Matches": matches.Matches, "Next": nextPage(r, matches.NextCursor)}
	return s.view("me", "Your entries", dot), addBelonging(r, dot)
}
