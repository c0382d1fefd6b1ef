package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestACompetitorChoosesAndRetiresFromTheCommandLine(t *testing.T) {
	l := startLadder(t, somatest.Options{Games: []string{"cycles"}})
	rules := map[string]any{"execution": map[string]any{"max_turns": 10}, "pairing": map[string]any{"burst": 1, "steady_cap": 0}}
	l.Season(t, "cycles", map[string]any{"rules": rules}, client.Shipped{Boards: []string{"duel-2p"}})
	t.Setenv("RUNG_HOME", testenv.Home())
	t.Setenv("RUNG_SERVER", l.URL)
	t.Setenv("RUNG_TOKEN", l.AdminToken)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("north.wasm", bottest.Bot{Answer: `["N"]`}.Wasm(), 0o600); err != nil {
		t.Fatal(err)
	}
	rung := func(command, want string) {
		t.Helper()
		var out bytes.Buffer
		root := rootCommand()
		root.SetArgs(strings.Fields(command))
		root.SetOut(&out)
		root.SetErr(&out)
		if err := root.ExecuteContext(t.Context()); err != nil {
			out.WriteString("error: " + err.Error())
		}
		if !regexp.MustCompile(want).Match(out.Bytes()) {
			t.Fatalf("rung %s:\n%s\nwant %s", command, &out, want)
		}
	}
	newest := func() string { return succeed(l.Admin.MyVersions(t.Context(), client.Page{})).Versions[0].VersionID }

	rung("submit north.wasm", `north v1 is on the ladder`)
	first := newest()
	rung("entries final "+first, `^$`)
	rung("submit north.wasm", `Your final version is still north v1`)
	rung("entries final --undo "+first, `^$`)
	rung("entries", `north v1 +superseded +[-\d]`)

	second := newest()
	rung("entries retire "+second, `^$`)
	rung("entries bring-back "+second, `^$`)
	rung("entries", `north v2 +on_the_ladder`)
	rung("entries withdraw "+second, `^$`)
	rung("entries bring-back "+second, `error: .*v2 stays out: its owner withdrew it`)
}
