package site

import (
	"cmp"
	"slices"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) submitForm(r *page.Request) (page.Answer, error) {
	dot, err := submitDot(r)
	return s.view("submit", "Submit", dot), err
}

func submitDot(r *page.Request) (data, error) {
	games, game, err := pickGame(r)
	dot := data{"Games": games, "Game": game, "SignedIn": r.Caller.SignedIn(), "Base": r.Caller.BaseURL, "Here": r.URL.RequestURI()}
	dot["Name"], dot["Owner"], dot["Note"] = r.Field("model"), r.Field("owner"), r.Field("note")
	if err != nil || game == nil {
		return dot, err
	}
	candidates := games
	if r.Field("game") != "" {
		candidates = []client.Game{*game}
	}
	// A closed season is kept if it is asked for, so that the page says so and offers no other in its place.
	asked := r.Field("season")
	doors, err := doorsOf(r, candidates, func(season client.Season) bool { return season.ClosedAt == nil || season.Slug == asked })
	if err != nil || len(doors) == 0 {
		return dot, err
	}
	var own []client.Model
	if r.Caller.SignedIn() {
		if own, err = r.API.MyModels(r.Context()); err != nil {
			return nil, err
		}
	}
	chosen := likeliest(doors, own)
	if i := slices.IndexFunc(doors, func(d door) bool { return d.Slug == asked }); i >= 0 {
		chosen = doors[i]
	}
	dot["Game"] = games[slices.IndexFunc(games, func(game client.Game) bool { return game.Slug == chosen.Game })]
	dot["Seasons"] = slices.DeleteFunc(doors, func(d door) bool { return d.Game != chosen.Game })
	dot["Season"], dot["Starts"] = chosen, startsOf(chosen.Season, r.Caller.BaseURL)
	if r.Caller.SignedIn() {
		dot["Models"] = slices.DeleteFunc(own, func(model client.Model) bool { return model.Game != chosen.Game || model.Retired })
		err = addStanding(r, chosen.Season, dot)
	}
	return dot, err
}

// addStanding adds whether the caller may submit to a season, and as whom.
func addStanding(r *page.Request, season client.Season, dot data) (err error) {
	ctx := r.Context()
	target := client.SubmissionTarget{Season: season.Slug, Model: r.Field("model"), Owner: r.Field("owner")}
	eligibility, err := r.API.Eligibility(ctx, season.Game, target)
	if err != nil {
		return err
	}
	me, err := r.API.Me(ctx)
	dot["Eligibility"], dot["Me"] = eligibility, me
	if err != nil || len(me.Teams) == 0 {
		return err
	}
	if dot["Teams"], err = r.API.Teams(ctx); err != nil {
		return err
	}
	dot["Owners"], err = ownersToOffer(r, season, cmp.Or(eligibility.Owner, me.Handle), me)
	return err
}

// cannotStand holds the refusals which say that the caller cannot enter for an owner.
var cannotStand = []string{"stands_elsewhere", "member_stands_elsewhere", "member_not_a_participant"}

// ownersToOffer lists the chosen owner, and then the others that the caller could enter a season for.
func ownersToOffer(r *page.Request, season client.Season, chosen string, me client.User) ([]string, error) {
	owners := []string{chosen}
	for _, owner := range append([]string{me.Handle}, me.Teams...) {
		if owner == chosen {
			continue
		}
		answer, err := r.API.Eligibility(r.Context(), season.Game, client.SubmissionTarget{Season: season.Slug, Owner: owner})
		if err != nil {
			return nil, err
		}
		if !slices.Contains(cannotStand, answer.Code) {
			owners = append(owners, owner)
		}
	}
	return owners, nil
}
