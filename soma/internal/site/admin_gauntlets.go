package site

import (
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminGauntlets(pages *page.Site) {
	const gauntlets = adminSeason + "/gauntlets"
	pages.Handle("GET "+gauntlets, s.seasonTab("admin-gauntlets", "Gauntlets", seasonGauntlets))
	pages.Handle("POST "+gauntlets, startGauntlet)
	pages.Handle("GET "+gauntlets+"/{number}", s.seasonTab("admin-gauntlet", "Gauntlets", seasonGauntlet))
}

// seasonGauntlets lists the gauntlets, and the boards and baselines that another could take.
func seasonGauntlets(r *page.Request, season client.Season) (data, error) {
	ctx := r.Context()
	gauntlets, err := r.API.Gauntlets(ctx, season.ID())
	if err != nil {
		return nil, err
	}
	slices.Reverse(gauntlets)
	boards, err := r.API.Boards(ctx, season.ID(), client.BoardQuery{})
	if err != nil {
		return nil, err
	}
	baselines, err := r.API.Baselines(ctx, season.ID())
	return data{
		"Gauntlets": gauntlets,
		"Boards":    slices.DeleteFunc(boards, func(b client.Board) bool { return b.Status != client.Accepted }),
		"Baselines": slices.DeleteFunc(baselines, func(b client.Baseline) bool {
			return statusOf(b.Version) != lifecycle.Active && statusOf(b.Version) != lifecycle.Disabled
		}),
	}, err
}

func startGauntlet(r *page.Request) (page.Answer, error) {
	seeds, err := wholeNumber(r, "seeds")
	if err != nil {
		return nil, err
	}
	season, err := seasonOf(r)
	if err != nil {
		return nil, err
	}
	// To the API an empty list means all that are in play, which is not what an unticked list says.
	plan := client.GauntletPlan{Maps: r.Form["boards"], Baselines: r.Form["baselines"], Seeds: seeds}
	if len(plan.Maps) == 0 {
		return nil, refusal.Invalid.New("invalid_request", "tick at least one board")
	}
	if len(plan.Baselines) == 0 && !season.Solo {
		return nil, refusal.Invalid.New("invalid_request", "tick at least one baseline")
	}
	gauntlet, err := r.API.StartGauntlet(r.Context(), season.ID(), plan)
	return page.Redirect{To: pagetext.Path("admin", "seasons", season.Game, season.Slug, "gauntlets", gauntlet.Number)}, err
}

func seasonGauntlet(r *page.Request, season client.Season) (data, error) {
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil {
		return nil, refusal.Unknown("gauntlet")
	}
	gauntlet, err := r.API.Gauntlet(r.Context(), season.ID(), number)
	return data{"Gauntlet": gauntlet}, err
}
