package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/model"
)

func TestHeadsWithoutAGraph(t *testing.T) {
	for _, c := range []struct {
		head, view string
		asks       bool
		options    inference.Options
		idle       string
	}{
		{antsHead, `{"size":[3,4],"mine":[[2,3],[0,1]]}`, true,
			inference.Options{Units: 2, Legal: []int{0, 1, 2, 3, 4}, Cells: [][2]int{{2, 3}, {0, 1}}, Size: [2]int{3, 4}}, `["-","-"]`},
		{antsHead, `{"size":[3,4],"mine":[]}`, false, inference.Options{Legal: []int{0, 1, 2, 3, 4}, Size: [2]int{3, 4}}, `[]`},
		{moveHead, `{"turn":{"legal":["pass",{"row":0,"col":0}]}}`, true, inference.Options{Units: 1, Legal: []int{0, 2}}, `"pass"`},
		{moveHead, `{"turn":{"legal":[{"row":0,"col":1}]}}`, true, inference.Options{Units: 1, Legal: []int{1}}, `{"col":1,"row":0}`},
		{moveHead, `{"turn":{}}`, false, inference.Options{Units: 1, Legal: []int{0, 1, 2}}, `"pass"`},
		{`{"kind":"choice","choices":[4,5],"asks":"awake"}`, `{"awake":false}`, false, inference.Options{Units: 1, Legal: []int{0, 1}}, `4`},
		{`{"kind":"program","outputs":["y"],"action":1,"idle":[0],"asks":{">":[{"var":"hp"},0]}}`, `{"hp":2}`, true, inference.Options{}, `[0]`},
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

func TestAHeadHasOneEncoding(t *testing.T) {
	var stored struct{ Head *terms.Head }
	reordered := `{"Head": {"idle": "pass", "choices": [{"col": 0, "row": 0}, {"col": 1, "row": 0}, "pass"], "legal": "turn.legal", "kind": "choice"}}`
	if err := json.Unmarshal([]byte(reordered), &stored); err != nil {
		t.Fatal(err)
	}
	if got, want := must(json.Marshal(stored.Head)), must(json.Marshal(head(moveHead).Source())); string(got) != string(want) {
		t.Errorf("it became %s, want %s", got, want)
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
