package kalam

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Referee steps a wave of matches, most often of one, and keeps their record.
// It has no clock and no players: a loop around it asks for [Referee.Views],
// finds the actions, and calls [Referee.Step] until [Referee.Done].
//
// A call that fails changes nothing, so it may be made again.
type Referee struct {
	game    *cartridge.Game
	terms   terms.Terms
	head    *model.Head
	wave    cartridge.Wave
	records []record
	turn    int
	// views and results are those of wave, or nil until they are asked for.
	views   []cartridge.View
	results []cartridge.Result
	// vet, if set, is tried on a new wave in place of observing it: see [Resume].
	vet func(context.Context, cartridge.Wave) error
	// stepped, if set, is called between a step and the calls that follow it.
	stepped func()
}

// record is one match so far.
type record struct {
	replay envelope.Replay
	seats  []conduct
	// deltaWeight is what [cartridge.Game.Weigh] makes of the deltas.
	deltaBytes, deltaWeight int
	done                    bool
}

// ErrSemantics is the refusal of terms that this build cannot honour.
var ErrSemantics = errors.New("the terms are for another version of Rung's arithmetic and prices")

// Open starts a match on each opening.
func Open(ctx context.Context, game *cartridge.Game, agreed terms.Terms, openings ...cartridge.Opening) (*Referee, error) {
	if agreed.Semantics < 1 || agreed.Semantics > terms.LatestSemantics {
		return nil, fmt.Errorf("%w: semantics %d, where this build has 1 to %d", ErrSemantics, agreed.Semantics, terms.LatestSemantics)
	}
	head, err := headOf(game.Bundle, agreed)
	if err != nil {
		return nil, err
	}
	wave, err := game.Worldgen(ctx, agreed.MaxTurns, openings...)
	if err != nil {
		return nil, err
	}
	r := &Referee{game: game, terms: agreed, head: head, wave: wave}
	for _, opening := range openings {
		seats := make([]envelope.Seat, opening.Board.Players)
		for i := range seats {
			seats[i].Seat = i
		}
		r.records = append(r.records, record{seats: make([]conduct, len(seats)), replay: envelope.Replay{
			Game: game.Slug, EngineDigest: game.Digest, Host: "rung",
			Seed: opening.Seed, MaxTurns: agreed.MaxTurns, StrikeCeiling: agreed.StrikeCeiling, Terms: &r.terms,
			Seats: seats,
		}})
	}
	return r, nil
}

// headOf compiles the terms' head, unless it is the game's own. Live play resumes on every turn.
func headOf(game *cartridge.Bundle, agreed terms.Terms) (*model.Head, error) {
	if agreed.Head == game.Manifest.Head {
		return game.Head(), nil
	}
	return model.CompileHead(agreed.Head)
}

// sinceSemantics2 reports whether the terms have the rules that came with semantics 2: shares
// of the replay, strikes for illegal actions, and the order of forfeits. Blame for
// a failed step holds under any terms, since it changes no match that had a result.
func (r *Referee) sinceSemantics2() bool { return r.terms.Semantics >= 2 }

// Seat returns a seat's record, in which the caller says who sits there.
func (r *Referee) Seat(match, seat int) *envelope.Seat {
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
	if r.views == nil {
		var err error
		if r.views, err = r.game.Observe(ctx, r.wave); err != nil {
			return nil, err
		}
	}
	views := r.views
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

// Results returns how each match ended or, if it is live, how it stands.
func (r *Referee) Results(ctx context.Context) ([]cartridge.Result, error) {
	if r.results != nil {
		return r.results, nil
	}
	return r.game.Finish(ctx, r.wave)
}

// Ranks is [envelope.Replay.Ranks] for one of [Referee.Results].
func (r *Referee) Ranks(match int, result cartridge.Result) []int {
	replay := envelope.Replay{EngineRanks: result.Ranks, Seats: r.records[match].replay.Seats}
	return replay.Ranks()
}

// Finish returns each match's replay, once all are over.
func (r *Referee) Finish(ctx context.Context) ([]*envelope.Replay, error) {
	results, err := r.Results(ctx)
	if err != nil {
		return nil, err
	}
	replays := make([]*envelope.Replay, len(results))
	for m, result := range results {
		if !r.Ended(m) {
			return nil, fmt.Errorf("match %d is not over", m)
		}
		if !result.Done || len(result.Board) == 0 || result.Board[0] != '{' {
			return nil, r.blame("finish", "results[%d] must be done and hold its map, since the match is over", m)
		}
		replay := r.records[m].replay
		if err := result.Conclude(&replay); err != nil {
			return nil, err
		}
		replays[m] = &replay
	}
	return replays, nil
}

// blame reports a breach of the contract that no single answer shows.
func (r *Referee) blame(function, format string, args ...any) error {
	return sandbox.BadResult("tb."+r.game.Manifest.Game+"."+function, fmt.Sprintf(format, args...))
}
