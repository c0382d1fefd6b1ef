package live

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/kalam"
)

// A thinker runs one bot for as long as it has its seat. It holds no lock of
// its table's while it works, so that it never holds the table up.
type thinker struct {
	table *Table
	game  *Game
	seat  *seat
	side  *botSeat
	actor string
	bot   arcade.Bot

	hired *hire
	// player is that of one round.
	player kalam.Player
	round  int
	warned bool
}

// run answers questions until the bot is dismissed.
func (k *thinker) run(ctx context.Context) {
	defer k.leave()
	for {
		select {
		case <-ctx.Done():
			return
		case q := <-k.side.ask:
			answer, err := k.answer(ctx, q)
			if err != nil && !errors.As(err, new(*kalam.Strike)) {
				k.stumble(ctx, err)
			}
			for !k.tell(q, answer, err) {
				time.Sleep(botPause)
			}
		}
	}
}

// stumble follows a fault that is not the bot's. It is started anew when it is asked again.
func (k *thinker) stumble(ctx context.Context, err error) {
	k.stand()
	if ctx.Err() == nil && !k.warned {
		k.warned = true
		k.table.host.log.Warn("a bot could not be run", "release", k.game.ReleaseID, "bot", k.bot, "err", err)
	}
}

// tell reports false if the table must be told again.
func (k *thinker) tell(q question, answer json.RawMessage, err error) bool {
	heard := true
	_ = k.table.do(func() error { // The next owner of a table that has closed asks again.
		if k.seat.bot == k.side {
			heard = k.table.hearBot(k.seat, q, answer, err)
			k.side.thinking = !heard
		}
		return nil
	})
	return heard
}

func (k *thinker) stand() {
	if k.player != nil {
		_ = k.player.Close() // Nothing more is wanted of it.
		k.player = nil
	}
}

func (k *thinker) leave() {
	k.stand()
	if k.hired != nil {
		k.hired.release()
	}
}

func (k *thinker) answer(ctx context.Context, q question) (_ json.RawMessage, err error) {
	host, legal := k.table.host, q.view.Legal
	if k.hired == nil {
		if k.hired, err = host.hire(ctx, k.game, k.actor, k.bot); err != nil {
			return nil, err
		}
	}
	if k.hired.entrant == nil {
		if len(legal) == 0 {
			return nil, nil
		}
		return legal[rand.IntN(len(legal))], nil
	}
	leave, err := host.thinking.Enter(ctx, k.actor)
	if err != nil {
		return nil, err
	}
	defer leave()
	if err := k.sit(ctx, q.round); err != nil {
		return nil, err
	}
	return k.act(ctx, q)
}

func (k *thinker) sit(ctx context.Context, round int) error {
	if k.player != nil && k.round == round {
		return nil
	}
	k.stand()
	terms := k.game.Cartridge.Terms()
	terms.Program.Seed = rand.Uint64()
	player, err := k.hired.entrant.Sit(ctx, terms, k.seat.index)
	if err == nil {
		k.player, k.round = player, round
	}
	return err
}

func (k *thinker) act(ctx context.Context, q question) (json.RawMessage, error) {
	seen, legal := q.view.State, q.view.Legal
	if k.game.Document != nil { // An entry learnt the ladder's form of a script's view.
		choices := make([]int, min(len(legal), script.Choices))
		for i := range choices {
			choices[i] = i
		}
		seen = encode(map[string]any{
			"to_move": true, "choices": choices, "seat_id": k.seat.ID, "state": seen, "legal_actions": legal, "feedback": q.view.Feedback,
		})
	}
	answer, err := k.player.Act(ctx, q.turn, seen)
	if err != nil {
		return nil, err
	}
	if i, notIndex := strconv.Atoi(string(answer)); k.game.Document != nil && notIndex == nil && i >= 0 && i < len(legal) {
		return legal[i], nil
	}
	return append(json.RawMessage(nil), answer...), nil
}
