package kalam

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/terms"
)

// errUnruled ends a match that is played [Match.Again], when a seat is far too
// slow on a turn for which no ruling was recorded.
var errUnruled = errors.New("the replay records no ruling here, and a second play makes none")

// asRuling turns a guard's ruling into its strike, and leaves other errors alone.
func asRuling(err error) error {
	if ruling, ok := errors.AsType[guard.Ruling](err); ok {
		return &terms.Strike{Cause: envelope.CauseTooSlow, Message: ruling.Error()}
	}
	return err
}

func newGuard(patience float64, memoryBytes int64, slowness func() float64) *guard.Guard {
	return guard.New(memoryBytes, func() float64 { return patience * slowness() })
}

// patient returns an entrant with the limits of time of a second play. They are
// endless for a match of semantics 1, in which no seat was ever too slow.
func patient(entrant Entrant, terms terms.Terms) Entrant {
	e, ok := entrant.(*loadedEntry)
	if !ok {
		return entrant
	}
	stretched := *e
	stretched.patience = guard.Patience
	if terms.Semantics < 2 {
		stretched.patience = math.Inf(1)
	}
	return &stretched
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
		player, err := patient(p.Entrant, p.terms).Sit(ctx, p.terms, p.index)
		if err != nil {
			return nil, err
		}
		p.player = player
	}
	action, err := p.player.Act(ctx, turn, view)
	if strike, ok := errors.AsType[*terms.Strike](err); ok && strike.Cause == envelope.CauseTooSlow {
		return nil, fmt.Errorf("the entry was stopped on this machine (%s); %w", strike.Message, errUnruled)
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
