package conform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
)

// A padding makes an action of at most size bytes, and nearly that, from a legal
// one, which may be nil. It returns nil if it does not suit that action.
type padding struct {
	name string
	pad  func(legal string, size int) []byte
}

// 1e20 is the number that grows most when it is written out again.
var paddings = []padding{
	{"a list with zeros added", func(legal string, size int) []byte { return extend(legal, "[]", "", "0", "", size) }},
	{"a list of its first item again and again", func(legal string, size int) []byte {
		var items []json.RawMessage
		if json.Unmarshal([]byte(legal), &items) != nil || len(items) == 0 {
			return nil
		}
		return extend(legal, "[]", "", string(items[0]), "", size)
	}},
	{"an object with a member added", func(legal string, size int) []byte { return extend(legal, "{}", `"padding":[`, "1e20", "]", size) }},
	{"a list of numbers", func(_ string, size int) []byte { return extend("[]", "[]", "", "1e20", "", size) }},
	{"a string", func(_ string, size int) []byte { return []byte(`"` + strings.Repeat("x", size-2) + `"`) }},
}

// extend fills a list or an object, whose brackets are ends, with copies of an item.
func extend(value, ends, before, item, after string, size int) []byte {
	if !strings.HasPrefix(value, ends[:1]) {
		return nil
	}
	start := strings.TrimSuffix(value, ends[1:])
	if value != ends {
		start += ","
	}
	start, end := start+before+item, after+ends[1:]
	count := (size - len(start) - len(end)) / (len(item) + 1)
	if count < 0 {
		return nil
	}
	return []byte(start + strings.Repeat(","+item, count) + end)
}

// largeActions plays a whole match on the smallest board and a short one on the
// largest. Each turn is also stepped with every seat's action padded.
func (s *suite) largeActions() (string, error) {
	boards, size, turns := s.boardsBySize(), s.game.Terms().MaxActionBytes, 0
	for i, board := range []cartridge.Board{boards[0], boards[len(boards)-1]} {
		m := s.newMatch(board, 3, []int{headroomTurns, recordedTurns}[i])
		var failed error
		played := 0
		err := s.record(m, func(t turn) {
			if failed == nil {
				failed = m.at(played, s.tryPaddings(t, played, size))
			}
			played++
		})
		if err := cmp.Or(failed, err); err != nil {
			return "", err
		}
		turns += played
	}
	return fmt.Sprintf("on each of %d turns, actions of %d bytes swell neither the deltas nor the state", turns, size), nil
}

// tryPaddings tries every padding on the first two turns, and then one a turn.
func (s *suite) tryPaddings(t turn, played, size int) error {
	legal, err := legalAsJSON(t)
	if err != nil {
		return err
	}
	for i := range paddings {
		p, actions, suits := paddings[(played+i)%len(paddings)], slices.Clone(t.actions), false
		for seat := range actions {
			if padded := p.pad(legal[seat], size); padded != nil {
				actions[seat].Action, suits = padded, true
			}
		}
		if !suits {
			continue
		}
		if err := s.stepPadded(t, actions, size); err != nil {
			return fmt.Errorf("when each action is %s, of %d bytes, %w", p.name, size, err)
		}
		if played >= 2 {
			break
		}
	}
	return nil
}

// legalAsJSON returns each seat's action of the turn. Where that is an index
// into the view's legal_actions, as in a JavaScript game, it is that action.
func legalAsJSON(t turn) (legal []string, err error) {
	for seat, a := range t.actions {
		var seen struct {
			Listed []json.RawMessage `json:"legal_actions"`
		}
		var index uint
		chosen := a.Action
		if json.Unmarshal(chosen, &index) == nil && json.Unmarshal(t.views[seat].View, &seen) == nil && index < uint(len(seen.Listed)) {
			chosen = seen.Listed[index]
		}
		var compact bytes.Buffer
		if chosen != nil {
			err = cmp.Or(err, json.Compact(&compact, chosen))
		}
		legal = append(legal, compact.String())
	}
	return legal, err
}

// stepPadded lets padding add an eighth of one action, which is room for a longer legal move.
func (s *suite) stepPadded(t turn, actions []action, size int) error {
	var plain, padded progress
	e, err := s.ask(stepCall(t.state, actions), &padded)
	if err := cmp.Or(err, t.stepped.decode(&plain)); err != nil {
		return err
	}
	if padded.State == nil || len(padded.Deltas) != 1 {
		return e.fail("step must answer with a wave_state and one replay_delta")
	}
	if grown := len(padded.Deltas[0]) - len(t.delta); grown > size/8 {
		return e.fail("the delta grows by %d bytes; keep in it only what the rules use", grown)
	}
	if grown := len(*padded.State) - len(*plain.State); grown > size/8 {
		return e.fail("the wave_state grows by %d bytes; keep in it only what the rules use", grown)
	}
	_, err = s.ask(observeCall(padded.State))
	return err
}
