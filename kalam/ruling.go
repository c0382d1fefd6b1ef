package kalam

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
)

// Patience is how many times the usual limits a seat gets when a match is
// played [Match.Again]. What passed on one machine must pass on another, whose
// memory or subnormal numbers may be much slower.
const Patience = 10

// ErrUnruled ends a match that is played [Match.Again], when a seat is far too
// slow on a turn for which no ruling was recorded.
var ErrUnruled = errors.New("the replay records no ruling here, and a second play makes none")

// RulingOf returns the strike with which a seat was ruled too slow, or nil.
func RulingOf(seat envelope.Seat) *envelope.Strike {
	i := slices.IndexFunc(seat.StrikeCauses, func(s envelope.Strike) bool { return s.Cause == envelope.CauseTooSlow })
	if i < 0 {
		return nil
	}
	return &seat.StrikeCauses[i]
}

// asRuling turns a guard's ruling into its strike, and leaves other errors alone.
func asRuling(err error) error {
	if ruling, ok := errors.AsType[guard.Ruling](err); ok {
		return &terms.Strike{Cause: envelope.CauseTooSlow, Message: ruling.Error()}
	}
	return err
}

// patienceKey holds, in the context of [Entrant.Sit], a factor for the seat's
// limits of time. It is no part of the terms, since it decides no result.
type patienceKey struct{}

func newGuard(ctx context.Context, memoryBytes int64, slowness func() float64) *guard.Guard {
	if factor, ok := ctx.Value(patienceKey{}).(float64); ok {
		return guard.New(memoryBytes, func() float64 { return factor * slowness() })
	}
	return guard.New(memoryBytes, slowness)
}

// patience is endless for a match of semantics 1, in which no seat was ever too slow.
func patience(terms terms.Terms) float64 {
	if terms.Semantics < 2 {
		return math.Inf(1)
	}
	return Patience
}

// secondPlayer repeats a recorded ruling without running its entrant, and lets
// no other stand. It sits at its first turn, since starting may be what was too slow.
type secondPlayer struct {
	Seat
	terms  terms.Terms
	index  int
	player Player
}

func (p *secondPlayer) Act(ctx context.Context, turn int, view json.RawMessage) (json.RawMessage, error) {
	if p.Ruling != nil && p.Ruling.Turn == turn {
		return nil, &terms.Strike{Cause: envelope.CauseTooSlow, Message: p.Ruling.Message}
	}
	if p.player == nil {
		player, err := p.Entrant.Sit(context.WithValue(ctx, patienceKey{}, patience(p.terms)), p.terms, p.index)
		if err != nil {
			return nil, err
		}
		p.player = player
	}
	action, err := p.player.Act(ctx, turn, view)
	if strike, ok := errors.AsType[*terms.Strike](err); ok && strike.Cause == envelope.CauseTooSlow {
		return nil, fmt.Errorf("the entry was stopped on this machine (%s); %w", strike.Message, ErrUnruled)
	}
	return action, err
}

func (p *secondPlayer) Log() []byte {
	if p.player == nil {
		return nil
	}
	return p.player.Log()
}

func (p *secondPlayer) Close() error {
	if p.player == nil {
		return nil
	}
	return p.player.Close()
}
