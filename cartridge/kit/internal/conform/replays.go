package conform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/rawjson"
)

func (s *suite) replays() (string, error) {
	for _, m := range s.matches {
		if err := s.checkReplay(m); err != nil {
			return "", err
		}
	}
	first := s.matches[0]
	if _, err := s.ask(newCall(plugin.Decode, object{"payload": object{"map": first.Board.JSON}})); err != nil {
		return "", fmt.Errorf("given an envelope that is only a board, %w", err)
	}
	return "frames and ranges agree with each other and with the live matches",
		s.refuses(newCall(plugin.Decode, object{"payload": object{}}), "an envelope with no board")
}

// decodeCall asks for some frames of a match that is over.
func (m *match) decodeCall(which object) Call {
	deltas := lo.Map(m.turns, func(t turn, _ int) json.RawMessage { return t.delta })
	board := json.RawMessage(rawjson.Member(m.last.result(), "map"))
	input := object{"payload": object{"seed": m.Seed, "max_turns": m.maxTurns, "map": board, "deltas": deltas}}
	maps.Copy(input, which)
	return newCall(plugin.Decode, input)
}

func (s *suite) checkReplay(m *match) error {
	last := len(m.turns)
	frames := make([]json.RawMessage, last+1)
	for turn := range frames {
		var answer struct{ Frame json.RawMessage }
		e, err := s.ask(m.decodeCall(object{"turn": turn}), &answer)
		if frames[turn] = answer.Frame; err == nil {
			err = compareWithLive(e.Call, answer.Frame, m.positionAt(turn).result())
		}
		if err != nil {
			return m.at(turn, err)
		}
	}

	span := func(from, to int) []byte {
		return must(rawjson.Encode(object{"from": from, "to": to, "frames": frames[from : to+1]}))
	}
	return m.at(last, cmp.Or(
		s.answers(m.decodeCall(object{"from": 0, "to": 1}), span(0, 1), "asked for turns 0 to 1 as a range"),
		s.answers(m.decodeCall(object{"from": last, "to": last / 2}), span(last/2, last), "asked for a range with its ends swapped"),
		s.answers(m.decodeCall(object{"from": 0, "to": last + 5}), span(0, last), "asked for a range past the end"),
		s.answers(m.decodeCall(object{"turn": last + 5}), must(rawjson.Encode(object{"frame": frames[last]})), "asked for a turn past the end"),
	))
}

// compareWithLive checks those of a frame's members that a result also has. A
// game need not give them, but `rung verify` needs them.
func compareWithLive(c Call, frame, result json.RawMessage) error {
	if frame == nil {
		return c.fail("replay-decode gives no frame")
	}
	for _, keys := range [][2]string{{"turn", "turns"}, {"done", "done"}, {"score", "scores"}, {"ranks", "ranks"}} {
		if shown, live := rawjson.Member(frame, keys[0]), rawjson.Member(result, keys[1]); shown != nil && difference(shown, live) != "" {
			return c.fail("the frame's %s is %.60s, but the live match had %.60s; is something missing from the state or the deltas?", keys[0], shown, live)
		}
	}
	return nil
}
