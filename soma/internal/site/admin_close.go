package site

import (
	"slices"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// cutOffByClosing says who may still send an entry, in a sentence that ends with a space. It is empty if nobody may.
func cutOffByClosing(r *page.Request, season client.Season) (string, error) {
	if season.SubmissionsCloseAt.After(time.Now()) {
		return "The deadline is not until " + season.ShowDeadline(season.SubmissionsCloseAt) + ", and entries will stop now. ", nil
	}
	participants, err := r.API.Participants(r.Context(), season.ID())
	var extended []string
	for _, p := range participants {
		if p.Deadline != nil && p.Deadline.After(time.Now()) {
			extended = append(extended, p.Handle)
		}
	}
	if len(extended) == 0 {
		return "", err
	}
	return "This ends the extension for " + strings.Join(extended, ", ") + ". ", nil
}

func closeSeason(r *page.Request) (page.Answer, error) {
	season, err := r.API.CloseSeason(r.Context(), seasonID(r))
	if err != nil {
		return nil, err
	}
	rounds, err := r.API.Rounds(r.Context(), season.ID())
	switch {
	case slices.ContainsFunc(rounds, func(round client.Round) bool {
		return round.Progress != nil && round.State == string(lifecycle.RoundRunning)
	}):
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
