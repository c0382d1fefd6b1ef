// Package bots runs the baselines and entries that sit at live tables, within
// their shares of the process's memory and cores. It knows nothing of tables.
package bots

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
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

// A Bot is loaded, and has the memory to play one seat. One goroutine may use it at a time.
type Bot struct {
	Name string

	stable *Stable
	game   *rounds.Game
	actor  string
	// entrant is nil for the random bot.
	entrant kalam.Entrant
	release func()
	// player is that of one round.
	player kalam.Player
	round  int
}

// A Question asks for a seat's action on a turn of a round.
type Question struct {
	Round, Turn, Seat int
	SeatID            string
	View              rounds.View
}

// Answer returns an action, or nil if the bot has nothing to decide. A
// [*terms.Strike] is the bot's own fault. Any other error is the platform's.
func (b *Bot) Answer(ctx context.Context, q Question) (json.RawMessage, error) {
	if b.entrant == nil {
		if len(q.View.Legal) == 0 {
			return nil, rounds.NoAction()
		}
		return q.View.Legal[rand.IntN(len(q.View.Legal))], nil
	}
	leave, err := b.stable.Thinking.Enter(ctx, b.actor)
	if err != nil {
		return nil, err
	}
	defer leave()
	if err := b.sit(ctx, q); err != nil {
		return nil, err
	}
	if b.game.Document != nil {
		return b.answerScript(ctx, q)
	}
	answer, err := b.player.Act(ctx, q.Turn, q.View.State)
	return slices.Clone(answer), err
}

func (b *Bot) sit(ctx context.Context, q Question) error {
	if b.player != nil && b.round == q.Round {
		return nil
	}
	b.Stand()
	terms := b.game.Cartridge.Terms()
	terms.Program.Seed = rand.Uint64()
	player, err := b.entrant.Sit(ctx, terms, q.Seat)
	if err == nil {
		b.player, b.round = player, q.Round
	}
	return err
}

// answerScript shows a JavaScript game's view in the form that an entry learnt on
// the ladder, where it may answer with the index of a legal action.
func (b *Bot) answerScript(ctx context.Context, q Question) (json.RawMessage, error) {
	legal := q.View.Legal
	choices := lo.Range(min(len(legal), script.Choices))
	seen, err := json.Marshal(map[string]any{
		"to_move": true, "choices": choices, "seat_id": q.SeatID, "state": q.View.State, "legal_actions": legal, "feedback": q.View.Feedback,
	})
	if err != nil {
		return nil, err
	}
	answer, err := b.player.Act(ctx, q.Turn, seen)
	if i, notIndex := strconv.Atoi(string(answer)); notIndex == nil && i >= 0 && i < len(legal) {
		return legal[i], err
	}
	return slices.Clone(answer), err
}

// Stand ends the bot's player. The next answer starts a new one.
func (b *Bot) Stand() {
	if b.player != nil {
		_ = b.player.Close() // Nothing more is wanted of it.
		b.player = nil
	}
}

// Dismiss gives back all that the bot holds.
func (b *Bot) Dismiss() {
	b.Stand()
	b.release()
}
