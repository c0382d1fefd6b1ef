package schedule

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

const maxScheduledRounds = 100

func isFinals(round db.Round) bool { return round.Kind == lifecycle.Finals }

// AddRound plans a round, or the finals for a time after every deadline.
func AddRound(ctx context.Context, t *season.Tx, plan client.RoundPlan) (db.Round, error) {
	if err := t.RequireExtendable(ctx); err != nil {
		return db.Round{}, err
	}
	_, scheduled, err := season.Rounds(ctx, t.DB, t.ID)
	if err != nil {
		return db.Round{}, err
	}
	deadline, err := t.DB.LastDeadline(ctx, t.ID)
	if err != nil {
		return db.Round{}, err
	}
	kind, startsAt := lifecycle.RoundKind(plan.Kind), t.Now
	if plan.StartsAt != nil && plan.StartsAt.After(startsAt) {
		startsAt = plan.StartsAt.UTC()
	}
	switch {
	case startsAt.Year() > 9999:
		return db.Round{}, refusal.Invalid.New("invalid_request", "starts_at is after the year 9999")
	case len(scheduled) >= maxScheduledRounds:
		return db.Round{}, refusal.Conflict.New("too_many_rounds", "at most %d rounds may be scheduled", maxScheduledRounds)
	case kind == lifecycle.Finals && slices.ContainsFunc(scheduled, isFinals):
		return db.Round{}, refusal.Conflict.New("finals_scheduled", "the finals are scheduled already; cancel them first")
	case kind == lifecycle.Finals && startsAt.Before(deadline):
		return db.Round{}, windowOpen(ctx, t, deadline)
	}
	round, err := t.DB.InsertRound(ctx, db.InsertRoundParams{
		SeasonID: t.ID, Kind: kind, Games: plan.Games, StartsAt: startsAt,
		SigmaFloor: plan.SigmaFloor, MuShrink: plan.MuShrink, WarnMinutes: plan.WarnMinutes,
	})
	if err != nil {
		return round, err
	}
	return round, t.Audit(ctx, "round.schedule", strconv.Itoa(round.Number), plan)
}

// CancelRound cancels a round that has not started.
func CancelRound(ctx context.Context, t *season.Tx, number int) (db.Round, error) {
	cancelled, err := t.DB.CancelRounds(ctx, t.ID, number)
	if err != nil {
		return db.Round{}, err
	}
	if len(cancelled) == 0 {
		return db.Round{}, refusal.Conflict.New("round_not_scheduled", "no round %d is waiting to start", number)
	}
	return cancelled[0], t.Audit(ctx, "round.cancel", strconv.Itoa(number), nil)
}

// Review does what falls due with time: it ends gauntlets, seats chosen versions, starts rounds and draws ahead.
func Review(ctx context.Context, t *season.Tx) error {
	if err := freezeGauntlets(ctx, t); err != nil || t.ClosedAt != nil {
		return err
	}
	if season.State(t.Season, t.Now) == lifecycle.SeasonSettling {
		if err := roster.SeatChosen(ctx, t, false); err != nil {
			return err
		}
	}
	if err := turnRounds(ctx, t); err != nil {
		return err
	}
	round, err := t.RunningFinals(ctx)
	switch {
	case err != nil:
		return err
	case round != nil:
		return tendFinals(ctx, t, round)
	}
	return playLateBoard(ctx, t)
}

// turnRounds starts the round that is due, and plans the rules' next one.
func turnRounds(ctx context.Context, t *season.Tx) error {
	running, scheduled, err := season.Rounds(ctx, t.DB, t.ID)
	if err != nil || running != nil && isFinals(*running) {
		return err
	}
	if t.Rules().Rounds.Enabled && !slices.ContainsFunc(scheduled, func(r db.Round) bool { return !isFinals(r) }) {
		if err := planRound(ctx, t); err != nil {
			return err
		}
		if _, scheduled, err = season.Rounds(ctx, t.DB, t.ID); err != nil {
			return err
		}
	}
	if len(scheduled) == 0 || scheduled[0].StartsAt.After(t.Now) {
		return nil
	}
	if isFinals(scheduled[0]) {
		if ready, err := prepareFinals(ctx, t); err != nil || !ready {
			return err
		}
	}
	return startRound(ctx, t, scheduled[0])
}

