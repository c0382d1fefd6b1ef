package season

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

const maxScheduledRounds = 100

// Rounds returns the round that runs in a season, if any, and those to come, soonest first.
func Rounds(ctx context.Context, q *db.Queries, season uuid.UUID) (running *db.Round, scheduled []db.Round, err error) {
	open, err := q.OpenRounds(ctx, season)
	for _, round := range open {
		if round.StartedAt != nil {
			running = &round
		} else {
			scheduled = append(scheduled, round)
		}
	}
	return running, scheduled, err
}

func (t *Tx) rounds(ctx context.Context) (running *db.Round, scheduled []db.Round, err error) {
	return Rounds(ctx, t.db, t.ID)
}

func isFinals(round db.Round) bool { return round.Kind == lifecycle.Finals }

// ScheduleRound plans a round, or the finals for a time after every deadline.
func (t *Tx) ScheduleRound(ctx context.Context, plan client.RoundPlan) (db.Round, error) {
	if err := t.requireExtendable(ctx); err != nil {
		return db.Round{}, err
	}
	_, scheduled, err := t.rounds(ctx)
	if err != nil {
		return db.Round{}, err
	}
	deadline, err := t.db.LastDeadline(ctx, t.ID)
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
		return db.Round{}, t.windowOpen(ctx, deadline)
	}
	round, err := t.db.InsertRound(ctx, db.InsertRoundParams{
		SeasonID: t.ID, Kind: kind, Games: plan.Games, StartsAt: startsAt,
		SigmaFloor: plan.SigmaFloor, MuShrink: plan.MuShrink, WarnMinutes: plan.WarnMinutes,
	})
	if err != nil {
		return round, err
	}
	return round, t.audit(ctx, "round.schedule", strconv.Itoa(round.Number), plan)
}

// CancelRound cancels a round that has not started.
func (t *Tx) CancelRound(ctx context.Context, number int) (db.Round, error) {
	cancelled, err := t.db.CancelRounds(ctx, t.ID, number)
	if err != nil {
		return db.Round{}, err
	}
	if len(cancelled) == 0 {
		return db.Round{}, refusal.Conflict.New("round_not_scheduled", "no round %d is waiting to start", number)
	}
	return cancelled[0], t.audit(ctx, "round.cancel", strconv.Itoa(number), nil)
}

// turnRounds starts the round that is due, and plans the rules' next one.
func (t *Tx) turnRounds(ctx context.Context) error {
	running, scheduled, err := t.rounds(ctx)
	if err != nil || running != nil && isFinals(*running) {
		return err
	}
	if t.rules().Rounds.Enabled && !slices.ContainsFunc(scheduled, func(r db.Round) bool { return !isFinals(r) }) {
		if err := t.planRound(ctx); err != nil {
			return err
		}
		if _, scheduled, err = t.rounds(ctx); err != nil {
			return err
		}
	}
	if len(scheduled) == 0 || scheduled[0].StartsAt.After(t.Now) {
		return nil
	}
	if isFinals(scheduled[0]) {
		if ready, err := t.prepareFinals(ctx); err != nil || !ready {
			return err
		}
	}
	return t.startRound(ctx, scheduled[0])
}

// planRound schedules the first of the rules' rounds that comes after every
// round so far. Of several that were missed, only the last is played.
func (t *Tx) planRound(ctx context.Context) error {
	if State(t.Season, t.Now) != lifecycle.SeasonOpen {
		return nil
	}
	rounds, err := t.db.Rounds(ctx, t.ID)
	if err != nil {
		return err
	}
	rules := t.rules().Rounds
	period, opens := time.Duration(rules.Days)*24*time.Hour, t.Spec.SubmissionsOpenAt
	next := opens.Add(t.Now.Sub(opens).Truncate(period))
	for slices.ContainsFunc(rounds, func(r db.Round) bool { return !isFinals(r) && !r.StartsAt.Before(next.Truncate(time.Microsecond)) }) {
		next = next.Add(period)
	}
	if !next.Before(t.Spec.SubmissionsCloseAt) {
		return nil
	}
	_, err = t.db.InsertRound(ctx, db.InsertRoundParams{
		SeasonID: t.ID, Kind: lifecycle.PlainRound, Games: rules.Games, StartsAt: next,
		SigmaFloor: rules.SigmaFloor, MuShrink: rules.MuShrink, WarnMinutes: rules.WarnMinutes,
	})
	return err
}

// prepareFinals waits for the last submissions, then seats the chosen versions
// and brings the hidden boards out.
func (t *Tx) prepareFinals(ctx context.Context) (ready bool, err error) {
	if over, _, err := t.windowOver(ctx); err != nil || !over {
		return false, err
	}
	if state, err := t.db.Unsettled(ctx, t.ID); err != nil || state.Admitting {
		return false, err
	}
	if err := t.seatChosen(ctx, true); err != nil {
		return false, err
	}
	return true, t.db.RevealBoards(ctx, t.ID)
}

func (t *Tx) startRound(ctx context.Context, round db.Round) error {
	if err := t.db.EndRound(ctx, t.ID); err != nil {
		return err
	}
	if err := t.db.StartRound(ctx, t.ID, round.Number); err != nil {
		return err
	}
	t.Round = round.Number
	if isFinals(round) {
		if _, err := t.db.CancelRounds(ctx, t.ID, 0); err != nil {
			return err
		}
	}
	// A solo round and the finals count only their own matches, so they leave none running.
	ended := cancellation{Reason: "ROUND_ENDED", Statuses: waiting, Kinds: onLadder}
	if t.Solo || isFinals(round) {
		ended.Statuses = unrated
	}
	if err := t.cancel(ctx, ended); err != nil {
		return err
	}
	ratings, err := t.db.SeasonRatings(ctx, t.ID)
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
	_, err = t.record(ctx, slices.DeleteFunc([]seasonlog.Line{playing, resting}, func(l seasonlog.Line) bool { return len(l.Versions) == 0 }), nil)
	return err
}

// windowOpen refuses finals before the last deadline, and says whose extension that is.
func (t *Tx) windowOpen(ctx context.Context, deadline time.Time) error {
	extended, err := t.db.ExtendedTo(ctx, t.ID, deadline)
	if err != nil {
		return err
	}
	when := t.Spec.ShowDeadline(deadline)
	if len(extended) > 0 && deadline.After(t.Spec.SubmissionsCloseAt) {
		when += ", which is an extension for " + strings.Join(extended, ", ")
	}
	return refusal.Conflict.New("window_open", "the finals cannot start before the last deadline, %s", when)
}
