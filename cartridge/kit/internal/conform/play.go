package conform

// This file holds the checks of single matches.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

const (
	// recordedTurns bounds a recorded match. Headroom plays a whole one.
	recordedTurns = 24

	// wideSeed is lost by a cartridge that passes it through a float.
	wideSeed = 1<<63 + 12345
)

func (s *suite) play() (string, error) {
	boards, turns := s.sampleBoards(), 0
	s.matches = []*match{s.newMatch(boards[0], 1, recordedTurns), s.newMatch(boards[0], 1, recordedTurns)}
	s.matches[0].silent = true
	for _, board := range boards {
		s.matches = append(s.matches, s.newMatch(board, wideSeed, recordedTurns))
	}
	for _, m := range s.matches {
		if err := s.record(m, func(t turn) { m.turns = append(m.turns, t) }); err != nil {
			return "", err
		}
		turns += len(m.turns)
	}
	summary := fmt.Sprintf("%d matches, %d turns", len(s.matches), turns)
	if !s.canChoose() {
		summary += "; every seat was silent, since the game has no head that lists choices"
	}
	return summary, nil
}

func (s *suite) ending() (string, error) {
	for _, m := range s.matches {
		var seen observation
		e, err := s.ask(observeCall(m.last.state), &seen)
		if err == nil && (seen.Views == nil || len(seen.Views) > 0) {
			err = e.fail("the match is over, so views must be an empty list")
		}
		if err != nil {
			return "", m.at(len(m.turns), err)
		}
	}
	return "no views after the end", nil
}

func (s *suite) results() (string, error) {
	for _, m := range s.matches {
		for turn := range len(m.turns) + 1 {
			if err := s.checkResult(m, turn); err != nil {
				return "", m.at(turn, err)
			}
		}
	}
	return "ranks from 1 and whole scores, at every turn", nil
}

func (s *suite) checkResult(m *match, turn int) error {
	e := m.positionAt(turn).finished
	var answer struct {
		Results []cartridge.Result `json:"results"`
	}
	if err := e.decode(&answer); err != nil {
		return err
	}
	if len(answer.Results) != 1 {
		return e.fail("finish gives %d results for one match", len(answer.Results))
	}
	r, seats, over := answer.Results[0], m.Board.Players, turn == len(m.turns)
	switch {
	case len(r.Ranks) != seats || len(r.Scores) != seats:
		return e.fail("there are %d ranks and %d scores for %d seats", len(r.Ranks), len(r.Scores), seats)
	case slices.Min(r.Ranks) != 1 || slices.Max(r.Ranks) > seats:
		return e.fail("the ranks are %v; the best must be 1, and none above %d", r.Ranks, seats)
	case r.Done != over || r.Turns != turn:
		return e.fail("done is %v and turns is %d; they must be %v and %d", r.Done, r.Turns, over, turn)
	case over && (r.Reason == "" || !bytes.HasPrefix(r.Board, []byte("{"))):
		return e.fail("a finished match needs a reason, and its board as map")
	}
	return nil
}

// determinism cannot find anything by only repeating a call: the sandbox gives
// a cartridge nothing that varies. What can vary is how a host spells a request.
func (s *suite) determinism() (string, error) {
	return "each call answers alike when repeated, and when its JSON is spelt otherwise", s.eachExchange(func(e exchange) error {
		if err := s.answers(e.Call, e.output, "asked again"); err != nil {
			return err
		}
		return s.answers(Call{e.Function, respell(e.Input)}, e.output, "with the request's keys reversed and spaces added")
	})
}

func respell(request []byte) []byte {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(request, &members) // we wrote it
	text := []byte("{")
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(members))) {
		text = fmt.Appendf(text, "\n  %q : %s ,", key, members[key])
	}
	return append(text[:len(text)-1], "\n}"...)
}

// state steps a wave that is over, which unpacks it and packs it again.
func (s *suite) state() (string, error) {
	for _, m := range s.matches {
		if err := s.roundTrip(m); err != nil {
			return "", m.at(len(m.turns), err)
		}
	}
	return "every state is taken back, and a result survives being unpacked and packed", nil
}

func (s *suite) roundTrip(m *match) error {
	state := m.last.state
	for range 2 {
		var next progress
		e, err := s.ask(stepCall(state, []action{{}}), &next)
		if err != nil {
			return err
		}
		if next.State == nil || !slices.Equal(next.Done, []bool{true}) || len(next.Ended) > 0 || len(next.Deltas) > 0 {
			return e.fail("the match was over, so it must stay done, and be in neither ended nor replay_delta")
		}
		state = *next.State
		if err := s.answers(finishCall(state), m.last.finished.output, "after the state has passed through another step"); err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) reuse() (string, error) {
	instance := s.game.Engine().Instance()
	defer instance.Close()
	calls := 0
	err := s.eachExchange(func(e exchange) error {
		output, err := instance.Call(s.ctx, s.fullName(e.Function), e.Input)
		if diff := difference(output, e.output); err == nil && diff != "" {
			err = e.fail("%s answers differently: %s", e.Function, diff)
		}
		if calls++; err != nil {
			return fmt.Errorf("as call %d to one instance, the way that a browser calls, %w", calls, s.blame(e.Call, err))
		}
		return nil
	})
	return fmt.Sprintf("%d calls to one instance answer as fresh ones do", calls), err
}

func (s *suite) actionForms() (string, error) {
	summary := "positional, explicit, reordered and omitted actions agree"
	err := s.eachTurn(func(m *match, t *turn) error {
		reversed := slices.Clone(t.actions)
		slices.Reverse(reversed)
		if err := s.answers(stepCall(t.state, reversed), t.stepped.output, "with the actions in reverse order"); err != nil {
			return err
		}
		spoken := slices.DeleteFunc(slices.Clone(t.actions), func(a action) bool { return a.Action == nil })
		if len(spoken) == 0 {
			spoken = t.actions[:1]
		}
		if err := s.answers(stepCall(t.state, spoken), t.stepped.output, "with silent seats left out, not null"); err != nil {
			return err
		}

		positional := make([]json.RawMessage, len(t.actions))
		for i, a := range t.actions {
			if positional[i] = a.Action; bytes.HasPrefix(a.Action, []byte("{")) {
				summary = "reordered and omitted actions agree; objects have no positional form"
				return nil
			}
		}
		return s.answers(stepCall(t.state, positional), t.stepped.output, "with positional actions")
	})
	return summary, err
}

func (s *suite) refs() (string, error) {
	for _, m := range s.matches {
		if err := s.checkRefs(&m.turns[0]); err != nil {
			return "", m.at(0, err)
		}
	}
	return "echoed whole, on the right seat alone", nil
}

func (s *suite) checkRefs(t *turn) error {
	seat := len(t.views) - 1
	ref := json.RawMessage(fmt.Sprintf(`{"m":0,"seat":%d,"anything":["é\n",{"deep":null},18446744073709551615]}`, seat))
	refs := []any{object{"m": 7, "seat": 0}, ref, object{"m": 0, "seat": seat, "repeated": true}}
	var seen observation
	e, err := s.ask(newCall(plugin.Observe, object{"wave_state": t.state, "refs": refs}), &seen)
	if err != nil {
		return err
	}
	want := slices.Clone(t.views)
	want[seat].Ref = ref
	if diff := difference(must(rawjson.Encode(seen)), must(rawjson.Encode(observation{want}))); diff != "" {
		return e.fail("the first ref for a seat must come back whole and change nothing else, but %s", diff)
	}
	return nil
}
