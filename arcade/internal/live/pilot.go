package live

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// A pilot runs a seat's script. It counts turns from 1, so that 0 means none.
type pilot struct {
	account *strategy.Account
	// request is the open review, which showed this turn and this many notes.
	request           string
	shown, notesShown int
	// The last turns that the agent planned for, the script acted on, and a reward was taken from.
	planned, acted, rewarded int
	rejected                 bool

	// holding is the held or pulsed action, as last sent at sentAt.
	holding           *strategy.Action
	decidedAt, sentAt time.Time
	// stopped is set once the plan's expiry has been dealt with.
	stopped bool
}

func (p *pilot) newRound() {
	p.shown, p.planned, p.acted, p.rewarded, p.holding = 0, 0, 0, 0, nil
}

func (p *pilot) pulseDue() (time.Time, bool) {
	if p.holding == nil || p.holding.Payload.Control.Mode != "pulse" {
		return time.Time{}, false
	}
	return p.sentAt.Add(p.holding.Payload.Refresh()), true
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// scriptDue is when the seat's script next has something to do, or zero.
func (t *Table) scriptDue(s *seat) time.Time {
	if s.Plan == nil || s.pilot.stopped {
		return time.Time{}
	}
	p := t.round.Position
	decision := later(s.pilot.decidedAt.Add(t.decisionGap()), t.runningSince)
	switch pulse, pulsing := s.pilot.pulseDue(); {
	case arcade.Ticks(t.Match.Mode) && pulsing:
		decision = earlier(decision, pulse)
	case arcade.Ticks(t.Match.Mode):
	case s.pilot.acted > p.Turn || p.Views != nil && len(p.Views[s.index].Legal) == 0:
		return s.Plan.ExpiresAt
	case s.pilot.request != "" && s.pilot.planned <= p.Turn:
		decision = later(decision, earlier(t.turnBegan.Add(planningTime), t.deadline.Add(-planningMargin)))
	}
	return earlier(decision, s.Plan.ExpiresAt)
}

func (t *Table) runScript(s *seat, now time.Time) {
	pilot := &s.pilot
	if !now.Before(s.Plan.ExpiresAt) {
		pilot.stopped, pilot.holding = true, nil
		t.letGo(s)
		return
	}
	if pilot.account == nil {
		pilot.account = strategy.NewAccount(now)
	}
	if now.Before(pilot.decidedAt.Add(t.decisionGap())) {
		t.send(s, *pilot.holding, now) // Only a pulse falls due between decisions.
		return
	}
	if t.look(); t.round.Ended {
		return
	}
	t.collectReward(s)
	seen := t.round.Position.Views[s.index]
	pilot.decidedAt, pilot.acted = now, t.round.Position.Turn+1
	if len(seen.Legal) == 0 {
		pilot.holding = nil
		return
	}
	choice, hits := strategy.Choose(&s.Plan.Script, seen.State, strategy.Name(seen.Legal), s.ID, s.Plan.Step)
	pilot.account.Decided(choice, hits)
	s.Plan.Decisions++

	same := pilot.holding != nil && pilot.holding.ID == choice.ID
	if pulse, pulsing := pilot.pulseDue(); same && (!pulsing || now.Before(pulse)) {
		return
	}
	if release := s.Release; !same && release != nil && arcade.Ticks(t.Match.Mode) && strategy.Find([]json.RawMessage{release}, choice.JSON) == nil {
		t.send(s, strategy.Action{JSON: release}, now)
	}
	t.send(s, choice, now)
}

// send submits an action in the script's name, through the same checks as any other.
func (t *Table) send(s *seat, action strategy.Action, now time.Time) {
	round := t.round
	result, ok := t.play(s, round.Action(s.index, action.JSON, fmt.Sprintf("coached-strategy-%d", s.Plan.StrategyEpoch)))
	if !ok {
		result = arcade.Result{Code: "INTERNAL_ERROR", Detail: "The game's rules failed on this action."}
	}
	if result.Detail == hostBusy { // It decides again, after the usual gap.
		s.pilot.acted, s.pilot.holding = 0, nil
		return
	}
	s.Plan.Step++
	s.pilot.account.Submitted(result)
	s.pilot.holding, s.pilot.sentAt, s.pilot.rejected = nil, now, result.Disposition != arcade.Accepted
	if action.Payload.Control.Mode != "" && !s.pilot.rejected && arcade.Ticks(t.Match.Mode) && round == t.round {
		s.pilot.holding = &action
	}
}

// collectReward counts each state's feedback at most once.
func (t *Table) collectReward(s *seat) {
	if p := t.round.Position; s.pilot.rewarded <= p.Turn {
		s.pilot.rewarded = p.Turn + 1
		s.Plan.Reward += s.pilot.account.Observed(p.Views[s.index].State, p.Views[s.index].Feedback)
	}
}
