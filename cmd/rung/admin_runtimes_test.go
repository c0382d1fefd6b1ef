package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAMatchOnAnUploadedBuildConformsWithOnlyItsLadderInReach(t *testing.T) {
	l, ctx := somatest.Start(t, somatest.Options{Games: []string{"cycles"}}), t.Context()
	brief := map[string]any{"rules": map[string]any{"execution": map[string]any{"max_turns": 5}, "pairing": map[string]any{"burst": 0, "steady_cap": 0}}}
	season := l.Season(t, "cycles", brief, client.Shipped{Boards: []string{"duel-2p"}})
	file := slices.Concat(succeed(testenv.Fetcher().Get(ctx, fetch.QuickJS)), []byte("\x00\x02\x01x")) // With a custom section.
	build := digest.Of(file)
	noRegistry := httptest.NewServer(http.NotFoundHandler())
	defer noRegistry.Close()
	for name, value := range map[string]string{"RUNG_HOME": t.TempDir(), "RUNG_SERVER": l.URL, "RUNG_TOKEN": l.AdminToken, "npm_config_registry": noRegistry.URL} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("ours.wasm", file, 0o600))
	check(t, os.WriteFile("torn.wasm", file[:1000], 0o600))
	rung := inProcess(t)

	rung("admin runtimes upload notes.txt", `^$`, `notes.txt: a build is a .whl`)
	rung("admin runtimes upload torn.wasm", `^$`, `error: torn.wasm: .*RUNTIME_INVALID`)
	rung("admin runtimes upload ours.wasm", "accepted for javascript: "+build, ``)
	rung("admin runtimes use "+build+" "+season.String(), `^$`, `^$`)
	rung("admin runtimes", `(?s)wasi-python.*active, idle.*ours.wasm +`+build+` +accepted, ready.*torn.wasm.*refused: `, `^$`)

	bot := client.Files{Named: map[string][]byte{"bot.js": []byte(`export const act = () => ["N"];`)}}
	version := succeed(l.Admin.Submit(ctx, client.Submission{Game: season.Game, SubmissionTarget: client.SubmissionTarget{Model: "north"}, Files: bot}))
	version = succeed(l.Admin.AwaitVersion(ctx, version.VersionID, nil))
	check(t, os.WriteFile("bot.js", bot.Named["bot.js"], 0o600))
	check(t, os.WriteFile("replay.json", succeed(l.Admin.Replay(ctx, version.Trial.MatchID)), 0o600))
	t.Setenv("RUNG_SERVER", "")
	rung("conform replay.json bot.js", ``, `error: .*only the ladder that uses it has it`)
	t.Setenv("RUNG_SERVER", l.URL)
	rung("conform replay.json bot.js", `the entries play all . turns as recorded`, `^$`)
}
