package tables

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"runtime"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
)

const (
	// pace is how often the scorer moves, and a realtime game is shown.
	pace = 100 * time.Millisecond
	// ticksPerSave bounds what a restart loses of a realtime game in which nobody acts.
	ticksPerSave = 60
	maxMoves     = 100_000
)

// A game is a table's round. Its methods are the table's, under its lock.
type game struct {
	*rounds.Round
	tickMS int
	clock  chessClock
	// played holds each accepted action by its id, to know a repeat.
	played map[string]arcade.Action
	// letGo holds, for each seat, the action that releases its held input.
	letGo []json.RawMessage
}

// A Move is a player's action.
type Move struct {
	ActionID string          `json:"actionId"`
	Sequence int             `json:"sequence"`
	Payload  json.RawMessage `json:"payload"`
}

func newGame(ctx context.Context, rules *rounds.Game, setup rounds.Setup) (*game, error) {
	round, err := rounds.Begin(ctx, rules, setup)
	if err != nil {
		return nil, err
	}
	return &game{
		Round: round, tickMS: rules.Manifest.Spec.Clock.TickMS(),
		played: map[string]arcade.Action{}, letGo: make([]json.RawMessage, len(setup.Roster)),
	}, nil
}

// deal starts the game, and plays again whatever was played before a restart.
func (t *table) deal(ctx context.Context) error {
	rules, giveBack, err := t.s.game(ctx, t.ReleaseID)
	if err != nil {
		return err
	}
	// Sockets go on observing a table after it is settled, so the loan lasts as long as the table is in memory.
	runtime.AddCleanup(t, func(giveBack func()) { giveBack() }, giveBack)
	setup, err := t.setup(rules)
	if err != nil {
		return err
	}
	moves, err := t.s.ledger.Moves(ctx, t.ID)
	if err != nil {
		return err
	}
	g, err := newGame(ctx, rules, setup)
	if err != nil {
		return t.fault(ctx, err)
	}
	for _, move := range moves {
		var action arcade.Action
		if err = json.Unmarshal(move.Action, &action); err == nil {
			err = g.tickTo(ctx, int(move.Ticks))
		}
		if err == nil {
			err = g.act(ctx, action)
		}
		if err != nil {
			return t.fault(ctx, err)
		}
	}
	if err := g.tickTo(ctx, t.Ticks); err != nil {
		return t.fault(ctx, err)
	}
	if g.tickMS == 0 {
		g.clock = newChessClock(t.Seats, time.Duration(t.SettlementDeadline-t.now())*time.Second)
	}
	t.game = g
	t.s.tending.Go(func() { t.keepTime(t.s.life, g) })
	t.announce()
	for seat := range t.Seats {
		t.release(ctx, seat)
	}
	return t.finishIfOver(ctx)
}

func (g *game) tickTo(ctx context.Context, ticks int) (err error) {
	for g.Ticks < ticks && !g.Ended && err == nil {
		err = g.Tick(ctx, g.tickMS, false)
	}
	return err
}

// seatIndex is for actions that we have addressed ourselves.
func seatIndex(action arcade.Action) (seat int) {
	for chain.SeatID(seat) != action.SeatID {
		seat++
	}
	return seat
}

func (g *game) act(ctx context.Context, action arcade.Action) error {
	seat := seatIndex(action)
	before, err := g.Observe(ctx, seat)
	if err != nil {
		return err
	}
	result, err := g.Act(ctx, action)
	if err != nil {
		return err
	}
	if result.Disposition != arcade.Accepted {
		return refusal.Invalid.New("action_refused", "%s: %s", result.Code, result.Detail)
	}
	g.played[action.ActionID] = action
	if g.tickMS > 0 {
		after, _ := g.Observe(ctx, seat) // Rules that fail here fail the next observation too.
		g.letGo[seat] = strategy.LetGo(action.Payload, before.LegalActions, after.LegalActions)
	}
	return nil
}

// fault stops a game whose rules have failed, and leaves its pool to the refund at the deadline.
func (t *table) fault(ctx context.Context, err error) error {
	message, theirs := rounds.RulesFault(err)
	if !theirs {
		return err
	}
	r := t.Record
	r.RuntimeError, t.game = "the rules failed: "+message, nil
	return t.save(ctx, r)
}

var errNotPlaying = refusal.Conflict.New("not_playing", "the game is not running")

func (t *table) running() bool { return t.game != nil && t.Stage == playing }

