// Package bots runs the baselines and entries that sit at live tables, within
// their shares of the process's memory and cores. It knows nothing of tables.
package bots

import (
	"context"
	"runtime"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/kalam"
)

// Random is the baseline that every game has: it plays any legal action.
const Random = "random"

// roomPatience is how long a bot waits for a worker's matches to make room for it.
const roomPatience = 10 * time.Second

// A Library lends opponents, until their release is called.
type Library interface {
	Entrant(ctx context.Context, game *rounds.Game, bot arcade.Bot) (entrant kalam.Entrant, name string, release func(), err error)
}

// A Stable hires out the bots of one process. Goroutines may share it.
type Stable struct {
	library Library
	memory  *budget.Memory
	// hiring bounds the bots that are being loaded, and Thinking those at work.
	hiring, Thinking *budget.Gate
}

// NewStable returns a stable whose bots draw on that memory.
func NewStable(library Library, memory *budget.Memory) *Stable {
	return &Stable{library, memory, newGate(), newGate()}
}

// newGate leaves bots three quarters of the cores, and one account's a quarter of
// those. It has two places at least, so that no one account can hold up the others.
func newGate() *budget.Gate {
	places := max(2, runtime.GOMAXPROCS(0)*3/4)
	return budget.NewGate(places, max(1, places/4))
}

// Hire loads a bot, and charges the actor with its memory until [Bot.Dismiss].
// With no room for it, the refusal is of the class TooMany.
func (s *Stable) Hire(ctx context.Context, game *rounds.Game, actor string, bot arcade.Bot) (*Bot, error) {
	if _, shipped := game.Cartridge.Baseline(Random); bot.Baseline == Random && !shipped {
		return &Bot{Name: Random, release: func() {}}, nil
	}
	leave, err := s.hiring.Enter(ctx, actor)
	if err != nil {
		return nil, err
	}
	defer leave()
	entrant, name, giveBack, err := s.library.Entrant(ctx, game, bot)
	if err != nil {
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, roomPatience)
	defer cancel()
	need := kalam.NeedOf(entrant, game.Cartridge.Terms())
	free, err := s.memory.Seat(patience, actor, need.Entry+need.Seat)
	if err != nil {
		giveBack()
		return nil, refuse.Full("There is no room for this bot: %v. Finish a match that has bots, or try again later.", err)
	}
	release := func() {
		giveBack()
		free()
	}
	return &Bot{Name: name, stable: s, game: game, actor: actor, entrant: entrant, release: release}, nil
}
