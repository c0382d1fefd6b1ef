package conform

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// waves plays the recorded matches again as one wave: two of them, and then as
// many as fit.
func (s *suite) waves() (string, error) {
	limits := s.game.Engine().Limits()
	room := min(limits.MaxRequestBytes, limits.MaxResponseBytes) / 2
	var fitting []*match
	for _, m := range s.matches {
		size := len(m.opened.Input) + len(m.last.finished.output)
		for _, t := range m.turns {
			size = max(size, len(t.observed.output), len(t.stepped.Input))
		}
		if room -= size; room < 0 {
			break
		}
		fitting = append(fitting, m)
	}
	if len(fitting) < 2 {
		return "", skip("two matches would not fit in one call")
	}
	for _, wave := range [][]*match{fitting[:2], fitting} {
		if err := s.playTogether(wave); err != nil {
			return "", fmt.Errorf("in a wave of %d: %w", len(wave), err)
		}
	}
	return fmt.Sprintf("%d matches go together as they do alone", len(fitting)), nil
}

func (s *suite) playTogether(wave []*match) error {
	var seeds []uint64
	var boards []json.RawMessage
	longest := 0
	for _, m := range wave {
		seeds, boards, longest = append(seeds, m.Seed), append(boards, m.Board.JSON), max(longest, len(m.turns))
	}
	var next progress
	_, err := s.ask(newCall(plugin.Worldgen, object{"seeds": seeds, "maps": boards, "max_turns": wave[0].maxTurns}), &next)
	for turn := 0; err == nil && turn < longest; turn++ {
		next, err = s.stepTogether(wave, next.State, turn)
	}
	if err != nil {
		return err
	}

	var answer struct{ Results []json.RawMessage }
	e, err := s.ask(finishCall(next.State), &answer)
	if err != nil {
		return err
	}
	if len(answer.Results) != len(wave) {
		return e.fail("finish gives %d results", len(answer.Results))
	}
	for i, m := range wave {
		if diff := difference(answer.Results[i], m.last.result(), "m"); diff != "" {
			return m.at(len(m.turns), e.fail("as match %d its result differs: %s", i, diff))
		}
	}
	return nil
}

func (s *suite) stepTogether(wave []*match, state *string, turn int) (next progress, err error) {
	var seen observation
	e, err := s.ask(observeCall(state), &seen)
	if err != nil {
		return next, err
	}
	var actions []action
	var live, ended []int
	var done []bool
	for i, m := range wave {
		if done = append(done, turn+1 >= len(m.turns)); turn >= len(m.turns) {
			continue
		}
		if live = append(live, i); done[i] {
			ended = append(ended, i)
		}
		for seat, alone := range m.turns[turn].views {
			at := len(actions)
			if at >= len(seen.Views) || seen.Views[at].M != i || seen.Views[at].Seat != seat {
				return next, m.at(turn, e.fail("views[%d] must be that of match %d, seat %d", at, i, seat))
			}
			if diff := difference(seen.Views[at].View, alone.View); diff != "" {
				return next, m.at(turn, e.fail("as match %d, seat %d's view differs: %s", i, seat, diff))
			}
			actions = append(actions, action{i, seat, m.turns[turn].actions[seat].Action})
		}
	}
	if len(seen.Views) != len(actions) {
		return next, e.fail("turn %d has %d views for %d live seats", turn, len(seen.Views), len(actions))
	}

	if e, err = s.ask(stepCall(state, actions), &next); err != nil {
		return next, err
	}
	if !slices.Equal(next.Done, done) || !slices.Equal(next.Ended, ended) || len(next.Deltas) != len(live) {
		return next, e.fail("turn %d must give done %v, ended %v and %d deltas", turn, done, ended, len(live))
	}
	for _, i := range live {
		at := slices.IndexFunc(next.Deltas, func(delta json.RawMessage) bool { return string(rawjson.Member(delta, "m")) == strconv.Itoa(i) })
		if at < 0 {
			return next, e.fail("turn %d has no delta whose m is %d", turn, i)
		}
		if diff := difference(next.Deltas[at], wave[i].turns[turn].delta, "m"); diff != "" {
			return next, wave[i].at(turn, e.fail("as match %d its delta differs: %s", i, diff))
		}
	}
	return next, nil
}