// planRound schedules the first of the rules' rounds that comes after every
// round so far. Of several that were missed, only the last is played.
func planRound(ctx context.Context, t *season.Tx) error {
	if season.State(t.Season, t.Now) != lifecycle.SeasonOpen {
		return nil
	}
	rounds, err := t.DB.Rounds(ctx, t.ID)
	if err != nil {
		return err
	}
	rules := t.Rules().Rounds
	period, opens := time.Duration(rules.Days)*24*time.Hour, t.Spec.SubmissionsOpenAt
	next := opens.Add(t.Now.Sub(opens).Truncate(period))
	for slices.ContainsFunc(rounds, func(r db.Round) bool { return !isFinals(r) && !r.StartsAt.Before(next.Truncate(time.Microsecond)) }) {
		next = next.Add(period)
	}
	if !next.Before(t.Spec.SubmissionsCloseAt) {
		return nil
	}
	_, err = t.DB.InsertRound(ctx, db.InsertRoundParams{
		SeasonID: t.ID, Kind: lifecycle.PlainRound, Games: rules.Games, StartsAt: next,
		SigmaFloor: rules.SigmaFloor, MuShrink: rules.MuShrink, WarnMinutes: rules.WarnMinutes,
	})
	return err
}

// prepareFinals waits for the last submissions, then seats the chosen versions
// and brings the hidden boards out.
func prepareFinals(ctx context.Context, t *season.Tx) (ready bool, err error) {
	if over, _, err := windowOver(ctx, t); err != nil || !over {
		return false, err
	}
	if state, err := t.DB.Unsettled(ctx, t.ID); err != nil || state.Admitting {
		return false, err
	}
	if err := roster.SeatChosen(ctx, t, true); err != nil {
		return false, err
	}
	return true, t.DB.RevealBoards(ctx, t.ID)
}

func startRound(ctx context.Context, t *season.Tx, round db.Round) error {
	if err := t.DB.EndRound(ctx, t.ID); err != nil {
		return err
	}
	if err := t.DB.StartRound(ctx, t.ID, round.Number); err != nil {
		return err
	}
	t.Round = round.Number
	if isFinals(round) {
		if _, err := t.DB.CancelRounds(ctx, t.ID, 0); err != nil {
			return err
		}
	}
	// A solo round and the finals count only their own matches, so they leave none running.
	ended := queue.Cancellation{Reason: "ROUND_ENDED", Statuses: queue.Unclaimed, Kinds: queue.OnLadder}
	if t.Solo || isFinals(round) {
		ended.Statuses = queue.Unrated
	}
	if err := queue.Cancel(ctx, t, ended); err != nil {
		return err
	}
	ratings, err := t.DB.SeasonRatings(ctx, t.ID)
	if err != nil {
		return err
	}
	// Those out of play begin the round too, at no cost to their rating, in case they come back.
	playing := seasonlog.Line{Kind: seasonlog.Round, Numbers: []float64{round.MuShrink, round.SigmaFloor}}
	resting := seasonlog.Line{Kind: seasonlog.Round, Numbers: []float64{0, 0}}
	for _, r := range ratings {
		if r.Ranked {
			playing.Versions = append(playing.Versions, r.VersionID)
		} else if r.RoundMatches > 0 {
			resting.Versions = append(resting.Versions, r.VersionID)
		}
	}
	_, err = rating.Record(ctx, t, slices.DeleteFunc([]seasonlog.Line{playing, resting}, func(l seasonlog.Line) bool { return len(l.Versions) == 0 }), nil)
	return err
}

// windowOpen refuses finals before the last deadline, and says whose extension that is.
func windowOpen(ctx context.Context, t *season.Tx, deadline time.Time) error {
	extended, err := t.DB.ExtendedTo(ctx, t.ID, deadline)
	if err != nil {
		return err
	}
	when := t.Spec.ShowDeadline(deadline)
	if len(extended) > 0 && deadline.After(t.Spec.SubmissionsCloseAt) {
		when += ", which is an extension for " + strings.Join(extended, ", ")
	}
	return refusal.Conflict.New("window_open", "the finals cannot start before the last deadline, %s", when)
}
