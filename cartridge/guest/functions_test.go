package guest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// call returns the members of an answer, in the text that the guest wrote.
func call(t *testing.T, label, format string, args ...any) map[string]string {
	t.Helper()
	output, err := nimGame.Call("tb.nim."+label, fmt.Sprintf(format, args...))
	var members map[string]json.RawMessage
	if err := errors.Join(err, json.Unmarshal(output, &members)); err != nil {
		t.Fatal(err)
	}
	answer := map[string]string{}
	for key, value := range members {
		answer[key] = string(value)
	}
	return answer
}

func expect(t *testing.T, answer map[string]string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := answer[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s:\n got %s\nwant %s", pairs[i], got, pairs[i+1])
		}
	}
}

// twoMatches opens a wave in which seat 0 moves first in match 0, and seat 1 in match 1.
func twoMatches(t *testing.T) string {
	opened := call(t, "worldgen", `{"seeds":[2,18446744073709551615],"players":2,"map":{"id":"long","stones":9},"maps":[{"id":"short","stones":2},null]}`)
	expect(t, opened, "matches", "2", "seats", "2", "map_ids", `["short","long"]`)
	return opened["wave_state"]
}

func TestMatchesOfAWaveEndAtDifferentTurns(t *testing.T) {
	first := call(t, "step", `{"wave_state":%s,"actions":[2,3,3,1]}`, twoMatches(t))
	expect(t, first, "done", "[true,false]", "ended", "[0]",
		"replay_delta", `[{"m":0,"t":0,"a":["xx",""]},{"m":1,"t":0,"a":["","x"]}]`)
	expect(t, call(t, "observe", `{"wave_state":%s}`, first["wave_state"]), "views",
		`[{"m":1,"seat":0,"view":{"to_move":true,"stones":8}},{"m":1,"seat":1,"view":{"to_move":false,"stones":8}}]`)

	second := call(t, "step", `{"wave_state":%s,"actions":[3,null]}`, first["wave_state"])
	expect(t, second, "done", "[true,false]", "ended", "[]", "replay_delta", `[{"m":1,"t":1,"a":["xxx",""]}]`)
	expect(t, call(t, "finish", `{"wave_state":%s}`, second["wave_state"]), "results",
		`[{"m":0,"turns":1,"done":true,"scores":[1,0],"ranks":[1,2],"map_id":"short","reason":"last_stone","map":{"id":"short","players":2,"stones":2}},`+
			`{"m":1,"turns":2,"done":false,"scores":[0,0],"ranks":[1,1],"map_id":"long","reason":"turn_limit","map":null}]`)
}

func TestExplicitActions(t *testing.T) {
	state := twoMatches(t)
	positional := call(t, "step", `{"wave_state":%s,"actions":[2,null,null,3]}`, state)
	explicit := call(t, "step", `{"wave_state":%s,"actions":[{"m":1,"seat":1,"action":1},{"m":0,"seat":0,"action":2},{"m":1,"seat":1,"action":3}]}`, state)
	expect(t, explicit, "wave_state", positional["wave_state"], "replay_delta", positional["replay_delta"])

	late := call(t, "step", `{"wave_state":%s,"actions":[{"m":0,"seat":0,"action":2}]}`, explicit["wave_state"])
	expect(t, late, "replay_delta", `[{"m":1,"t":1,"a":["",""]}]`)
}

func TestRefsAreEchoedAndFilterNothing(t *testing.T) {
	state := call(t, "worldgen", `{"seeds":[0],"map":{"stones":4}}`)["wave_state"]
	expect(t, call(t, "observe", `{"wave_state":%s,"refs":[{"m":0,"seat":1,"x":[1e3]},{"m":0,"seat":1},{"m":7,"seat":0},5]}`, state),
		"views", `[{"m":0,"seat":0,"view":{"to_move":true,"stones":4}},{"m":0,"seat":1,"view":{"to_move":false,"stones":4},"ref":{"m":0,"seat":1,"x":[1e3]}}]`,
		"spectators", "")
	expect(t, call(t, "observe", `{"wave_state":%s,"live":{}}`, state),
		"spectators", `[{"m":0,"view":{"turn":0,"done":false,"score":[0,0],"ranks":[1,1],"stones":4}}]`)
}

