package site

import (
	"slices"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/page"
)

func closeSeason(r *page.Request) (page.Answer, error) {
	season, err := r.API.CloseSeason(r.Context(), seasonID(r))
	if err != nil {
		return nil, err
	}
	rounds, err := r.API.Rounds(r.Context(), season.ID())
	switch {
	case slices.ContainsFunc(rounds, func(round client.Round) bool { return round.Progress != nil && round.State == "running" }):
		return done("The season closes when its finals are over.", err)
	case season.Solo && season.Entries > 0:
		return done("Entries have stopped. The season closes once every entry has played a fresh set of seeds.", err)
	}
	return done("The season is closing. Matches that have not been counted are dropped.", err)
}

func cutFinalsShort(r *page.Request) (page.Answer, error) {
	_, err := r.API.CutFinalsShort(r.Context(), seasonID(r), r.Checked("confirm"))
	return done("The finals are cut short, and the season has closed.", err)
}
