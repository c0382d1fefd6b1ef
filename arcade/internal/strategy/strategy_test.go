package strategy

import (
	"encoding/json"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

func name(t *testing.T, list string) []Action {
	var legal []json.RawMessage
	if err := json.Unmarshal([]byte(list), &legal); err != nil {
		t.Fatal(err)
	}
	return Name(legal)
}

func TestTheProtocolsVectors(t *testing.T) {
	actions := name(t, `[{"type":"place","cell":4},{"id":"brake","label":"Hard brake"},{"cell":4,"type":"place"}]`)
	for i, want := range []string{"place-b8723aa2", "Hard_brake-3969b503", "place-b8723aa2_"} {
		if actions[i].ID != want {
			t.Errorf("action %d is %s, want %s", i, actions[i].ID, want)
		}
	}
	if got := TieBreak(0, "sea_player_1", "place-0"); got != 1560622644 {
		t.Errorf("the tie-break is %d", got)
	}
}

func TestAScriptDoesWhatItSays(t *testing.T) {
	actions := name(t, `[{"id":"a"},{"id":"restart"},{"id":"c","label":"See"}]`)
	const state = `{"n":5,"none":null,"list":[{"x":"y"}]}`
	rule := func(condition string) string {
		return `{"actionWeights":{"a":1},"rules":[{"when":[` + condition + `],"actionId":"See","weight":2}]}`
	}
	for _, c := range []struct{ script, state, want string }{
		{`{"actionWeights":{"restart":1}}`, state, "restart"},
		{`{"actionWeights":{"a":9,"c":5,"restart":1},"avoidActions":["a"]}`, state, "restart"},
		{`{"actionWeights":{"a":9},"avoidActions":["a","restart","See"]}`, state, "a"},
		{`{"actionWeights":{"a":19}}`, `{"arcadeDecisionContext":{"preferredActions":["c"]}}`, "See"},
		{`{"actionWeights":{"a":41}}`, `{"arcadeDecisionContext":{"actionScores":{"c":99}}}`, "a"},
		{rule(`{"path":"n","op":"lte","value":5}`), state, "See"},
		{rule(`{"path":"n","op":"lt","value":5}`), state, "a"},
		{rule(`{"path":"n","op":"eq","value":"5"}`), state, "a"},
		{rule(`{"path":"gone","op":"ne","value":1}`), state, "a"},
		{rule(`{"path":"list","op":"ne","value":1}`), state, "See"},
		{rule(`{"path":"none","op":"exists","value":true},{"path":"gone","op":"exists","value":false}`), state, "See"},
		{rule(`{"path":"list.0.x","op":"eq","value":"y"},{"path":"list.length","op":"gt","value":0}`), state, "See"},
	} {
		var script arcade.Script
		if err := json.Unmarshal([]byte(c.script), &script); err != nil {
			t.Fatal(err)
		}
		if got, _ := Choose(&script, json.RawMessage(c.state), actions, "sea_1", 0); got.Stem != c.want {
			t.Errorf("%s chose %s, want %s", c.script, got.Stem, c.want)
		}
	}
}
