package kit_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSandbox(t *testing.T, config config.Sandbox) *sandbox.Sandbox {
	box := must(sandbox.New(config))
	t.Cleanup(func() { box.Close() })
	return box
}

func named(report kit.Report, status kit.Status) (names []string) {
	for _, check := range report {
		if check.Status == status {
			names = append(names, check.Name)
		}
	}
	return names
}

// brokenBundle is testdata/broken under the slug of a fault.
func brokenBundle(component []byte, fault string) *cartridge.Bundle {
	files := map[string][]byte{"game.wasm": component, "plugin.json": must(json.Marshal(plugin.ForGame(fault, "1")))}
	var listed []manifest.BoardListing
	for players, id := range map[int]string{2: "pair", 3: "trio"} {
		board := fmt.Appendf(nil, `{"id":%q,"players":%d}`, id, players)
		files["maps/"+id+".json"] = board
		listed = append(listed, manifest.BoardListing{ID: id, Players: players, SHA256: digest.Of(board)})
	}
	files["cartridge.json"] = fmt.Appendf(nil, `{"game":%q,"version":"1","abi":1,"symmetric":%v,"maps":%s,
		"limits":{"max_turns":30,"boards":{"players":[2,3]}},
		"head":{"kind":"choice","output":"policy","choices":[0,1]},
		"schemas":{"view":{"properties":{"score":{"type":"integer"}}},"action":{"enum":[0,1]}}}`,
		fault, fault == "sound" || fault == "fairness", must(json.Marshal(listed)))
	origins := `{"map":"pair"},{"map":"trio"}`
	if fault == "reference" {
		origins = `{"map":"pair"}`
	}
	files["reference/observations.json"] = []byte(`{"generated_from":[` + origins + `],"observations":[{"score":0}]}`)
	return must(cartridge.New(files))
}

func TestEachCheckCatchesItsFaultAlone(t *testing.T) {
	component := must(pack.Component(t.Context(), must(pack.BuildReactor(t.Context(), "testdata/broken"))))
	box := newSandbox(t, config.Sandbox{})
	test := func(fault string) (*cartridge.Game, kit.Report) {
		game := must(cartridge.Load(t.Context(), box, brokenBundle(component, fault)))
		return game, must(kit.Test(t.Context(), game))
	}
	_, sound := test("sound")
	if len(named(sound, kit.Passed)) != len(sound) || sound.Err() != nil {
		t.Fatalf("the sound cartridge got %+v", sound)
	}

	explanations := map[string]string{
		"manifests":     "answers a function that plugin.json does not declare",
		"reference":     "limits.boards allows 3 seats",
		"boards":        "board trio: worldgen refuses with MAP_BAD_SHAPE",
		"play":          "turn 23: the match goes on past max_turns",
		"ending":        "board pair, seed 1, every seat silent, turn 4: the match is over",
		"results":       "turn 0: the ranks are [0 0]",
		"determinism":   "views[0].view.tidy is false, not true",
		"state":         `results[0].map.id is "", not "pair"`,
		"reuse":         "as call 2 to one instance",
		"waves":         "in a wave of 2",
		"action-forms":  "with positional actions",
		"refs":          "views[1].ref is null",
		"junk-actions":  "when seat 0 answers -1, step fails with TRAP",
		"large-actions": "turn 0: when each action is a list of numbers, of 65536 bytes, the delta grows by",
		"junk-state":    "given a wave_state of nonsense, observe fails with TRAP",
		"replays":       "but the live match had",
		"schemas":       "seat 0's view breaks its schema: at '/score'",
		"headroom":      "bytes of memory",
		"fairness":      "board pair: under random play",
	}
	for i, check := range sound {
		t.Run(check.Name, func(t *testing.T) {
			game, report := test(check.Name)
			if failed := named(report, kit.Failed); !slices.Equal(failed, []string{check.Name}) {
				t.Fatalf("these failed: %q\n%v", failed, report.Err())
			}
			refused, _ := refusal.As(report.Err())
			if want := explanations[check.Name]; want == "" || !strings.Contains(refused.Detail, want) {
				t.Errorf("got %q, want %q in it", refused.Detail, want)
			}
			if check.Name == "large-actions" && must(kit.Admit(t.Context(), game)).Err() != nil {
				t.Error("a ladder refuses it")
			}
			if shown := report[i]; strings.Contains(shown.Message, "TRAP") {
				if _, err := game.Call(t.Context(), shown.Function, []byte(shown.Input)); err == nil || !strings.Contains(err.Error(), "TRAP") {
					t.Errorf("the call that is given with the failure ends with %v", err)
				}
			}
		})
	}
}

func TestLint(t *testing.T) {
	check := must(kit.Lint(t.Context(), "testdata/careless", os.Environ()))
	findings := strings.Split(check.Message, "\n")
	for i, line := range strings.Split(string(must(os.ReadFile("testdata/careless/main.go"))), "\n") {
		if _, fault, ok := strings.Cut(line, " // "); ok {
			if len(findings) == 0 || !strings.HasPrefix(findings[0], fmt.Sprintf("main.go:%d: ", i+1)) || !strings.Contains(findings[0], fault) {
				t.Fatalf("line %d has the fault %q, but the findings are\n%s", i+1, fault, check.Message)
			}
			findings = findings[1:]
		}
	}
	if check.Status != kit.Failed || len(findings) > 0 {
		t.Errorf("the status is %s, with these findings too many: %q", check.Status, findings)
	}
}
