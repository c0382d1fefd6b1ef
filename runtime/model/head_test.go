package model_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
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
		{"for each unit of a batch", antsHead, []any{1, "N", 5}, `{"size":[9,9],"mine":[[0,0]],"scores":[[[0,0,1,0,0]]]}`, `["S"]`},
		{"for each cell", antsHead, []any{1, 5, "H", "W"}, `{"size":[1,2],"mine":[[0,1],[0,0]],"scores":[[[[0,0]],[[0,0]],[[1,0]],[[0,1]],[[0,0]]]]}`, `["W","S"]`},
		{"the best legal choice", moveHead, []any{1, 3}, `{"turn":{"legal":["pass",{"col":1,"row":0}]},"scores":[[9,1,1]]}`, `{"col":1,"row":0}`},
		{"a program", `{"kind":"program","outputs":["policy"],"action":{"id":{"var":"id"},"pick":{"argmax":[{"var":"policy"},0]}}}`,
			[]any{3}, `{"id":"a","scores":[1,3,2]}`, `{"id":"a","pick":1}`},
	} {
		seat := must(load(passThrough(c.shape...), manifest(string(must(json.Marshal(c.shape))), scoresInView))).NewSeat()
		if got, _, err := seat.Act([]byte(c.view), head(c.head), terms.Terms{}, nil, nil); string(got) != c.want {
			t.Errorf("%s: %s (%v), want %s", c.name, got, err, c.want)
		}
	}
}

func TestHeadsReadIndices(t *testing.T) {
	const (
		i64      = 7
		listHead = `{"kind":"units","units":"mine","choices":["a","b","c"]}`
		board    = `"size":[2,3],"mine":[[1,2],[0,1]]`
		legal    = `"turn":{"legal":["pass",{"col":1,"row":0}]}`
	)
	for _, c := range []struct {
		head, view string
		shape      []any
		indices    string
		want       string
	}{
		{moveHead, legal, []any{1}, `[1]`, `{"col":1,"row":0}`},
		{moveHead, legal, []any{1, 1}, `[[0]]`, `"pass"`},
		{moveHead, `"turn":{"legal":[{"col":1,"row":0}]}`, []any{1}, `[-1]`, `{"col":1,"row":0}`},
		{moveHead, legal, []any{3}, `[0,1,0]`, ``},
		{antsHead, board, []any{2}, `[3,99999999999]`, `["W","-"]`},
		{antsHead, board, []any{1, 6}, `[[0,1,0,0,0,2]]`, `["S","E"]`},
		{antsHead, board, []any{1, 1, 2, 3}, `[[[[0,1,0],[0,0,2]]]]`, `["S","E"]`},
		{antsHead, board, []any{3, 2}, `[[0,1],[0,0],[0,2]]`, ``},
		{antsHead, board, []any{4}, `[0,0,0,0]`, ``},
		{listHead, board, []any{1, 4}, `[[2,3,1,1]]`, `["c","a"]`},
		{listHead, board, []any{1}, `[2]`, ``},
	} {
		graph := onnx(node("Identity", "policy", "x"), input("x", i64, c.shape...), output("policy", i64, c.shape...))
		declared := bytes.ReplaceAll(manifest(string(must(json.Marshal(c.shape))), scoresInView), []byte("f32"), []byte("i64"))
		view := fmt.Appendf(nil, `{%s,"scores":%s}`, c.view, c.indices)
		got, _, err := must(load(graph, declared)).NewSeat().Act(view, head(c.head), terms.Terms{}, nil, nil)
		if string(got) != c.want {
			t.Errorf("%s: %s (%v), want %s", view, got, err, c.want)
		} else if c.want == "" {
			wantError(t, err, inference.HeadUnreadable, "integer")
		}
	}
}

func TestAViewThatDoesNotSuitTheHeadIsNoStrike(t *testing.T) {
	seat := must(load(passThrough(5), manifest(`[5]`, `{"zeros":[5,"f32"]}`))).NewSeat()
	for _, view := range []string{`{"size":[2,2],"mine":[[2,0]]}`, `{"mine":[[0,0]]}`, `{"size":[2,2],"mine":3}`, `{"size":`} {
		_, _, err := seat.Act([]byte(view), head(antsHead), terms.Terms{}, nil, nil)
		if _, strike := refusal.As(err); err == nil || strike {
			t.Errorf("%s: %v", view, err)
		}
	}
}
