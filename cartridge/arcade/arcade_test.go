package arcade_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
)

func ExampleCanonical() {
	text := []byte(`{"b":1.0,"a":[-0,1e21,1e-7,"<é>"],"10":true,"2":null,"-1":0}`)
	canonical, _ := arcade.Canonical(text)
	hash, _ := arcade.Hash(text)
	fmt.Printf("%s\n%s\n", canonical, hash)
	// Output:
	// {"2":null,"10":true,"-1":0,"a":[0,1e+21,1e-7,"<é>"],"b":1}
	// sha256:805be15efd2396ae0ac958034c1a972410b787267ba1cb0c73fcd045c6c34bb2
}

func TestCanonicalSpellsAsJavaScriptDoes(t *testing.T) {
	for text, want := range map[string]string{
		`{"\uff5e":1,"\ud83d\ude00":2}`:                 `{"😀":2,"～":1}`,
		`["\ud800","\u2028\/\u007f","\b\u0001\""]`:      "[\"\\ud800\",\"\u2028/\x7f\",\"\\b\\u0001\\\"\"]",
		`{"4294967295":1,"4294967294":2,"01":3,"":4}`:   `{"4294967294":2,"":4,"01":3,"4294967295":1}`,
		` { "a" : 1 , "a" : [ ] } `:                     `{"a":[]}`,
		`[12345678901234567890,1E2,0.000001,-1.50e-10]`: `[12345678901234567000,100,0.000001,-1.5e-10]`,
		`1e999`: "", `{"a"}`: "", ``: "",
	} {
		if got, err := arcade.Canonical([]byte(text)); (err != nil) != (want == "") || err == nil && string(got) != want {
			t.Errorf("%s gave %s, %v; want %s", text, got, err, want)
		}
	}
}

func anyJSON(depth int) *rapid.Generator[any] {
	leaf := rapid.SampledFrom([]any{nil, true, 1, 2, "a"})
	if depth == 0 {
		return leaf
	}
	return rapid.OneOf(leaf, rapid.SliceOfN(anyJSON(depth-1), 0, 2).AsAny(),
		rapid.MapOfN(rapid.SampledFrom([]string{"", "0", "a/b", "~1"}), anyJSON(depth-1), 0, 3).AsAny())
}

func TestADeltaTurnsOneObservationIntoTheNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, _ := json.Marshal(map[string]any{"visibleState": anyJSON(4).Draw(t, "from")})
		to, _ := json.Marshal(map[string]any{"visibleState": anyJSON(4).Draw(t, "to")})
		delta, _ := arcade.NewDelta(from, to)
		wire, _ := json.Marshal(delta)
		var received arcade.Delta
		_ = json.Unmarshal(wire, &received)
		got, err := received.Apply(from)
		value, _ := rawjson.Decode(got)
		if sorted, _ := json.Marshal(value); err != nil || string(sorted) != string(to) {
			t.Fatalf("%s gave %s, %v; want %s", wire, got, err, to)
		}
	})
}

func TestADeltaHoldsOnlyWhatEveryClientCanApply(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`[1,2]`, `[1,2]`, ``},
		{`[1,2]`, `[1,12345678901234567890]`, `{"op":"replace","path":"/v/1","value":12345678901234567890}`},
		{`[1,2]`, `[1,2,3]`, `{"op":"replace","path":"/v","value":[1,2,3]}`},
		{`[1,2]`, `[1]`, `{"op":"replace","path":"/v","value":[1]}`},
		{`[1,2]`, `null`, `{"op":"replace","path":"/v","value":null}`},
		{`{"a":1}`, `{"b":null}`, `{"op":"remove","path":"/v/a"},{"op":"add","path":"/v/b","value":null}`},
		{`{"":{"a":1}}`, `{"":{"a":2}}`, `{"op":"replace","path":"/v","value":{"":{"a":2}}}`},
		{`[[[[[[1]]]]]]`, `[[[[[[2]]]]]]`, `{"op":"replace","path":"/v/0/0/0/0/0","value":[2]}`},
	} {
		delta, err := arcade.NewDelta([]byte(`{"stateSequence":7,"v":`+c.from+`}`), []byte(`{"stateSequence":7,"v":`+c.to+`}`))
		if got, _ := json.Marshal(delta); err != nil || string(got) != `{"baseStateSequence":7,"patch":[`+c.want+`]}` {
			t.Errorf("from %s to %s: got %s, %v", c.from, c.to, got, err)
		}
	}
}

func TestADeltaNeverMistakesTheEmptyKeyForItsObject(t *testing.T) {
	base := []byte(`{"":{"a":1},"a":1,"v":{"":{"a":1},"a":1}}`)
	apply := func(path string) (json.RawMessage, error) {
		return arcade.Delta{Patch: []arcade.PatchOp{{Op: "replace", Path: path, Value: []byte("2")}}}.Apply(base)
	}
	for _, path := range []string{"//a", "/v//a"} {
		if got, err := apply(path); err == nil || !strings.Contains(err.Error(), `the key ""`) {
			t.Errorf("%s: got %s, %v", path, got, err)
		}
	}
	for path, want := range map[string]string{
		"/":   `{"":2,"a":1,"v":{"":{"a":1},"a":1}}`,
		"/v/": `{"":{"a":1},"a":1,"v":{"":2,"a":1}}`,
	} {
		if got, err := apply(path); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", path, got, err)
		}
	}
}

func TestDocumentMistakesNameTheirField(t *testing.T) {
	const browser = `{"kind":"browser","title":" T ","entryFile":"a.html","files":[{"path":"a.html","content":""}]`
	for text, want := range map[string]string{
		browser + `,"titel":"x"}`:                                                                               "titel",
		browser + `,"title":"  "}`:                                                                              "title: is blank",
		browser + `,"entryFile":"b.html"}`:                                                                      `entryFile: "b.html" must be one of the files`,
		browser + `,"files":[{"path":"../a.html","content":""}]}`:                                               "files.0.path",
		browser + `,"play":{"seats":{"min":3,"max":4,"default":2}}}`:                                            "play.seats: needs min",
		browser + `,"runtime":{"kind":"sandboxed-script","entryFile":"r"}}`:                                     "runtime.entryFile",
		browser + `,"thumbnail":"javascript:alert(1)"}`:                                                         "thumbnail: must be",
		browser + `,"distribution":{"license":"custom"}}`:                                                       "distribution.customLicenseUrl",
		browser + `,"configurationSchema":{"$ref":"file:///schema.json"}}`:                                      "configurationSchema",
		`{"title":"G","boardSize":3,"winLength":4,"marks":["X","O"],"accent":"#000000","background":"#ffffff"}`: "winLength: is more",
		`[]`: "body",
	} {
		if _, err := arcade.ParseDocument([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
	doc, err := arcade.ParseDocument([]byte(browser + `,"play":{"mode":"realtime","seats":{"min":1,"max":2.0,"default":2}},"runtime":{"kind":"sandboxed-script","entryFile":"a.html"}}`))
	if clock := doc.Spec().Clock; err != nil || doc.Title != "T" || clock.TickMS() != 33 || clock.NetworkHz != 20 {
		t.Errorf("the defaults gave %+v, %v", clock, err)
	}
}
