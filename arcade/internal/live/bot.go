package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/kalam"
)

// RandomBot is the baseline that every game has: it plays any legal action.
const RandomBot = "random"

// botPause lets a person follow a game of turns.
const botPause = 50 * time.Millisecond

// A botSeat is a table's side of a bot, whose [thinker] has a goroutine of its own.
type botSeat struct {
	ask  chan question
	stop context.CancelFunc
	// thinking lasts from a question until its answer is played, and crowded
	// while the host has no room for the bot.
	thinking, crowded bool
	// asked is the last decision that it was asked about.
	asked   decision
	askedAt time.Time
	// notBefore is set after the host failed to run it.
	notBefore time.Time
}

// A decision names a turn of a round. Rounds count from 1.
type decision struct{ round, turn int }

type question struct {
	decision
	view view
}

func (t *Table) decision() decision {
	return decision{t.Match.Series.CurrentRound, t.round.Position.Turn}
}

// SeatBot gives a bot an open seat, or one that the actor holds. It is refused
// if the actor's bots have their share of the host's memory.
func (t *Table) SeatBot(ctx context.Context, actor, seatID string, bot arcade.Bot) (arcade.Match, error) {
	if (bot.Baseline == "") == (bot.Entry == "") {
		return arcade.Match{}, invalid("body", "needs a baseline or an entry, and not both")
	}
	var game *Game
	_, err := t.call(actor, func() error {
		if game = t.game; t.Match.Over() {
			return arcade.Refuse(409, "MATCH_NOT_RUNNING", "The match is over.")
		}
		return nil
	})
	if err != nil {
		return arcade.Match{}, err
	}
	hired, err := t.host.hire(ctx, game, actor, bot)
	if err != nil {
		return arcade.Match{}, err
	}
	seated := false
	match, err := t.call(actor, func() error {
		err := t.seatBot(actor, seatID, bot, hired)
		seated = err == nil
		return err
	})
	if !seated {
		hired.release()
	}
	return match, err
}

func (t *Table) seatBot(actor, seatID string, bot arcade.Bot, hired *hire) (err error) {
	claim := arcade.Claim{ControllerID: fmt.Sprintf("bot:%.190s", hired.name), ControllerKind: arcade.Agent}
	s := t.seatByID(seatID)
	if s != nil && s.ActorID == actor && actor != "" {
		err = t.handOff(s, claim, &bot)
	} else {
		err = t.claim(actor, seatID, claim, &bot)
	}
	if err == nil {
		t.startBot(s, hired)
	}
	return err
}

// startBot hands a hire to a new thinker. After a takeover there is none, and the thinker finds its own.
func (t *Table) startBot(s *seat, hired *hire) {
	ctx, stop := context.WithCancel(always)
	s.bot = &botSeat{ask: make(chan question, 1), stop: stop}
	k := &thinker{table: t, game: t.game, seat: s, side: s.bot, actor: s.ActorID, bot: *s.Bot, hired: hired}
	t.host.work.Go(func() { k.run(ctx) })
}

func (s *seat) dismissBot() {
	if s.bot != nil {
		s.bot.stop()
		s.bot = nil
	}
}

func (t *Table) dismissBots() {
	for _, s := range t.seats {
		s.dismissBot()
	}
}

// excused reports whether the turn clock spares the seat. A bot's own time is
// bounded by its guard, and the rest is its wait for the host.
func (s *seat) excused() bool { return s.bot != nil && (s.bot.thinking || s.bot.crowded) }

func (t *Table) decisionGap() time.Duration {
	return time.Second / time.Duration(min(20, t.Spec.Policy.MaxDecisionsPerSecond))
}

func (t *Table) botDue(s *seat) time.Time {
	b, p := cmp.Or(s.bot, &botSeat{}), t.round.Position
	switch {
	case s.Bot == nil || b.thinking:
		return time.Time{}
	case arcade.Ticks(t.Match.Mode):
		return later(later(b.askedAt.Add(t.decisionGap()), t.runningSince), b.notBefore)
	case b.asked == t.decision() || p.Views != nil && !p.Views[s.index].ToMove:
		return time.Time{}
	}
	return later(t.turnBegan.Add(botPause), b.notBefore)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (t *Table) askBot(s *seat, now time.Time) {
	if t.look(); t.round.Ended {
		return
	}
	if s.bot == nil {
		t.startBot(s, nil)
	}
	s.bot.askedAt, s.bot.asked = now, t.decision()
	if seen := t.round.Position.Views[s.index]; seen.ToMove {
		s.bot.thinking = true
		s.bot.ask <- question{t.decision(), seen}
	}
}

// hearBot acts on what came of a question. It reports false if the host was too busy to.
func (t *Table) hearBot(s *seat, q question, answer json.RawMessage, err error) bool {
	strike, struck := errors.AsType[*kalam.Strike](err)
	s.bot.crowded = isCrowded(err)
	switch {
	case t.Match.Status != arcade.Running || q.round != t.Match.Series.CurrentRound:
	case struck && strike.Cause == envelope.CauseTooSlow:
		return t.ruleTooSlow(s)
	case err != nil && !struck:
		s.bot.asked, s.bot.notBefore = decision{}, time.Now().Add(retryAfter)
	case q.decision == t.decision() || arcade.Ticks(t.Match.Mode):
		return t.playBot(s, answer)
	}
	return true
}

func (t *Table) playBot(s *seat, answer json.RawMessage) (heard bool) {
	if answer != nil {
		action := t.round.Action(s.index, answer, s.ControllerID)
		if t.game.Document == nil {
			action.Trace = asWritten
		}
		result, ok := t.play(s, action)
		if !ok || result.Disposition == arcade.Accepted || result.Detail == hostBusy {
			return result.Detail != hostBusy
		}
	}
	return t.game.Document != nil || t.missTurn(s, "")
}

// ruleTooSlow makes a bot forfeit. In a cartridge the ruling is a command, which
// a replay plays again as it would any other.
func (t *Table) ruleTooSlow(s *seat) (heard bool) {
	if t.game.Document == nil {
		return t.missTurn(s, ruledTooSlow)
	}
	t.defeat([]*seat{s}, envelope.CauseTooSlow)
	return true
}

func (t *Table) missTurn(s *seat, trace string) (heard bool) {
	action := t.round.Action(s.index, json.RawMessage(missedTurn), s.ControllerID)
	action.Trace = trace
	result, _ := t.play(s, action)
	return result.Detail != hostBusy
}
