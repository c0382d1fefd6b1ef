package ladderapi

import (
	"cmp"
	"context"
	"math"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func describeRound(round db.Round) client.Round {
	state := lifecycle.RoundScheduled
	switch {
	case round.CancelledAt != nil:
		state = lifecycle.RoundCancelled
	case round.EndedAt != nil:
		state = lifecycle.RoundEnded
	case round.StartedAt != nil:
		state = lifecycle.RoundRunning
	}
	var progress *client.Progress
	if round.Kind == lifecycle.Finals && (state == lifecycle.RoundRunning || round.Outcome != "") {
		progress = &client.Progress{Played: round.Played, Matches: round.Matches, CutShort: round.Outcome == lifecycle.CutShort}
	}
	return client.Round{Number: round.Number, State: string(state), Progress: progress, RoundPlan: client.RoundPlan{
		Kind: string(round.Kind), Games: round.Games, StartsAt: &round.StartsAt,
		SigmaFloor: round.SigmaFloor, MuShrink: round.MuShrink, WarnMinutes: round.WarnMinutes,
	}}
}

func (r *Routes) listRounds(ctx context.Context, _ *web.InSeason) (client.RoundList, error) {
	rounds, err := r.db.Rounds(ctx, web.SeasonID(ctx))
	return client.RoundList{Rounds: route.Each(rounds, describeRound)}, err
}

func (r *Routes) scheduleRound(ctx context.Context, in *web.SeasonBody[client.RoundPlan]) (client.Round, error) {
	round, err := editFor(ctx, r, func(t *season.Tx) (db.Round, error) { return schedule.AddRound(ctx, t, in.Body) })
	return describeRound(round), err
}

func (r *Routes) cancelRound(ctx context.Context, in *struct {
	web.InSeason
	Number int `path:"number" minimum:"1" maximum:"1000000"`
	Body   client.RoundChange
}) (client.Round, error) {
	if !in.Body.Cancel {
		return client.Round{}, refusal.Invalid.New("invalid_request", "the only change to a round is to cancel it")
	}
	round, err := editFor(ctx, r, func(t *season.Tx) (db.Round, error) { return schedule.CancelRound(ctx, t, in.Number) })
	return describeRound(round), err
}

const msPerHour = 3_600_000

// estimate prices a round by its seats: each entry sits in each of its games,
// whatever the size of the board.
func (r *Routes) estimate(ctx context.Context, s season.Season, in *struct {
	web.InSeason
	client.EstimateQuery
}) (client.Estimate, error) {
	counts, err := r.db.SeasonCounts(ctx, s.ID)
	if err != nil {
		return client.Estimate{}, err
	}
	boards, err := r.db.Boards(ctx, false, s.ID)
	if err != nil {
		return client.Estimate{}, err
	}
	terms, err := r.db.DefaultTerms(ctx, s.EngineDigest)
	if err != nil {
		return client.Estimate{}, err
	}
	pace, err := r.db.RecentPace(ctx, s.Game)
	if err != nil {
		return client.Estimate{}, err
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
	for _, kind := range s.Spec.Rules.Entries.Kinds {
		e.CoreHoursMax = max(e.CoreHoursMax, seats*terms.MatchMS(kind)/msPerHour)
	}
	e.CoreHours = seats * pace.SeatMS / msPerHour
	return e, nil
}
