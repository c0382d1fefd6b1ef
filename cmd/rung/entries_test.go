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
	rules := map[string]any{"execution": map[string]any{"max_turns": 10}, "pairing": map[string]any{"burst": 1, "steady_cap": 0, "forfeit_strikes": 1}}
	l.Season(t, "cycles", map[string]any{"rules": rules}, client.Shipped{Boards: []string{"duel-2p"}})
	t.Setenv("RUNG_HOME", testenv.Home())
	t.Setenv("RUNG_SERVER", l.URL)
	t.Setenv("RUNG_TOKEN", l.AdminToken)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("north.wasm", bottest.Bot{Answer: `["N"]`}.Wasm(), 0o600); err != nil {
		t.Fatal(err)
	}
	rung := func(command, want string) []string {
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
		return regexp.MustCompile(want).FindStringSubmatch(out.String())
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

	for name, answer := range map[string]string{"wordy": `["N","N"]`, "lower": `["n"]`} { // A warning, and a forfeit.
		check(t, os.WriteFile(name+".wasm", bottest.Bot{Answer: answer}.Wasm(), 0o600))
		offer := `trial of ` + name + ` v1, run: rung (entries log \S+ 0)`
		rung(rung("submit "+name+".wasm --server "+l.URL, offer+` --server `+l.URL)[1], `the seat wrote: `+regexp.QuoteMeta(answer))
		rung("entries", offer+`\n`)
	}

	ada := signUp(t, l, "ada")
	token := succeed(ada.CreateToken(t.Context(), client.NewToken{Name: "as from login", Scopes: []string{"read", "submit"}}))
	ada.env = append(ada.env, "RUNG_TOKEN="+token.Token)
	ada.expect(t, 1, "--token-file rung-data/admin.token", "season", "close", "cycles/test")
	rung("season close cycles/test", `^cycles/test (is closed|takes no more entries)`)
}
