package model_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/runtime/model"
)

const moveHead = `{"kind":"choice","legal":"turn.legal","choices":[{"row":0,"col":0},{"row":0,"col":1},"pass"],"idle":"pass"}`

func TestHeadsReadOutputs(t *testing.T) {
	nan := float32(math.NaN())
	withNaN := fmt.Sprintf(`{"tensor":{"dtype":"f32","shape":[2,5],"data":%q}}`,
		base64.StdEncoding.EncodeToString(floats(nan, 1, 2, 3, 4, 0, nan, 1, nan, 0)))
	for _, c := range []struct {
		name, head string
		shape      []any
		view, want string
	}{
		{"for each unit, ties to the first", antsHead, []any{"N", 5}, `{"size":[9,9],"mine":[[0,0],[1,1]],"scores":[[0,0,0,0,0],[0,2,0,2,1]]}`, `["N","E"]`},
		{"NaN neither displaces nor is displaced", antsHead, []any{"N", 5}, `{"size":[9,9],"mine":[[0,0],[1,1]],"scores":` + withNaN + `}`, `["N","S"]`},
		{"for each cell", antsHead, []any{1, 5, "H", "W"}, `{"size":[1,2],"mine":[[0,1],[0,0]],"scores":[[[[0,0]],[[0,0]],[[1,0]],[[0,1]],[[0,0]]]]}`, `["W","S"]`},
		{"the best legal choice", moveHead, []any{1, 3}, `{"turn":{"legal":["pass",{"col":1,"row":0}]},"scores":[[9,1,1]]}`, `{"col":1,"row":0}`},
		{"a program", `{"kind":"program","outputs":["policy"],"action":{"id":{"var":"id"},"pick":{"argmax":[{"var":"policy"},0]}}}`,
			[]any{3}, `{"id":"a","scores":[1,3,2]}`, `{"id":"a","pick":1}`},
	} {
		seat := must(model.Load(passThrough(c.shape...), manifest(string(must(json.Marshal(c.shape))), scoresInView))).NewSeat()
		if got, _, err := seat.Act([]byte(c.view), head(c.head), model.Budget{}); string(got) != c.want {
			t.Errorf("%s: %s (%v), want %s", c.name, got, err, c.want)
		}
	}
}

func TestHeadsWithoutAGraph(t *testing.T) {
	for _, c := range []struct {
		head, view string
		asks       bool
		options    model.Options
		idle       string
	}{
		{antsHead, `{"size":[3,4],"mine":[[2,3],[0,1]]}`, true,
			model.Options{Units: 2, Legal: []int{0, 1, 2, 3, 4}, Cells: [][2]int{{2, 3}, {0, 1}}, Size: [2]int{3, 4}}, `["-","-"]`},
		{antsHead, `{"size":[3,4],"mine":[]}`, false, model.Options{Legal: []int{0, 1, 2, 3, 4}, Size: [2]int{3, 4}}, `[]`},
		{moveHead, `{"turn":{"legal":["pass",{"row":0,"col":0}]}}`, true, model.Options{Units: 1, Legal: []int{0, 2}}, `"pass"`},
		{moveHead, `{"turn":{"legal":[{"row":0,"col":1}]}}`, true, model.Options{Units: 1, Legal: []int{1}}, `{"col":1,"row":0}`},
		{moveHead, `{"turn":{}}`, false, model.Options{Units: 1, Legal: []int{0, 1, 2}}, `"pass"`},
		{`{"kind":"choice","choices":[4,5],"asks":"awake"}`, `{"awake":false}`, false, model.Options{Units: 1, Legal: []int{0, 1}}, `4`},
		{`{"kind":"program","outputs":["y"],"action":1,"idle":[0],"asks":{">":[{"var":"hp"},0]}}`, `{"hp":2}`, true, model.Options{}, `[0]`},
	} {
		h, view := head(c.head), []byte(c.view)
		if asks, idle := must(h.Asks(view)), must(h.Idle(view)); asks != c.asks || string(idle) != c.idle {
			t.Errorf("%s: asks %v and idles with %s", c.view, asks, idle)
		}
		if diff := cmp.Diff(c.options, must(h.Options(view))); diff != "" {
			t.Errorf("%s: %s", c.view, diff)
		}
	}

	ants := head(antsHead)
	if picks := must(ants.Picks(must(ants.Action([]int{4, 0, 3})))); fmt.Sprint(picks, must(ants.Picks([]byte(`["n"]`)))) != "[4 0 3] [-1]" {
		t.Errorf("the picks come back as %v", picks)
	}
	if _, err := ants.Action([]int{5}); err == nil {
		t.Error("a sixth choice was made")
	}
}

func TestAViewThatDoesNotSuitTheHeadIsNoStrike(t *testing.T) {
	seat := must(model.Load(passThrough(5), manifest(`[5]`, `{"zeros":[5,"f32"]}`))).NewSeat()
	for _, view := range []string{`{"size":[2,2],"mine":[[2,0]]}`, `{"mine":[[0,0]]}`, `{"size":[2,2],"mine":3}`, `{"size":`} {
		_, _, err := seat.Act([]byte(view), head(antsHead), model.Budget{})
		if _, strike := errors.AsType[*model.Error](err); err == nil || strike {
			t.Errorf("%s: %v", view, err)
		}
	}
}

func TestAHeadHasOneEncoding(t *testing.T) {
	var stored struct{ Head *model.Head }
	reordered := `{"Head": {"idle": "pass", "choices": [{"col": 0, "row": 0}, {"col": 1, "row": 0}, "pass"], "legal": "turn.legal", "kind": "choice"}}`
	if err := json.Unmarshal([]byte(reordered), &stored); err != nil {
		t.Fatal(err)
	}
	if again := head(string(must(json.Marshal(stored.Head)))); !again.Equal(head(moveHead)) || again.Equal(head(antsHead)) {
		t.Errorf("it became %s", must(json.Marshal(again)))
	}
}

func TestBadHeads(t *testing.T) {
	for source, want := range map[string]string{
		`{"kind":"unit"}`:                                        `kind must be "units", "choice" or "program"`,
		`{"kind":"units","choices":[1]}`:                         `a units head needs "units"`,
		`{"kind":"choice","choices":[1],"size":"size"}`:          `a choice head takes no "size"`,
		`{"kind":"choice","choices":[1],"leegal":"legal"}`:       `unknown key "leegal"`,
		`{"kind":"choice","choices":[1,2,1.0]}`:                  `choices[2]: 1 is listed twice`,
		`{"kind":"choice","choices":[1],"idle":2}`:               `idle must be one of the choices`,
		`{"kind":"program","outputs":["y"],"action":{"now":[]}}`: `action: the operator "now" is not allowed`,
	} {
		if _, err := model.ParseHead([]byte(source)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", source, err, want)
		}
	}
}
