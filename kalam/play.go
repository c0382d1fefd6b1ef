package kalam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/terms"
)

// A Match is all that decides a result, besides the game.
type Match struct {
	// ID goes to the replay, and decides nothing.
	ID string
	// Board is the one that the match is played on.
	Board cartridge.Board
	// Seed is all the randomness that the game gets.
	Seed uint64
	// Terms are its limits, and the budgets of its seats.
	Terms terms.Terms
	// Seats has one for each of the board's players.
	Seats []Seat
	// Again makes this a second play of a recorded match. Each seat's Ruling is then
	// an input. A seat that is too slow on any other turn ends the match with an error.
	Again bool
	// Watch, if set, is shown each action that a seat gives, with its view.
	Watch func(turn int, view cartridge.View, action []byte)
	// Pace, if set, is handed each piece of a seat's work. It may wait first, and
	// must then call run or return an error, which ends the match.
	Pace func(ctx context.Context, seat int, run func()) error
}

// A Seat says who plays it.
type Seat struct {
	// Entrant makes the seat's player.
	Entrant Entrant
	// Label is the name that the replay shows.
	Label string
	// Model is the id that a ladder gives the entry, for the replay. It may be empty.
	Model string
	// MaxWork, if set, caps a turn's work or fuel below the terms, as a weight class may.
	MaxWork int64
	// Ruling, in a match played [Match.Again], is the recorded seat's, if it has one.
	Ruling *envelope.Strike
}

// Play plays a match on the calling goroutine. No seat can make it fail: a
// [*sandbox.Error] is the cartridge's fault, unless it timed out or the sandbox
// was busy, and any other error is the platform's.
func Play(ctx context.Context, game *cartridge.Game, match Match) (_ *playlog.Outcome, err error) {
	if len(match.Seats) != match.Board.Players {
		return nil, fmt.Errorf("the board %s seats %d, not %d", match.Board.ID, match.Board.Players, len(match.Seats))
	}
	if match.Terms, err = withRuntimes(match.Terms, match.Seats); err != nil {
		return nil, err
	}
	t := &table{Match: match, struckLogs: make([][]byte, len(match.Seats)), lap: time.Now()}
	defer func() {
		for _, player := range t.players {
			err = errors.Join(err, player.Close())
		}
	}()
	if err := t.open(ctx, game); err != nil {
		return nil, err
	}
	for !t.referee.Done() {
		if err := t.playTurn(ctx); err != nil {
			return nil, err
		}
	}
	return t.finish(ctx)
}

// table is a match in play.
type table struct {
	Match
	referee *Referee
	players []Player
	actions []cartridge.Action
	// struckLogs is [playlog.Outcome.StruckLogs].
	struckLogs [][]byte
	timings    playlog.Timings
	lap        time.Time
}

// charge adds the time since the last charge to a phase.
func (t *table) charge(phase *time.Duration) time.Duration {
	now := time.Now()
	spent := now.Sub(t.lap)
	*phase += spent
	t.lap = now
	return spent
}

// run does a piece of a seat's work, in a phase. Waiting for it to be paced counts in none.
func (t *table) run(ctx context.Context, seat int, phase *time.Duration, work func() error) error {
	if t.Pace == nil {
		return work()
	}
	t.charge(phase)
	var failure error
	err := t.Pace(ctx, seat, func() {
		t.lap = time.Now()
		failure = work()
	})
	return cmp.Or(err, failure)
}

func (t *table) open(ctx context.Context, game *cartridge.Game) (err error) {
	t.referee, err = Open(ctx, game, t.Terms, cartridge.Opening{Board: t.Board, Seed: t.Seed})
	if err != nil {
		return err
	}
	t.referee.stepped = func() { t.charge(&t.timings.Step) }
	for i, seat := range t.Seats {
		var player Player
		err := t.run(ctx, i, &t.timings.Open, func() (err error) {
			player, err = t.sit(ctx, i)
			return err
		})
		if err != nil {
			return fmt.Errorf("seat %d: %w", i, err)
		}
		t.players = append(t.players, player)
		record := t.referee.Seat(0, i)
		record.Label, record.Model, record.MaxWork = seat.Label, seat.Model, seat.MaxWork
		seat.Entrant.Sign(record)
	}
	t.charge(&t.timings.Open)
	return nil
}

func (t *table) sit(ctx context.Context, index int) (Player, error) {
	seat := t.Seats[index]
	if e, ok := seat.Entrant.(*loadedEntry); ok {
		capped := *e
		capped.maxWork = seat.MaxWork
		seat.Entrant = &capped
	}
	if t.Again {
		return &secondPlayer{Seat: seat, terms: t.Terms, index: index}, nil
	}
	return seat.Entrant.Sit(ctx, t.Terms, index)
}

func (t *table) playTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	views, err := t.referee.Views(ctx)
	t.charge(&t.timings.Observe)
	if err != nil || t.referee.Done() {
		return err
	}
	t.actions = t.actions[:0]
	for _, view := range views {
		if !view.ToMove {
			continue
		}
		if err := t.ask(ctx, view); err != nil {
			return fmt.Errorf("seat %d, turn %d: %w", view.Seat, t.referee.Turn(), err)
		}
	}
	defer t.charge(&t.timings.Observe) // A step ends by observing.
	return t.step(ctx)
}

// bulkyAction is the size from which reading an action is most of a step's work.
const bulkyAction = 4 << 10

// step plays the turn's actions. A step with a bulky one is the work of its seat.
func (t *table) step(ctx context.Context) error {
	step := func() error { return t.referee.Step(ctx, t.actions) }
	if len(t.actions) == 0 {
		return step()
	}
	largest := slices.MaxFunc(t.actions, func(a, b cartridge.Action) int { return len(a.JSON) - len(b.JSON) })
	if len(largest.JSON) < bulkyAction {
		return step()
	}
	return t.run(ctx, largest.Seat, &t.timings.Step, step)
}

func (t *table) ask(ctx context.Context, view cartridge.View) error {
	var action []byte
	err := t.run(ctx, view.Seat, &t.timings.Act, func() (err error) {
		action, err = t.players[view.Seat].Act(ctx, t.referee.Turn(), view.JSON)
		return err
	})
	spent := t.charge(&t.timings.Act).Microseconds()
	if strike, ok := errors.AsType[*terms.Strike](err); ok {
		if t.struckLogs[view.Seat] == nil {
			t.struckLogs[view.Seat] = append([]byte{}, t.players[view.Seat].Log()...)
		}
		t.referee.Strike(0, view.Seat, strike)
		return nil
	}
	if err != nil || action == nil {
		return err
	}
	record := t.referee.Seat(0, view.Seat)
	record.InferTurns++
	record.InferUSTotal += spent
	record.InferUSMax = max(record.InferUSMax, spent)
	t.actions = append(t.actions, cartridge.Action{Seat: view.Seat, JSON: action})
	if t.Watch != nil {
		t.Watch(t.referee.Turn(), view, action)
	}
	return nil
}

func (t *table) finish(ctx context.Context) (*playlog.Outcome, error) {
	replays, err := t.referee.Finish(ctx)
	if err != nil {
		return nil, err
	}
	t.charge(&t.timings.Finish)
	outcome := &playlog.Outcome{Replay: replays[0], StruckLogs: t.struckLogs, Timings: t.timings}
	outcome.Replay.MatchID = t.ID
	for seat, player := range t.players {
		outcome.Logs = append(outcome.Logs, player.Log())
		outcome.Notes = append(outcome.Notes, t.referee.Notes(0, seat))
	}
	return outcome, nil
}
