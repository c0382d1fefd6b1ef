package live

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/bots"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/terms"
)

// A thinker runs one bot for as long as it has its seat. It holds no lock of
// its table's while it works, so that it never holds the table up.
type thinker struct {
	table *Table
	game  *rounds.Game
	seat  *seat
	side  *botSeat
	actor string
	bot   arcade.Bot

	hired  *bots.Bot
	warned bool
}

// run answers questions until the bot is dismissed.
func (k *thinker) run(ctx context.Context) {
	defer func() {
		if k.hired != nil {
			k.hired.Dismiss()
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case q := <-k.side.ask:
			answer, err := k.answer(ctx, q)
			if err != nil && !errors.As(err, new(*terms.Strike)) {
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
	if k.hired != nil {
		k.hired.Stand()
	}
	if ctx.Err() == nil && !k.warned {
		k.warned = true
		k.table.host.log.Warn("a bot could not be run", "release", k.game.ReleaseID, "bot", k.bot, "err", err)
	}
}

// tell reports false if the table must be told again.
func (k *thinker) tell(q bots.Question, answer json.RawMessage, err error) bool {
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

func (k *thinker) answer(ctx context.Context, q bots.Question) (_ json.RawMessage, err error) {
	if k.hired == nil {
		if k.hired, err = k.table.host.stable.Hire(ctx, k.game, k.actor, k.bot); err != nil {
			return nil, err
		}
	}
	return k.hired.Answer(ctx, q)
}
