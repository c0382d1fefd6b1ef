package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAnEntryIsNamedAlikeInEachForm(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{
		"scout/bot.py":                "scout",
		"scout/Main.ts":               "scout",
		"scout/entry.zip":             "scout",
		"scout/model.onnx":            "scout",
		"scout/v2.py":                 "v2",
		"scout/bot.wasm":              "bot",
		"scout.v2/":                   "scout.v2",
		"Downloads/bot.py":            "bot",
		"Downloads/scout (2).zip":     "scout",
		"Downloads/scout.v2.TAR.GZ":   "scout.v2",
		"Downloads/forager/main.cpp":  "forager",
		"Downloads/forager/north.cpp": "north",
	} {
		dir, file := filepath.Split(path)
		check(t, os.MkdirAll(dir, 0o700))
		if file != "" {
			check(t, os.WriteFile(path, nil, 0o600))
		}
		if got := entryName(path); got != want {
			t.Errorf("%s is named %q, want %q", path, got, want)
		}
	}
}

func TestAScriptGoesFromAFolderToTheLadderAndBack(t *testing.T) {
	t.Parallel()
	l, dir := startLadder(t, somatest.Options{Games: []string{"cycles"}}), t.TempDir()
	rival := succeed(fileset.Set{"top/bot.js": []byte(`export const act = () => ["S"];`)}.Zip())
	check(t, fileset.Set{
		"scout/bot.js":              []byte(`import { way } from "./way.js"; export const act = () => [way];`),
		"scout/way.js":              []byte(`export const way = "N";`),
		"scout/node_modules/a/a.js": nil,
		"broken.js":                 []byte("export function act(view) {\n  return view.no.such;\n}"),
		"south.zip":                 rival,
		"spring.toml": []byte(`
			game = "cycles"
			name = "Spring"
			submissions_close_at = 2999-01-01
			boards = ["duel-2p"]
			baselines = ["south.zip"]
			rules.execution = { max_turns = 5, by_kind.javascript.turn_ms = 77 }
			rules.pairing = { burst = 1, steady_cap = 0 }`),
	}.Write(dir))
	in := func(name string) string { return filepath.Join(dir, name) }
	ada := signUp(t, l, "ada")
	admin := asUser{env: append(slices.Clone(ada.env), "RUNG_TOKEN="+l.AdminToken)}
	spring := client.SeasonID{Game: "cycles", Slug: "spring"}

	admin.expect(t, 0, "south", "season", "apply", in("spring.toml"))
	ada.expect(t, 1, "\n    at act (broken.js:2", "submit", in("broken.js"))
	ada.expect(t, 0, "bytes: bot.js, way.js\n  Left out: node_modules/\n", "submit", in("scout"))

	// Her cache is empty. The ladder gives her the runtime and her own entry, and keeps the baseline to itself.
	match := l.URL + "/matches/" + l.AwaitMatches(t, spring, 1)[0].MatchID
	ada.expect(t, 1, "does not publish this entry", "conform", match)
	ada.expect(t, 0, "as recorded", "conform", match, in("south.zip"))

	ada.expect(t, 0, "", "play", "--season", spring.String(), "--out", dir, in("scout"), in("south.zip"))
	if replay := succeed(os.ReadFile(in("duel-2p-1.json"))); !bytes.Contains(replay, []byte(`"javascript":{"turn_ms":77`)) {
		t.Errorf("the match was not played on the season's terms: %.2000s", replay)
	}
}