func TestTurnLimit(t *testing.T) {
	state := call(t, "worldgen", `{"seeds":[0],"map":{"stones":9},"max_turns":1}`)["wave_state"]
	stepped := call(t, "step", `{"wave_state":%s,"actions":[1,1]}`, state)
	expect(t, stepped, "done", "[true]")
	expect(t, call(t, "observe", `{"wave_state":%s}`, stepped["wave_state"]), "views", "[]")
}

func TestRanges(t *testing.T) {
	const payload = `{"map":{"stones":9},"deltas":[{"t":0,"a":["x"]},{"t":5,"a":["xxx","xxx"]},{"t":1,"a":["","xx"]},{"t":2}]}`
	for request, want := range map[string]string{
		`"from":1,"to":2`:  "1 2 [{8} {6}]",
		`"from":2,"to":1`:  "1 2 [{8} {6}]",
		`"to":0,"turn":2`:  "0 0 [{9}]",
		`"from":2`:         "2 3 [{6} {5}]",
		`"from":50,"to":9`: "9 3 [{5}]",
	} {
		answer := call(t, "replay-decode", `{"payload":%s,%s}`, payload, request)
		var frames []struct{ Stones int }
		if err := json.Unmarshal([]byte(answer["frames"]), &frames); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s %s %v", answer["from"], answer["to"], frames); got != want {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	state := twoMatches(t)
	for _, c := range []struct{ label, input, want string }{
		{"shuffle", `{}`, "UNKNOWN_FUNCTION"},
		{"shuffle", `{`, "internal BAD_INPUT_JSON"},
		{"finish", strings.Repeat("[", 1e5), "internal BAD_INPUT_JSON"},
		{"worldgen", `{"seeds":[]}`, "NO_SEEDS"},
		{"worldgen", `{"seeds":7}`, "NO_SEEDS"},
		{"worldgen", `{"seeds":[1]}`, "NO_MAP"},
		{"worldgen", `{"seeds":[1],"map":"short"}`, "MAP_BAD_SHAPE"},
		{"worldgen", `{"seeds":[1],"map":{"stones":3},"players":3}`, "PLAYER_COUNT"},
		{"observe", `{"wave_state":7}`, "NO_STATE"},
		{"observe", `{"wave_state":""}`, "BAD_STATE"},
		{"observe", `{"wave_state":` + state[:len(state)-9] + `"}`, "BAD_STATE"},
		{"observe", `{"wave_state":"z` + state[2:] + `}`, "BAD_STATE"},
		{"step", `{"wave_state":"x"}`, "BAD_STATE"},
		{"step", `{"wave_state":` + state + `}`, "NO_ACTIONS"},
		{"step", `{"wave_state":` + state + `,"actions":[]}`, "BAD_ACTION"},
		{"step", `{"wave_state":` + state + `,"actions":[1,1,1,1,1]}`, "BAD_ACTION"},
		{"step", `{"wave_state":` + state + `,"actions":[{"m":0,"seat":2}]}`, "BAD_ACTION"},
		{"step", `{"wave_state":` + state + `,"actions":[{"m":0,"seat":0},1]}`, "BAD_ACTION"},
		{"replay-decode", `{"payload":{}}`, "BAD_REPLAY: NO_MAP"},
		{"replay-decode", `{"payload":{"map":{}}}`, "BAD_REPLAY: MAP_BAD_SHAPE: stones must be from 1 to 1000"},
	} {
		_, err := nimGame.Call("tb.nim."+c.label, c.input)
		if got := describe(err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %.80s: got %s, want %s", c.label, c.input, got, c.want)
		}
	}
}

func TestAPanicIsTheGamesFault(t *testing.T) {
	game := guest.Game{Slug: "x", Open: func(guest.Setup) (guest.Match, error) { panic("no rules yet") }}
	_, err := game.Call("tb.x.worldgen", `{"seeds":[1],"map":{}}`)
	if got := describe(err); got != "internal PANIC: no rules yet" {
		t.Error(got)
	}
}

func describe(err error) string {
	var failure *guest.Error
	if errors.As(err, &failure) && failure.Internal {
		return "internal " + err.Error()
	}
	return fmt.Sprint(err)
}
