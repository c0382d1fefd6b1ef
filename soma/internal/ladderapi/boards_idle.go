package ladderapi

import (
	"context"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// describeBoards tells a season's admin, of each board that gets no matches, why.
func (r *Routes) describeBoards(ctx context.Context, boards ...db.Board) ([]client.Board, error) {
	described := each(boards, describeBoard)
	if !auth.From(ctx).AdminOf(web.SeasonID(ctx)) {
		return described, nil
	}
	o, err := r.outlook(ctx)
	for i := range described {
		described[i].Idle = o.whyIdle(described[i])
	}
	return described, err
}

// An outlook is what decides whether a season's boards are played.
type outlook struct {
	season.Season
	// rivals is how many seats of one match the versions in play can fill.
	rivals                   int
	scheduled, finalsPlanned bool
}

func (r *Routes) outlook(ctx context.Context) (o outlook, err error) {
	if o.Season, err = r.thisSeason(ctx); err != nil {
		return o, err
	}
	field, err := r.db.FieldSize(ctx, o.ID)
	if err != nil {
		return o, err
	}
	o.rivals, o.scheduled = field.Owners, season.State(o.Season, r.seasons.Clock.Now()) == lifecycle.SeasonScheduled
	if o.Spec.Rules.Pairing.SelfPairing {
		o.rivals = field.Versions
	}
	rounds, err := r.db.OpenRounds(ctx, o.ID)
	o.finalsPlanned = o.Solo || slices.ContainsFunc(rounds, func(round db.Round) bool { return round.Kind == lifecycle.Finals })
	return o, err
}

func (o outlook) whyIdle(b client.Board) string {
	switch {
	case b.Status != client.Accepted, b.Matches > 0 && (!b.Enabled || o.ClosedAt != nil):
		return ""
	case !b.Enabled:
		return "it is out of play"
	case o.ClosedAt != nil:
		return "the season closed before it was played"
	case b.Hidden && !o.finalsPlanned:
		return "it is kept for the finals, and none are planned yet"
	case o.scheduled:
		return "the season has not opened"
	case o.rivals < b.Players:
		return fmt.Sprintf("it seats %d, and the entries and baselines in play can fill only %d; add baselines or wait for entrants", b.Players, o.rivals)
	case b.Hidden:
		return "it is kept for the finals"
	}
	return ""
}
