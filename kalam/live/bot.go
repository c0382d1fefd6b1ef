package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/kalam"
)

// RandomBot is the baseline that every game has: it plays any legal action.
const RandomBot = "random"

// botPause lets a person follow a game of turns.
const botPause = 50 * time.Millisecond

// A botSeat thinks on a goroutine of its own, so that it never holds up its table.
type botSeat struct {
	ask      chan question
	stop     context.CancelFunc
	thinking bool
	// answered is one more than the last turn that it was asked about.
	answered int
	askedAt  time.Time
}

type question struct {
	turn int
	view view
}

// SeatBot gives a bot an open seat, or one that the actor holds.
func (t *Table) SeatBot(ctx context.Context, actor, seatID string, bot arcade.Bot) (arcade.Match, error) {
	if (bot.Baseline == "") == (bot.Entry == "") {
		return arcade.Match{}, invalid("body", "needs a baseline or an entry, and not both")
	}
	if t.game == nil {
		return arcade.Match{}, arcade.Refuse(409, "MATCH_NOT_RUNNING", "The match is over.")
	}
	_, name, release, err := t.host.entrant(ctx, t.game, bot)
	if err != nil {
		return arcade.Match{}, err
	}
	defer release()
	claim := arcade.Claim{ControllerID: fmt.Sprintf("bot:%.190s", name), ControllerKind: arcade.Agent}
	return t.call(actor, func() error {
		if s := t.seatByID(seatID); s != nil && s.ActorID == actor && actor != "" {
			return t.handOff(s, claim, &bot)
		}
		return t.claim(actor, seatID, claim, &bot)
	})
}

// entrant is nil for the random bot, unless the game ships one of that name.
func (h *Host) entrant(ctx context.Context, game *Game, bot arcade.Bot) (kalam.Entrant, string, func(), error) {
	if _, shipped := game.Cartridge.Baseline(RandomBot); bot.Baseline == RandomBot && !shipped {
		return nil, RandomBot, func() {}, nil
	}
	return h.library.Entrant(ctx, game, bot)
}

func (s *seat) dismissBot() {
	if s.bot != nil {
		s.bot.stop()
		s.bot = nil
	}
}

func (t *Table) decisionGap() time.Duration {
	return time.Second / time.Duration(min(20, t.Spec.Policy.MaxDecisionsPerSecond))
}

func (t *Table) botDue(s *seat) time.Time {
	b, p := cmp.Or(s.bot, &botSeat{}), t.round.Position
	switch {
	case s.Bot == nil || b.thinking:
		return time.Time{}
	case arcade.Ticks(t.Match.Mode):
		return later(b.askedAt.Add(t.decisionGap()), t.runningSince)
	case b.answered > p.Turn || p.Views != nil && !p.Views[s.index].ToMove:
		return time.Time{}
	}
	return t.turnBegan.Add(botPause)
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
		ctx, stop := context.WithCancel(always)
		b, bot := &botSeat{ask: make(chan question, 1), stop: stop}, *s.Bot
		s.bot = b
		t.host.work.Go(func() { t.think(ctx, s, b, bot) })
	}
	p := t.round.Position
	s.bot.askedAt, s.bot.answered = now, p.Turn+1
	if p.Views[s.index].ToMove {
		s.bot.thinking = true
		s.bot.ask <- question{p.Turn, p.Views[s.index]}
	}
}

// think answers a bot's questions until it is dismissed. A bot that cannot be
// loaded, or that fails, is silent, and the turn clock deals with it.
func (t *Table) think(ctx context.Context, s *seat, b *botSeat, bot arcade.Bot) {
	var player kalam.Player
	entrant, _, release, err := t.host.entrant(ctx, t.game, bot)
	if err == nil {
		defer release()
	}
	if err == nil && entrant != nil {
		terms := t.game.Cartridge.Terms()
		terms.Program.Seed = rand.Uint64()
		if player, err = entrant.Sit(ctx, terms, s.index); err == nil {
			defer player.Close()
		}
	}
	for err == nil {
		select {
		case <-ctx.Done():
			return
		case q := <-b.ask:
			var answer json.RawMessage
			answer, err = t.decide(ctx, player, s, q)
			_ = t.do(func() error { // The next owner of a table that has closed asks again.
				b.thinking = false
				if s.bot == b && t.Match.Status == arcade.Running {
					t.playBot(s, q, answer)
				}
				return nil
			})
		}
	}
	if ctx.Err() == nil {
		t.host.log.Warn("a bot stopped playing", "release", t.game.ReleaseID, "bot", bot, "err", err)
	}
}

func (t *Table) decide(ctx context.Context, player kalam.Player, s *seat, q question) (json.RawMessage, error) {
	if player == nil {
		if len(q.view.Legal) == 0 {
			return nil, nil
		}
		return q.view.Legal[rand.IntN(len(q.view.Legal))], nil
	}
	seen := q.view.State
	if t.game.Document != nil { // An entry learnt the ladder's form of a script's view.
		choices := make([]int, min(len(q.view.Legal), script.Choices))
		for i := range choices {
			choices[i] = i
		}
		seen = encode(map[string]any{"to_move": true, "choices": choices, "seat_id": s.ID, "state": seen, "legal_actions": q.view.Legal, "feedback": q.view.Feedback})
	}
	answer, err := player.Act(ctx, q.turn, seen)
	if errors.As(err, new(*kalam.Strike)) {
		return nil, nil
	}
	if i, notIndex := strconv.Atoi(string(answer)); t.game.Document != nil && notIndex == nil && i >= 0 && i < len(q.view.Legal) {
		return q.view.Legal[i], err
	}
	return append(json.RawMessage(nil), answer...), err
}

func (t *Table) playBot(s *seat, q question, answer json.RawMessage) {
	if q.turn != t.round.Position.Turn && !arcade.Ticks(t.Match.Mode) {
		return
	}
	if answer != nil {
		if result, ok := t.play(s, t.round.Action(s.index, answer, s.ControllerID)); !ok || result.Disposition == arcade.Accepted {
			return
		}
	}
	if t.game.Document == nil {
		t.play(s, t.round.Action(s.index, json.RawMessage(missedTurn), s.ControllerID))
	}
}
