package bots

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/kalam"
)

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
	choices := make([]int, min(len(legal), script.Choices))
	for i := range choices {
		choices[i] = i
	}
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
