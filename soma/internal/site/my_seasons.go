package site

import (
	"slices"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// A door is a season as one caller finds it.
type door struct {
	client.Season
	// Eligibility is nil for a visitor.
	Eligibility *client.Eligibility
}

// shutOut holds the refusals that no other entry, name or owner would get past.
var shutOut = []string{"season_not_open", "not_a_participant", "provider_not_allowed", "disqualified"}

func doorOf(r *page.Request, season client.Season) (door, error) {
	if !r.Caller.SignedIn() {
		return door{Season: season}, nil
	}
	eligibility, err := r.API.Eligibility(r.Context(), season.Game, client.SubmissionTarget{Season: season.Slug})
	return door{season, &eligibility}, err
}

// Open reports whether the season takes entries from the caller, who may have an extension.
func (d door) Open() bool {
	if d.Eligibility == nil {
		return d.State == string(lifecycle.SeasonOpen) && d.CloseRequestedAt == nil
	}
	return !slices.Contains(shutOut, d.Eligibility.Code)
}

// holdsOneOf reports whether one of the entries has a version in the season.
func (d door) holdsOneOf(models []client.Model) bool {
	here := func(v client.Version) bool {
		return v.Game == d.Game && v.Season == d.Slug && statusOf(v) != lifecycle.Rejected
	}
	return slices.ContainsFunc(models, func(model client.Model) bool { return slices.ContainsFunc(model.Versions, here) })
}

// doorsOf returns the seasons of some games that keep holds for.
func doorsOf(r *page.Request, games []client.Game, keep func(client.Season) bool) (doors []door, err error) {
	for _, game := range games {
		seasons, err := r.API.Seasons(r.Context(), game.Slug)
		if err != nil {
			return nil, err
		}
		for _, season := range slices.DeleteFunc(seasons, func(season client.Season) bool { return !keep(season) }) {
			d, err := doorOf(r, season)
			if err != nil {
				return nil, err
			}
			doors = append(doors, d)
		}
	}
	return doors, nil
}

// likeliest returns the season that the caller most likely means to enter. A
// course comes first even after its deadline, so that late work is told so and
// is not published in an open season by mistake. Next comes one that they have entered.
func likeliest(doors []door, own []client.Model) door {
	weight := func(d door) int {
		course := d.Participating && d.Entry == "restricted"
		return slices.Index([]bool{course && d.Open(), course, d.Open() && d.holdsOneOf(own), d.Participating && d.Open(), d.Open(), true}, true)
	}
	return slices.MinFunc(doors, func(a, b door) int { return weight(a) - weight(b) })
}

// addBelonging adds the seasons that list the caller, and the teams that have invited them.
func addBelonging(r *page.Request, dot data) error {
	teams, err := r.API.Teams(r.Context())
	dot["Teams"] = teams
	dot["Invitations"] = slices.DeleteFunc(slices.Clone(teams), func(team client.Team) bool { return !slices.Contains(team.Invited, r.Caller.Handle) })
	if err != nil || len(r.Caller.Participates) == 0 {
		return err
	}
	games, err := r.API.Games(r.Context())
	if err != nil {
		return err
	}
	dot["Doors"], err = doorsOf(r, games, func(season client.Season) bool { return season.Participating })
	return err
}
