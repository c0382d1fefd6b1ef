package kalam

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Referee steps a wave of matches, most often of one, and keeps their record.
// It has no clock and no players: a loop around it asks for [Referee.Views],
// finds the actions, and calls [Referee.Step] until [Referee.Done].
//
// A call that fails changes nothing, so it may be made again.
type Referee struct {
	game    *cartridge.Game
	terms   cartridge.Terms
	wave    cartridge.Wave
	records []record
	turn    int
}

// record is one match so far.
type record struct {
	replay     cartridge.Replay
	deltaBytes int
	done       bool
}

// maxDeltaBytes keeps a replay, with its board, within the default ceiling on a
// request to decode it.
const maxDeltaBytes = 30 << 20

// ErrSemantics is the refusal of terms that this build cannot honour.
var ErrSemantics = errors.New("the terms are for another version of Rung's arithmetic and prices")

// Open starts a match on each opening.
func Open(ctx context.Context, game *cartridge.Game, terms cartridge.Terms, openings ...cartridge.Opening) (*Referee, error) {
	if terms.Semantics < 1 || terms.Semantics > cartridge.Semantics {
		return nil, fmt.Errorf("%w: semantics %d, where this build has 1 to %d", ErrSemantics, terms.Semantics, cartridge.Semantics)
	}
	wave, err := game.Worldgen(ctx, terms.MaxTurns, openings...)
	if err != nil {
		return nil, err
	}
	r := &Referee{game: game, terms: terms, wave: wave}
	for _, opening := range openings {
		seats := make([]cartridge.Seat, opening.Board.Players)
		for i := range seats {
			seats[i].Seat = i
		}
		r.records = append(r.records, record{replay: cartridge.Replay{
			Game: game.Slug, EngineDigest: game.Digest, Host: "rung",
			Seed: opening.Seed, MaxTurns: terms.MaxTurns, StrikeCeiling: terms.StrikeCeiling, Terms: &r.terms,
			Seats: seats,
		}})
	}
	return r, nil
}

// Seat returns a seat's record, in which the caller says who sits there.
func (r *Referee) Seat(match, seat int) *cartridge.Seat {
	return &r.records[match].replay.Seats[seat]
}

// Turn counts the steps taken.
func (r *Referee) Turn() int { return r.turn }

// Ended reports whether one match is over.
func (r *Referee) Ended(match int) bool { return r.records[match].done }

// Done reports whether every match is over.
func (r *Referee) Done() bool {
	return !slices.ContainsFunc(r.records, func(m record) bool { return !m.done })
}

// Views returns what each seat of each live match sees. ToMove is false for a
// seat that the game does not ask this turn, and for one that has forfeited.
func (r *Referee) Views(ctx context.Context) ([]cartridge.View, error) {
	views, err := r.game.Observe(ctx, r.wave)
	if err != nil {
		return nil, err
	}
	live := make([]bool, len(r.records))
	for i, view := range views {
		live[view.Match] = true
		views[i].ToMove = view.ToMove && !r.Seat(view.Match, view.Seat).Forfeited
	}
	for m := range r.records {
		r.records[m].done = r.records[m].done || !live[m]
	}
	return views, nil
}

// Strike charges a seat with a lost turn. At the ceiling, or at once if it is
// too slow, it forfeits, and its match plays on without it.
func (r *Referee) Strike(match, seat int, strike *Strike) {
	r.strike(match, seat, r.turn, strike)
}

func (r *Referee) strike(match, seat, turn int, strike *Strike) {
	s := r.Seat(match, seat)
	if s.Forfeited {
		return
	}
	s.Strikes++
	s.StrikeCauses = append(s.StrikeCauses, cartridge.Strike{Turn: turn, Cause: strike.Cause, Message: strike.Message})
	s.Forfeited = s.Strikes >= r.terms.StrikeCeiling || strike.Cause == cartridge.CauseTooSlow
}

// Step plays one turn. A seat without an action is silent, as is one that has
// forfeited. An action that the terms do not allow is a strike, so no seat can
// make the call fail.
func (r *Referee) Step(ctx context.Context, actions []cartridge.Action) error {
	allowed := make([]cartridge.Action, 0, len(actions))
	refused := map[int]error{}
	for i, action := range actions {
		if err := r.terms.CheckAction(action.JSON); err != nil {
			refused[i] = err
		} else if !r.Seat(action.Match, action.Seat).Forfeited {
			allowed = append(allowed, action)
		}
	}
	turn, err := r.game.Step(ctx, r.wave, allowed)
	if err != nil {
		return err
	}
	if err := r.advance(turn); err != nil {
		return err
	}
	for i, err := range refused {
		r.strike(actions[i].Match, actions[i].Seat, r.turn-1, &Strike{Cause: causeBadAction, Message: err.Error()})
	}
	return nil
}

// advance files a turn, unless the cartridge has let a match outgrow its terms.
func (r *Referee) advance(turn cartridge.Turn) error {
	for m, done := range turn.Done {
		if !done && r.turn+1 >= r.terms.MaxTurns {
			return r.blame("step", "a match goes on past max_turns, %d", r.terms.MaxTurns)
		}
		if r.records[m].deltaBytes+len(turn.Deltas[m]) > maxDeltaBytes {
			return r.blame("step", "a match's deltas are over %d MiB", maxDeltaBytes>>20)
		}
	}
	for m, delta := range turn.Deltas {
		record := &r.records[m]
		if delta != nil {
			record.replay.Deltas = append(record.replay.Deltas, delta)
			record.deltaBytes += len(delta) + 1
		}
		record.done = turn.Done[m]
	}
	r.wave = turn.Wave
	r.turn++
	return nil
}

// Results returns how each match ended or, if it is live, how it stands.
func (r *Referee) Results(ctx context.Context) ([]cartridge.Result, error) {
	return r.game.Finish(ctx, r.wave)
}

// Finish returns each match's replay, once all are over.
func (r *Referee) Finish(ctx context.Context) ([]*cartridge.Replay, error) {
	results, err := r.Results(ctx)
	if err != nil {
		return nil, err
	}
	replays := make([]*cartridge.Replay, len(results))
	for m, result := range results {
		if !r.Ended(m) {
			return nil, fmt.Errorf("match %d is not over", m)
		}
		if !result.Done || len(result.Board) == 0 || result.Board[0] != '{' {
			return nil, r.blame("finish", "results[%d] must be done and hold its map, since the match is over", m)
		}
		replay := r.records[m].replay
		if err := replay.Conclude(result); err != nil {
			return nil, err
		}
		replays[m] = &replay
	}
	return replays, nil
}

// blame reports a breach of the contract that no single answer shows.
func (r *Referee) blame(function, format string, args ...any) error {
	return &sandbox.Error{
		Category: sandbox.BadResult, Function: "tb." + r.game.Manifest.Game + "." + function,
		Code: "BAD_RESULT", Message: fmt.Sprintf(format, args...),
	}
}
