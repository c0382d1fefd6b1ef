package live

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"time"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/kalam"
)

// roomPatience is how long a bot waits for a worker's matches to make room for it.
const roomPatience = 10 * time.Second

// newGate leaves bots three quarters of the cores, and one account's a quarter of
// those. It has two places at least, so that no one account can hold up the others.
func newGate() *budget.Gate {
	places := max(2, runtime.GOMAXPROCS(0)*3/4)
	return budget.NewGate(places, max(1, places/4))
}

// A hire is a bot that is loaded, and has the memory to play.
type hire struct {
	// entrant is nil for the random bot.
	entrant kalam.Entrant
	name    string
	release func()
}

// hire loads a bot, and charges the actor with its memory.
func (h *Host) hire(ctx context.Context, game *Game, actor string, bot arcade.Bot) (*hire, error) {
	if _, shipped := game.Cartridge.Baseline(RandomBot); bot.Baseline == RandomBot && !shipped {
		return &hire{name: RandomBot, release: func() {}}, nil
	}
	leave, err := h.hiring.Enter(ctx, actor)
	if err != nil {
		return nil, err
	}
	defer leave()
	entrant, name, giveBack, err := h.library.Entrant(ctx, game, bot)
	if err != nil {
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, roomPatience)
	defer cancel()
	need := kalam.NeedOf(entrant, game.Cartridge.Terms())
	free, err := h.config.Memory.Seat(patience, actor, need.Entry+need.Seat)
	if err != nil {
		giveBack()
		return nil, full("There is no room for this bot: %v. Finish a match that has bots, or try again later.", err)
	}
	release := func() {
		giveBack()
		free()
	}
	return &hire{entrant, name, release}, nil
}

// isCrowded reports whether a bot could not be hired for want of memory.
func isCrowded(err error) bool {
	problem, ok := errors.AsType[*arcade.Problem](err)
	return ok && problem.Status == http.StatusTooManyRequests
}
