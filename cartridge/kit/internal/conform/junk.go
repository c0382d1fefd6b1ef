package conform

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// junk is what a seat might answer, simplest first.
var junk = []string{
	`0`, `""`, `[]`, `{}`, `true`, `-1`, `1.5`, `255`, `65536`, `4294967296`, `18446744073709551615`, `-9223372036854775808`, `1e300`,
	`"?"`, `"\u0000é😀"`, `[null]`, `[[]]`, `[-1,1e9,"?",{}]`, `{"":null}`,
	strings.Repeat("[", 30) + strings.Repeat("]", 30),
	`"` + strings.Repeat("x", 4000) + `"`,
	"[" + strings.Repeat("0,", 2000) + "0]",
}

// junkLike returns a legal action with one part replaced by junk, or repeated.
func junkLike(legal json.RawMessage) (variants []string) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case json.Unmarshal(legal, &items) == nil && len(items) > 0:
		variants = append(variants, string(must(rawjson.Encode(slices.Repeat(items[:1], 500)))))
		for _, value := range junk[:15] {
			items[0] = json.RawMessage(value)
			variants = append(variants, string(must(rawjson.Encode(items))))
		}
	case json.Unmarshal(legal, &members) == nil:
		for key, kept := range members {
			for _, value := range junk[:15] {
				members[key] = json.RawMessage(value)
				variants = append(variants, string(must(rawjson.Encode(members))))
			}
			members[key] = kept
		}
		slices.Sort(variants)
	}
	return variants
}

func (s *suite) junkActions() (string, error) {
	for _, m := range s.matches[:2] {
		for turn := range min(2, len(m.turns)) {
			if err := s.tryJunkActions(&m.turns[turn]); err != nil {
				return "", m.at(turn, err)
			}
		}
	}
	return "a seat's junk does not stop the match, and a malformed list is refused", nil
}

func (s *suite) tryJunkActions(t *turn) error {
	for seat, legal := range t.actions {
		for _, value := range slices.Concat(junk, junkLike(legal.Action)) {
			actions := slices.Clone(t.actions)
			actions[seat].Action = json.RawMessage(value)
			var next progress
			_, err := s.ask(stepCall(t.state, actions), &next)
			if err == nil {
				_, err = s.ask(observeCall(next.State))
			}
			if err != nil {
				return fmt.Errorf("when seat %d answers %.40s, %w; a seat must not be able to void a match", seat, value, err)
			}
		}
	}

	seats := len(t.actions)
	for _, list := range []struct {
		what    string
		actions any
	}{
		{"actions that are not a list", "junk"},
		{"more positional actions than views", make([]any, seats+1)},
		{"an action for a seat that does not exist", []action{{Seat: seats}}},
		{"an action for a match that does not exist", []action{{M: 1}}},
		{"an action for a negative seat", []action{{Seat: -1}}},
	} {
		if err := s.refuses(stepCall(t.state, list.actions), list.what); err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) junkState() (string, error) {
	t := s.matches[0].turns[0]
	real := []rune(t.state)
	for _, state := range []struct {
		what  string
		value any
	}{
		{"no wave_state", nil},
		{"a wave_state that is a number", 7},
		{"an empty wave_state", ""},
		{"a wave_state of nonsense", "not a state: é?"},
		{"a wave_state cut to a quarter", string(real[:len(real)/4])},
		{"a wave_state cut in half", string(real[:len(real)/8*4])},
	} {
		for _, c := range []Call{observeCall(state.value), stepCall(state.value, t.actions), finishCall(state.value)} {
			if err := s.refuses(c, state.what); err != nil {
				return "", err
			}
		}
	}
	return "refused without a crash", nil
}
