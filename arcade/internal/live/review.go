package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

const (
	reviewEvery  = 8 * time.Second
	reviewWait   = 20 * time.Second
	planningTime = 30 * time.Second
	// planningMargin is kept before a turn's deadline, for the standing script.
	planningMargin = 2 * time.Second
	maxHistory     = 4
	maxCoaching    = 4
)

// A plan is a seat's script and its story.
type plan struct {
	arcade.PastStrategy
	Script  arcade.Script         `json:"script"`
	History []arcade.PastStrategy `json:"history"`
	// Step counts the actions that the seat's scripts have submitted.
	Step      int       `json:"step"`
	BegunAt   time.Time `json:"begunAt"`
	UpdatedAt time.Time `json:"updatedAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}

func (p *plan) engaged() bool { return p != nil && time.Now().Before(p.ExpiresAt) }

// reviewed returns an agent's own seat in a match that is in play.
func (t *Table) reviewed(actor, seatID, agentID string) (*seat, error) {
	s, err := t.ownSeat(actor, seatID)
	switch {
	case err != nil:
		return nil, err
	case s.ControllerKind != arcade.Agent || s.Bot != nil:
		return nil, refuse.Control("Only a seat that an agent controls takes a strategy.")
	case agentID != "" && !slices.Contains([]string{agentID, "agent:" + agentID, "commons-agent-" + agentID}, s.ControllerID):
		return nil, refuse.Control("Another agent controls this seat.")
	case !t.Match.InPlay():
		return nil, refuse.NotRunning("The match is %s.", t.Match.Status)
	}
	t.attend()
	if s.pilot.account == nil {
		s.pilot.account = strategy.NewAccount(time.Now())
	}
	return s, nil
}

// ready reports whether the seat can act, and has no plan for this decision.
func (t *Table) ready(s *seat) bool {
	t.look()
	p := t.round.Position
	return t.Match.Status == arcade.Running && len(p.Views[s.index].Legal) > 0 && s.pilot.planned <= p.Turn
}

// OpenReview starts an agent's review of its seat's script, in place of any
// that is open. While it is open, a game of turns holds the seat's move.
func (t *Table) OpenReview(ctx context.Context, actor, seatID string, request arcade.ReviewRequest) (review arcade.Review, err error) {
	id := arcade.NewID("req")
	var s *seat
	_, err = t.call(actor, func() (err error) {
		if s, err = t.reviewed(actor, seatID, request.AgentID); err == nil {
			s.pilot.request = id
			if p, lease := s.Plan, t.host.config.StrategyLease; p.engaged() {
				p.ExpiresAt = time.Now().Add(min(lease, time.Until(p.UpdatedAt.Add(2*lease))))
			}
		}
		return err
	})
	patience, cancel := context.WithTimeout(ctx, reviewWait)
	defer cancel()
	for err == nil {
		var changed chan struct{}
		_, err = t.call(actor, func() error {
			switch {
			case s.pilot.request != id:
				return refuse.Conflict("A later review, or a new controller, has superseded this one.")
			case ctx.Err() != nil:
				s.pilot.request = ""
				return ctx.Err()
			case request.WaitForDecisionPoint && !arcade.Ticks(t.Match.Mode) && t.Match.InPlay() && !t.ready(s) && patience.Err() == nil:
				changed = t.changed
			default:
				review = t.review(s)
			}
			return nil
		})
		if changed == nil {
			break
		}
		select {
		case <-changed:
		case <-patience.Done():
		}
	}
	return review, err
}

func (t *Table) review(s *seat) arcade.Review {
	seen, series := t.observation(s), t.Match.Series
	review := arcade.Review{
		RequestID: s.pilot.request, ControllerID: s.ControllerID, MatchID: t.Match.ID, SeatID: s.ID, Mode: t.Match.Mode, Status: t.Match.Status,
		Coaching: slices.Clone(s.Coaching), Engaged: s.Plan.engaged(), History: []arcade.PastStrategy{},
		DecisionPoint: arcade.DecisionPoint{Ready: t.ready(s), StateSequence: seen.StateSequence, Turn: *cmp.Or(seen.Turn, new(0)), DeadlineAt: seen.DeadlineAt},
		Observation:   arcade.ReviewObservation{State: seen.VisibleState, Actions: []arcade.NamedAction{}},
		Series:        arcade.ReviewSeries{Round: series.CurrentRound, MaximumRounds: series.MaximumRounds, Scores: maps.Clone(series.Scores)},
		Cadence: arcade.Cadence{
			RefreshMS: int(reviewEvery.Milliseconds()), LeaseMS: int(t.host.config.StrategyLease.Milliseconds()),
			TurnPlanningMS: int(planningTime.Milliseconds()), MaxDecisionsPerSecond: int(time.Second / t.decisionGap()),
		},
	}
	s.pilot.shown, s.pilot.notesShown = t.round.Position.Turn+1, len(s.Coaching)
	for _, action := range strategy.Name(seen.LegalActions) {
		review.Observation.Actions = append(review.Observation.Actions, action.NamedAction)
	}
	if p := s.Plan; p != nil {
		t.collectReward(s)
		review.Strategy, review.StrategyEpoch, review.LastReason, review.ExecutableStrategy = p.Strategy, p.StrategyEpoch, p.Reason, new(p.Script)
		review.LeaseExpiresAt, review.History = new(p.ExpiresAt.UTC()), append(review.History, p.History...)
	}
	review.Performance = s.pilot.account.Report(review.ExecutableStrategy, time.Now())
	review.Performance.GameFeedback = seen.Feedback
	return review
}

// CancelReview drops a review without an update, if it is still open.
func (t *Table) CancelReview(actor, seatID, requestID string) error {
	_, err := t.call(actor, func() error {
		s, err := t.ownSeat(actor, seatID)
		if err == nil && s.pilot.request == requestID {
			s.pilot.request = ""
		}
		return err
	})
	return err
}

// Coach leaves a note that the seat's reviews show until its next update.
func (t *Table) Coach(actor, seatID string, note arcade.Note) error {
	_, err := t.call(actor, func() error {
		s, err := t.reviewed(actor, seatID, "")
		if err == nil && len(s.Coaching) >= maxCoaching {
			return refuse.Full("The agent has yet to read %d notes.", maxCoaching)
		}
		if err == nil {
			s.Coaching, t.mustSave = append(s.Coaching, note.Note), true
		}
		return err
	})
	return err
}

func checkUpdate(u *arcade.StrategyUpdate) error {
	switch u.Decision = cmp.Or(u.Decision, "replace"); {
	case u.Decision == "keep" && (u.Strategy != "" || u.ExecutableStrategy != nil):
		return refuse.Field("update", "keep takes only a reason")
	case u.Decision == "keep":
	case u.Strategy == "" || u.ExecutableStrategy == nil:
		return refuse.Field("update", "replace needs strategy and executableStrategy")
	case strategy.Check(u.ExecutableStrategy) != nil:
		return arcade.Invalid(strategy.Check(u.ExecutableStrategy)...)
	}
	return nil
}

// UpdateStrategy closes a review by keeping or replacing the script, which then
// runs the seat until its lease ends.
func (t *Table) UpdateStrategy(actor, seatID string, answer arcade.ReviewAnswer) (applied arcade.Applied, err error) {
	update := answer.Update
	if err := checkUpdate(&update); err != nil {
		return applied, err
	}
	_, err = t.call(actor, func() error {
		s, err := t.reviewed(actor, seatID, "")
		switch {
		case err != nil:
			return err
		case s.pilot.request == "" || s.pilot.request != answer.RequestID || s.ControllerID != answer.ControllerID:
			return refuse.Conflict("A later review, or a new controller, has superseded this one.")
		case update.Decision == "keep" && s.Plan == nil:
			return refuse.Conflict("There is no script to keep.")
		}
		now, status := time.Now(), "kept"
		if update.Decision == "replace" {
			s.Plan, status = s.Plan.replaced(update, now), "applied"
		}
		p := s.Plan
		p.Reason, p.UpdatedAt, p.ExpiresAt = update.Reason, now, now.Add(t.host.config.StrategyLease)
		s.Coaching = s.Coaching[s.pilot.notesShown:]
		s.pilot.request, s.pilot.notesShown, s.pilot.planned, s.pilot.account = "", 0, s.pilot.shown, strategy.NewAccount(now)
		s.pilot.stopped, t.mustSave = false, true
		if s.pilot.rejected {
			s.pilot.acted = 0
		}
		applied = arcade.Applied{
			SeatID: s.ID, Decision: update.Decision, Status: status, Strategy: p.Strategy, StrategyEpoch: p.StrategyEpoch, Reason: p.Reason,
			ExecutableStrategy: p.Script, RequestID: answer.RequestID, StateSequence: t.round.StateSequence,
			LeaseExpiresAt: p.ExpiresAt.UTC(), MaxDecisionsPerSecond: int(time.Second / t.decisionGap()),
		}
		if arcade.Ticks(t.Match.Mode) {
			applied.NextReviewInMS = int(reviewEvery.Milliseconds())
		}
		return nil
	})
	return applied, err
}

// replaced returns the plan that follows p, which may be nil.
func (p *plan) replaced(update arcade.StrategyUpdate, now time.Time) *plan {
	next := &plan{PastStrategy: arcade.PastStrategy{StrategyEpoch: 1, Strategy: update.Strategy}, Script: *update.ExecutableStrategy, BegunAt: now}
	if p != nil {
		past := p.PastStrategy
		past.Strategy, past.Reason = fmt.Sprintf("%.300s", past.Strategy), fmt.Sprintf("%.200s", past.Reason)
		past.Reward, past.ActiveMS = strategy.Round(past.Reward), int(min(now.Sub(p.BegunAt), p.ExpiresAt.Sub(p.BegunAt)).Milliseconds())
		next.History = append(slices.Clone(p.History[max(0, len(p.History)-maxHistory+1):]), past)
		next.StrategyEpoch, next.Step = p.StrategyEpoch+1, p.Step
	}
	return next
}
