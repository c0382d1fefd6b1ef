package kalam

import (
	"context"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
)

// Step plays one turn. A seat without an action is silent, as is one that has
// forfeited. An action that the terms do not allow, that makes the cartridge
// fail or that overfills the replay is left out, and is a strike. So an error is
// never a seat's doing.
func (r *Referee) Step(ctx context.Context, actions []cartridge.Action) error {
	s := &sifting{Referee: r}
	allowed := make([]cartridge.Action, 0, len(actions))
	for _, action := range actions {
		if r.Seat(action.Match, action.Seat).Forfeited {
			continue
		}
		if err := r.terms.CheckAction(action.JSON); err != nil {
			s.refuse(action, causeBadAction, err.Error())
		} else {
			allowed = append(allowed, action)
		}
	}
	if err := s.play(ctx, allowed); err != nil {
		return err
	}
	s.record()
	r.advance(s.next)
	return nil
}

// A position is what a step leads to. Its views and results are nil unless they
// have been asked for already.
type position struct {
	cartridge.Turn
	views   []cartridge.View
	results []cartridge.Result
}

// try steps the wave, and changes nothing. It also makes the calls that will
// follow, so that an action which spoils the state is caught on its own turn.
func (r *Referee) try(ctx context.Context, actions []cartridge.Action) (next position, err error) {
	if next.Turn, err = r.game.Step(ctx, r.wave, actions); err != nil {
		return next, err
	}
	if r.turn+1 >= r.terms.MaxTurns && slices.Contains(next.Done, false) {
		return next, r.blame("step", "a match goes on past max_turns, %d", r.terms.MaxTurns)
	}
	if r.stepped != nil {
		r.stepped()
	}
	if r.vet != nil {
		err = r.vet(ctx, next.Wave)
	} else if slices.Contains(next.Done, false) {
		next.views, err = r.game.Observe(ctx, next.Wave)
	}
	if err != nil {
		return next, err
	}
	for m, done := range next.Done {
		if done && !r.Ended(m) {
			next.results, err = r.game.Finish(ctx, next.Wave)
			break
		}
	}
	return next, err
}

// advance files a turn.
func (r *Referee) advance(next position) {
	for m, delta := range next.Deltas {
		record := &r.records[m]
		if delta != nil {
			record.replay.Deltas = append(record.replay.Deltas, delta)
			record.deltaBytes += len(delta) + len(",")
			record.deltaWeight += r.game.Weigh(delta)
		}
		record.done = next.Done[m]
	}
	r.wave, r.views, r.results = next.Wave, next.views, next.results
	r.turn++
}