// move plays a player's action. The same one again changes nothing.
func (t *table) move(ctx context.Context, seat int, m Move) error {
	if !uuidPattern.MatchString(m.ActionID) || m.Payload == nil {
		return refusal.Invalid.New("invalid", "an action has a UUID as its actionId, and a payload")
	}
	if t.game == nil {
		return errNotPlaying
	}
	action := arcade.Action{
		ActionID: "act_" + m.ActionID, MatchID: t.ID, SeatID: chain.SeatID(seat),
		ClientSequence: t.game.Commands + 1, BasedOnStateSequence: m.Sequence, Payload: chain.JSON(m.Payload),
	}
	if old, repeated := t.game.played[action.ActionID]; repeated {
		if old.SeatID != action.SeatID || old.BasedOnStateSequence != m.Sequence || !bytes.Equal(old.Payload, action.Payload) {
			return refusal.Conflict.New("id_reused", "another action had this actionId")
		}
		return nil
	}
	if t.game.clock.out(seat) {
		return refusal.Conflict.New("out_of_time", "this seat has used all its thinking time, so the scorer plays it")
	}
	return t.play(ctx, action)
}

func (t *table) play(ctx context.Context, action arcade.Action) error {
	g, ctx := t.game, context.WithoutCancel(ctx)
	if !t.running() || g.Commands >= maxMoves {
		return errNotPlaying
	}
	ticks := g.Ticks
	if err := g.act(ctx, action); err != nil {
		// An action that trips the rules is refused: a loser must not be able to void the pool with one.
		if message, theirs := rounds.RulesFault(err); theirs {
			return refusal.Invalid.New("action_refused", "NOT_LEGAL: the rules failed on this action: %s", message)
		}
		return err
	}
	if err := t.s.ledger.AddMove(ctx, t.ID, int64(g.Commands), int64(ticks), chain.JSON(action)); err != nil {
		t.game = nil // It is dealt again from what was saved.
		return err
	}
	t.announce()
	return t.finishIfOver(ctx)
}

// release lets go of a seat's held input, when nobody is there to.
func (t *table) release(ctx context.Context, seat int) {
	if t.running() && t.game.letGo[seat] != nil {
		_ = t.play(ctx, t.game.Action(seat, t.game.letGo[seat], "release")) // The rules may no longer take it.
	}
}

// finishIfOver saves the replay with the result, in one row, before anything goes on chain.
func (t *table) finishIfOver(ctx context.Context) error {
	if !t.running() || !t.game.Ended {
		return nil
	}
	if t.replay == nil {
		t.replay = chain.JSON(t.game.Replay())
	}
	return t.moveTo(ctx, pending, t.game.Result())
}

// keepTime runs a game's ticks or its chess clock, and its seats on autoplay.
func (t *table) keepTime(ctx context.Context, g *game) {
	period, shown, last := pace, time.Time{}, time.Now()
	if g.tickMS > 0 {
		period = time.Duration(g.tickMS) * time.Millisecond
	}
	clock := time.NewTicker(period)
	defer clock.Stop()
	for running := true; running; {
		select {
		case <-ctx.Done():
			return
		case now := <-clock.C:
			show := g.tickMS == 0 || now.Sub(shown) >= pace
			if show {
				shown = now
			}
			t.mu.Lock()
			if running = t.game == g && t.running(); running {
				if g.clock.spend(g.toMove(), now.Sub(last)) {
					t.announce()
				}
				if err := t.fault(ctx, t.beat(ctx, show)); err != nil && ctx.Err() == nil {
					slog.Warn("a game is held up", "table", t.ID, "error", err)
				}
			}
			t.mu.Unlock()
			last = now
		}
	}
}

func (t *table) beat(ctx context.Context, show bool) error {
	g := t.game
	if g.tickMS > 0 && !g.Ended {
		if err := g.Tick(ctx, g.tickMS, show); err != nil {
			return err
		}
		if r := t.Record; g.Ticks%ticksPerSave == 0 {
			r.Ticks = g.Ticks
			if err := t.save(ctx, r); err != nil {
				return err
			}
		}
		if show {
			t.announce()
		}
	}
	for seat := range t.Seats {
		if !show || !t.running() || g.Ended || !t.onAutoplay(seat) {
			continue
		}
		seen, err := g.Observe(ctx, seat)
		if err != nil {
			return err
		}
		if choice := strategy.Favourite(seen); choice != nil {
			_ = t.play(ctx, g.Action(seat, choice, "autoplay")) // It tries again at the next beat.
		}
	}
	return t.finishIfOver(ctx)
}

func (t *table) observe(ctx context.Context, seat int) (arcade.Observation, error) {
	if t.game == nil {
		return arcade.Observation{}, errNotPlaying
	}
	seen, err := t.game.Observe(ctx, seat)
	if left, running := t.game.clock.left(t.game.toMove(), seat); running && t.running() {
		seen.DeadlineAt = arcade.Now().Add(left).Truncate(time.Millisecond)
	}
	return seen, err
}
