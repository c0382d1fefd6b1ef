package ladderapi

import (
	"cmp"
	"context"
	"math"

	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const msPerHour = 3_600_000

// estimate prices a round by its seats: each entry sits in each of its games,
// whatever the size of the board.
func (r *Routes) estimate(ctx context.Context, in *struct {
	web.InSeason
	client.EstimateQuery
}) (*route.JSON[client.Estimate], error) {
	s, err := r.thisSeason(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := r.db.SeasonCounts(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	boards, err := r.db.Boards(ctx, false, s.ID)
	if err != nil {
		return nil, err
	}
	terms, err := r.db.DefaultTerms(ctx, s.EngineDigest)
	if err != nil {
		return nil, err
	}
	pace, err := r.db.RecentPace(ctx, s.Game)
	if err != nil {
		return nil, err
	}

	var inPlay, seatsInPlay int
	for _, board := range boards {
		if board.Enabled || board.Enabling {
			inPlay, seatsInPlay = inPlay+1, seatsInPlay+board.Players
		}
	}
	seatsPerMatch, games := 2.0, s.Spec.Rules.Rounds.Games
	if inPlay > 0 {
		seatsPerMatch = float64(seatsInPlay) / float64(inPlay)
	}
	if s.Solo {
		games = inPlay * s.Spec.Rules.Pairing.SoloSeeds
	}
	e := client.Estimate{
		Entries: cmp.Or(in.Entries, int(max(counts.Participants, counts.ActiveVersions))),
		Games:   cmp.Or(in.Games, games), MatchesSampled: pace.Matches,
	}
	terms = kalam.SeasonTerms(terms, s.Spec.Rules)
	seats := float64(e.Entries) * float64(e.Games) * (1 + s.Spec.Rules.Replays.RecheckShare)
	e.Matches = int64(math.Ceil(float64(e.Entries) * float64(e.Games) / seatsPerMatch))
	e.CoreHoursMax = seats * float64(terms.MaxTurns) * float64(terms.TurnMS) / msPerHour
	e.CoreHours = seats * pace.SeatMS / msPerHour
	return route.Reply(e, nil)
}
