package kalam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A sifting finds which of a turn's actions can be played.
type sifting struct {
	*Referee
	// kept are the actions that lead to next.
	kept    []cartridge.Action
	next    position
	refused []refusedAction
	// silent has each match's delta with no action played.
	silent []json.RawMessage
	// metered holds the matches whose seats pay for this turn's bytes.
	metered []int
	charges []charge
}

type refusedAction struct {
	cartridge.Action
	cause, message string
}

type charge struct {
	cartridge.Action
	bytes int
}

func (s *sifting) refuse(action cartridge.Action, cause, message string) {
	s.refused = append(s.refused, refusedAction{action, cause, message})
}

func (s *sifting) play(ctx context.Context, actions []cartridge.Action) (err error) {
	s.kept = actions
	s.next, err = s.try(ctx, actions)
	if s.wave.Provokable(err) {
		err = s.mend(ctx, actions, err)
	}
	if s.sinceSemantics2() && err == nil {
		err = s.meter(ctx)
	}
	if err != nil {
		return err
	}
	for m, delta := range s.next.Deltas {
		if s.records[m].deltaBytes+len(delta) > envelope.MaxDeltaBytes {
			return s.blame("step", "a match's deltas are over %d MiB", envelope.MaxDeltaBytes>>20)
		}
	}
	return nil
}

// mend leaves out the actions that made a step fail. If it fails with every seat
// silent, and with each silent in turn, that failure is the cartridge's.
func (s *sifting) mend(ctx context.Context, actions []cartridge.Action, failure error) error {
	silent, err := s.try(ctx, nil)
	if err == nil {
		return s.sift(ctx, silent, actions)
	}
	if !s.wave.Provokable(err) {
		return err
	}
	actions = s.plainestFirst(actions)
	for i, suspect := range slices.Backward(actions) {
		s.kept = slices.Concat(actions[:i], actions[i+1:])
		if s.next, err = s.try(ctx, s.kept); err == nil {
			s.refuseFor(suspect, failure)
		}
		if !s.wave.Provokable(err) {
			return err
		}
	}
	return failure
}

// meter makes the seats pay for deltas that are past what is free, and leaves
// out the actions of those that cannot.
func (s *sifting) meter(ctx context.Context) error {
	for m, delta := range s.next.Deltas {
		if delta != nil && s.chargeable(m, delta) {
			s.metered = append(s.metered, m)
		}
	}
	if s.metered == nil {
		return nil
	}
	silent, err := s.try(ctx, nil)
	if s.wave.Provokable(err) {
		return nil // There is nothing to measure the actions against, and the turn stands.
	}
	if err != nil {
		return err
	}
	return s.sift(ctx, silent, s.kept)
}

// sift starts from the turn in which every seat is silent, and lets the actions
// back in. So each of several culprits is found, though the silence of no one of
// them would mend the step.
func (s *sifting) sift(ctx context.Context, silent position, actions []cartridge.Action) error {
	s.kept, s.next, s.silent = nil, silent, silent.Deltas
	return s.admit(ctx, s.plainestFirst(actions))
}

// plainestFirst decides the blame where two actions fail only together: the later is left out.
func (s *sifting) plainestFirst(actions []cartridge.Action) []cartridge.Action {
	var plain, odd []cartridge.Action
	for _, action := range slices.SortedFunc(slices.Values(actions), shortestFirst) {
		if s.offHead(action) == "" {
			plain = append(plain, action)
		} else {
			odd = append(odd, action)
		}
	}
	return append(plain, odd...)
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
	if !slices.ContainsFunc(actions, s.isMetered) {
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

func (s *sifting) isMetered(action cartridge.Action) bool {
	return slices.Contains(s.metered, action.Match)
}

func (s *sifting) admitOne(ctx context.Context, action cartridge.Action) error {
	with := append(slices.Clip(s.kept), action)
	next, err := s.try(ctx, with)
	if s.wave.Provokable(err) {
		s.refuseFor(action, err)
		return nil
	}
	if err != nil {
		return err
	}
	if m := action.Match; s.isMetered(action) {
		bytes, fits := s.price(action, s.next.Deltas[m], next.Deltas[m])
		if !fits || bytes > 0 && !s.leavesRoom(m, next.Deltas[m], s.silent[m]) {
			s.refuse(action, causeReplayShare, "the seat's actions have filled its share of the replay")
			return nil
		}
		s.charges = append(s.charges, charge{action, bytes})
	}
	s.kept, s.next = with, next
	return nil
}

// refuseFor gives only the code of a failure, since the cartridge's own message
// may tell what the seat cannot see.
func (s *sifting) refuseFor(action cartridge.Action, err error) {
	failure, _ := errors.AsType[*sandbox.Error](err)
	s.refuse(action, causeStepFailed, fmt.Sprintf("the game fails with this action and not without it (%s)", failure.Code))
}

// record writes down what each seat did, now that the turn stands.
func (s *sifting) record() {
	for _, c := range s.charges {
		s.conduct(c.Match, c.Seat).bytes += c.bytes
	}
	for _, r := range s.refused {
		s.Strike(r.Match, r.Seat, &terms.Strike{Cause: r.cause, Message: r.message, Wrote: r.JSON})
	}
	for _, action := range s.kept {
		s.conduct(action.Match, action.Seat).move(s.turn)
	}
	s.hear(s.kept, s.next.Faults)
}
