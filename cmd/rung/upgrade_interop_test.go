//go:build interop && unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// firstRelease is the commit of schema 5.
const firstRelease = "64323b5"

// TestUpgradeFromTheFirstRelease builds that release, which is too slow for every change.
func TestUpgradeFromTheFirstRelease(t *testing.T) {
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `mkdir source && git -C "$1" archive "$2" | tar -xC source && cd source && go build -o ../bin/rung ./cmd/rung`,
		"sh", testenv.Root(t), firstRelease)
	build.Dir = dir
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	t.Chdir(dir)
	today, then := os.Getenv("PATH"), filepath.Join(dir, "bin")+":"+os.Getenv("PATH")
	demo := client.SeasonID{Game: "cycles", Slug: "demo"}
	run := func(input string, args ...string) string {
		t.Helper()
		cmd := rungCommand(args...)
		cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Env, "RUNG_HOME="+filepath.Join(dir, "home"))
		said, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, said)
		}
		return string(said)
	}
	// up runs a ladder on the one data folder until it has played more matches than before.
	var played int64
	up := func() (p *process, url string) {
		p = spawn(t, "up", "--listen", "127.0.0.1:0")
		url = p.printed(t, "Site and API")
		testenv.Poll(t, "rated matches", func() bool {
			now := succeed(client.New(url, client.Options{}).Season(t.Context(), demo)).MatchesPlayed
			return now > played
		})
		return p, url
	}
	submit := func(model, answer string) {
		check(t, os.WriteFile(model+".wasm", bottest.Bot{Answer: answer}.Wasm(), 0o600))
		run("", "submit", model+".wasm", "--game", demo.Game)
	}

	t.Setenv("PATH", then)
	old, url := up()
	run(somatest.Password, "login", url, "--handle", "ada", "--sign-up")
	submit("rider", `["N"]`)
	run("", "play", "--game", demo.Game, "--board", "duel-2p", "--seed", "7", "rider.wasm", "hugger")
	played = succeed(client.New(url, client.Options{}).Season(t.Context(), demo)).MatchesPlayed
	old.signal(syscall.SIGINT)
	check(t, old.Wait())

	t.Setenv("PATH", today)
	run("", "verify", "replays/duel-2p-7.json")
	run("", "conform", "replays/duel-2p-7.json", "rider.wasm")
	_, url = up()

	t.Setenv("PATH", then)
	run(somatest.Password, "login", url, "--handle", "ada")
	submit("rider", `["S"]`)
	if entries := run("", "entries"); !strings.Contains(entries, "v1") || !strings.Contains(entries, "v2") {
		t.Errorf("the versions of both releases are not listed:\n%s", entries)
	}

	t.Setenv("PATH", today)
	run("", "season", "audit", demo.String(), "--server", url, "--token-file", filepath.Join(defaultData, node.TokenFile))
}
