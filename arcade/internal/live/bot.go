package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/bots"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
)

// botPause lets a person follow a game of turns.
const botPause = 50 * time.Millisecond

// A botSeat is a table's side of a bot, whose [thinker] has a goroutine of its own.
type botSeat struct {
	ask  chan bots.Question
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

func (t *Table) decision() decision {
	return decision{t.Match.Series.CurrentRound, t.round.Position.Turn}
}

// SeatBot gives a bot an open seat, or one that the actor holds. It is refused
// if the actor's bots have their share of the host's memory.
func (t *Table) SeatBot(ctx context.Context, actor, seatID string, bot arcade.Bot) (arcade.Match, error) {
	if (bot.Baseline == "") == (bot.Entry == "") {
		return arcade.Match{}, refuse.Field("body", "needs a baseline or an entry, and not both")
	}
	var game *rounds.Game
	_, err := t.call(actor, func() error {
		if game = t.game; t.Match.Over() {
			return refuse.NotRunning("The match is over.")
		}
		return nil
	})
	if err != nil {
		return arcade.Match{}, err
	}
	hired, err := t.host.stable.Hire(ctx, game, actor, bot)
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
		hired.Dismiss()
	}
	return match, err
}

func (t *Table) seatBot(actor, seatID string, bot arcade.Bot, hired *bots.Bot) (err error) {
	claim := arcade.Claim{ControllerID: fmt.Sprintf("bot:%.190s", hired.Name), ControllerKind: arcade.Agent}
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

// startBot hands a hired bot to a new thinker. After a takeover there is none, and the thinker finds its own.
func (t *Table) startBot(s *seat, hired *bots.Bot) {
	ctx, stop := context.WithCancel(always)
	s.bot = &botSeat{ask: make(chan bots.Question, 1), stop: stop}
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
		s.bot.ask <- bots.Question{Round: s.bot.asked.round, Turn: s.bot.asked.turn, Seat: s.index, SeatID: s.ID, View: seen}
	}
}

// hearBot acts on what came of a question. It reports false if the host was too busy to.
func (t *Table) hearBot(s *seat, q bots.Question, answer json.RawMessage, err error) bool {
	strike, struck := errors.AsType[*terms.Strike](err)
	s.bot.crowded = refusal.Is(err, refusal.TooMany)
	switch {
	case t.Match.Status != arcade.Running || q.Round != t.Match.Series.CurrentRound:
	case struck && strike.Cause == envelope.CauseTooSlow && t.game.Document != nil:
		t.defeat([]*seat{s}, envelope.CauseTooSlow)
	case err != nil && !struck:
		s.bot.asked, s.bot.notBefore = decision{}, time.Now().Add(retryAfter)
	case q.Turn == t.round.Position.Turn || arcade.Ticks(t.Match.Mode):
		return t.playBot(s, answer, strike).Detail != hostBusy
	}
	return true
}

// playBot plays what a bot gave. In a JavaScript game, one that gave no action just waits.
func (t *Table) playBot(s *seat, answer json.RawMessage, strike *terms.Strike) (result arcade.Result) {
	if t.game.Document != nil {
		if answer != nil {
			result, _ = t.play(s, t.round.Action(s.index, answer, s.ControllerID))
		}
		return result
	}
	result, _ = t.play(s, t.round.BotAction(s.index, answer, strike, s.ControllerID))
	if result.Disposition == arcade.Rejected && result.Detail != hostBusy { // The replay has no room for it.
		result, _ = t.play(s, t.round.MissedTurn(s.index, s.ControllerID))
	}
	return result
}
