package kalam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/runtime/sandbox"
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
	if !r.sifts() || r.resumed {
		return next, nil
	}
	if slices.Contains(next.Done, false) {
		if next.views, err = r.game.Observe(ctx, next.Wave); err != nil {
			return next, err
		}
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
			record.deltaBytes += len(delta) + 1
		}
		record.done = next.Done[m]
	}
	r.wave, r.views, r.results = next.Wave, next.views, next.results
	r.turn++
}

// A sifting finds which of a turn's actions can be played.
type sifting struct {
	*Referee
	// kept are the actions that lead to next.
	kept    []cartridge.Action
	next    position
	refused []refusal
	// metered is by match: whether its seats pay for this turn's bytes.
	metered []bool
	charges []charge
}

type refusal struct {
	cartridge.Action
	cause, message string
}

type charge struct {
	cartridge.Action
	bytes int
}

func (s *sifting) refuse(action cartridge.Action, cause, message string) {
	s.refused = append(s.refused, refusal{action, cause, message})
}

func (s *sifting) play(ctx context.Context, actions []cartridge.Action) (err error) {
	s.kept = actions
	s.next, err = s.try(ctx, actions)
	if s.sifts() && s.suspects(err) {
		err = s.sift(ctx, actions)
	}
	if err != nil {
		return err
	}
	for m, delta := range s.next.Deltas {
		if s.records[m].deltaBytes+len(delta) > maxDeltaBytes {
			return s.blame("step", "a match's deltas are over %d MiB", maxDeltaBytes>>20)
		}
	}
	return nil
}

// suspects reports whether a try with every action calls for a closer look, and
// marks the matches to be metered.
func (s *sifting) suspects(err error) bool {
	if err != nil && !s.wave.Provokable(err) {
		return false
	}
	s.metered = make([]bool, len(s.records))
	for m := range s.records {
		s.metered[m] = s.records[m].pastPool() && (err != nil || len(s.next.Deltas[m]) > s.freeBytes())
	}
	return err != nil || slices.Contains(s.metered, true)
}

// sift starts from a turn in which every seat is silent, whose failure is the
// cartridge's fault, and lets the actions back in. So each of several culprits
// is found, though the silence of no one of them would mend the step. Where two
// actions fail only together, the later is left out, so the plainest go first.
func (s *sifting) sift(ctx context.Context, actions []cartridge.Action) (err error) {
	s.kept = nil
	if s.next, err = s.try(ctx, nil); err != nil {
		return err
	}
	var plain, odd []cartridge.Action
	for _, action := range slices.SortedFunc(slices.Values(actions), shortestFirst) {
		if s.offHead(action) == "" {
			plain = append(plain, action)
		} else {
			odd = append(odd, action)
		}
	}
	return s.admit(ctx, append(plain, odd...))
}

func shortestFirst(a, b cartridge.Action) int {
	return cmp.Or(len(a.JSON)-len(b.JSON), a.Match-b.Match, a.Seat-b.Seat)
}

// admit adds actions to those kept: all at once if it can, and else by halves.
func (s *sifting) admit(ctx context.Context, actions []cartridge.Action) error {
	if len(actions) == 0 {
		return nil
	}
	if len(actions) == 1 {
		return s.admitOne(ctx, actions[0])
	}
	if !slices.ContainsFunc(actions, func(a cartridge.Action) bool { return s.metered[a.Match] }) {
		with := slices.Concat(s.kept, actions)
		next, err := s.try(ctx, with)
		if err == nil {
			s.kept, s.next = with, next
		}
		if !s.wave.Provokable(err) {
			return err
		}
	}
	half := len(actions) / 2
	if err := s.admit(ctx, actions[:half]); err != nil {
		return err
	}
	return s.admit(ctx, actions[half:])
}

func (s *sifting) admitOne(ctx context.Context, action cartridge.Action) error {
	with := append(slices.Clip(s.kept), action)
	next, err := s.try(ctx, with)
	if failure, ok := errors.AsType[*sandbox.Error](err); ok && s.wave.Provokable(err) {
		// The cartridge's own message may tell what the seat cannot see.
		s.refuse(action, causeStepFailed, fmt.Sprintf("the game fails with this action and not without it (%s)", failure.Code))
		return nil
	}
	if err != nil {
		return err
	}
	if m := action.Match; s.metered[m] {
		bytes, fits := s.price(action, len(next.Deltas[m])-len(s.next.Deltas[m]))
		if !fits {
			s.refuse(action, causeReplayShare, fmt.Sprintf("the seat's actions have filled its share of the replay, %d bytes", s.records[m].share()))
			return nil
		}
		s.charges = append(s.charges, charge{action, bytes})
	}
	s.kept, s.next = with, next
	return nil
}

// record writes down what each seat did, now that the turn stands.
func (s *sifting) record() {
	for _, c := range s.charges {
		s.conduct(c.Match, c.Seat).bytes += c.bytes
	}
	for _, r := range s.refused {
		s.Strike(r.Match, r.Seat, &Strike{Cause: r.cause, Message: r.message, Wrote: r.JSON})
	}
	for _, action := range s.kept {
		s.conduct(action.Match, action.Seat).move(s.turn)
	}
	s.hear(s.kept, s.next.Faults)
}
