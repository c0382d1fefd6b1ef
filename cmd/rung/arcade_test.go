//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// liveNodes starts a ladder, and `rung serve` on its database as a process that can be killed.
func liveNodes(t *testing.T, games ...string) (db storetest.Database, survivor, victim *client.Arcade, kill func()) {
	ladder := startLadder(t, somatest.Options{Games: games, Configure: func(c *config.File) { c.Arcade.LocalActors = true }})
	data := t.TempDir()
	config := "[arcade]\nlocal_actors = true\n[rates]\noff = true\n[sandbox]\ncache_dir = '" + testenv.CacheDir() + "'\n"
	check(t, os.WriteFile(filepath.Join(data, node.ConfigFile), []byte(config), 0o600))
	serve := exec.CommandContext(t.Context(), "rung", "serve", "--data", data, "--db", ladder.DB.URL, "--listen", "127.0.0.1:0")
	output, err := serve.StdoutPipe()
	serve.Stderr = serve.Stdout
	check(t, err, serve.Start())
	kill = func() { _, _ = serve.Process.Kill(), serve.Wait() }
	t.Cleanup(kill)
	url := ""
	for lines := bufio.NewScanner(output); url == "" && lines.Scan(); {
		t.Log(lines.Text())
		url = regexp.MustCompile(`http://127.0.0.1:\d+`).FindString(lines.Text())
	}
	ann := client.Options{Token: "local:ann"}
	return ladder.DB, client.NewArcade(ladder.URL+"/arcade", ann), client.NewArcade(url+"/arcade", ann), kill
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// startLive opens a match on one node, and takes both its seats through another.
// The session is of the first seat that can move.
func startLive(t *testing.T, db storetest.Database, owner, other *client.Arcade, game, configuration string) (arcade.Match, *client.LiveSession) {
	ctx := t.Context()
	var releases []arcade.Release
	db.Await(t, "the game to be listed", func() bool {
		releases, _ = owner.Releases(ctx, game)
		return releases != nil
	})
	match, err := owner.CreateMatch(ctx, arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: releases[0].ID, Configuration: json.RawMessage(configuration)}}, "")
	check(t, err)
	for _, seat := range match.Seats {
		_, err := other.Claim(ctx, match.ID, seat.ID, arcade.Claim{ControllerID: "ann"})
		check(t, err)
	}
	mover := match.Seats[0].ID
	if seen, _ := other.Observe(ctx, match.ID, mover); len(seen.LegalActions) == 0 {
		mover = match.Seats[1].ID
	}
	session, err := other.Connect(ctx, match.ID, arcade.NewSession{Mode: "control", SeatID: mover, ControllerID: "ann"})
	check(t, err)
	t.Cleanup(func() { session.Close() })
	return match, session
}

func nextFrame(t *testing.T, session *client.LiveSession, kind string, payload any) {
	t.Helper()
	for {
		frame, err := session.Next(t.Context())
		if check(t, err); frame.Type == kind {
			check(t, json.Unmarshal(frame.Payload, payload))
			return
		}
	}
}

func awaitTakeover(t *testing.T, db storetest.Database, survivor *client.Arcade, id string) (match arcade.Match) {
	db.Await(t, "the takeover", func() bool {
		match, _ = survivor.Match(t.Context(), id)
		return match.OwnershipEpoch == 2
	})
	return match
}

func TestAnAcknowledgedMoveSurvivesItsNodesDeath(t *testing.T) {
	db, survivor, victim, kill := liveNodes(t, "reversi")
	match, session := startLive(t, db, victim, survivor, "gam_cartridge_reversi", `{}`)
	var seen arcade.Observation
	var result arcade.Result
	nextFrame(t, session, "observation.full", &seen)
	action := session.Action(0, seen.LegalActions[0])
	check(t, session.Submit(t.Context(), action))
	nextFrame(t, session, "action.result", &result)
	kill()

	if after := awaitTakeover(t, db, survivor, match.ID); after.StateSequence != 1 || after.Seats[0].Status != arcade.SeatDisconnected {
		t.Errorf("after the takeover: %+v", after)
	}
	again, err := survivor.Move(t.Context(), match.ID, action.SeatID, arcade.Move{ActionID: action.ActionID, Payload: action.Payload})
	if check(t, err); result.Disposition != arcade.Accepted || again.Disposition != arcade.Duplicate {
		t.Errorf("the move gave %+v, and then %+v", result, again)
	}
}

func TestArcadeFromTheTerminal(t *testing.T) {
	ladder := startLadder(t, somatest.Options{Games: []string{"reversi"}})
	t.Setenv("ARCADE_API_URL", ladder.URL+"/arcade")
	t.Setenv("ARCADE_TOKEN", ladder.AdminToken)
	t.Chdir(t.TempDir())
	rung := func(line string) string {
		t.Helper()
		var output bytes.Buffer
		root := rootCommand()
		root.SetOut(&output)
		root.SetArgs(strings.Fields("arcade " + line))
		check(t, root.ExecuteContext(t.Context()))
		return output.String()
	}
	find := func(pattern, line string) string {
		t.Helper()
		output := rung(line)
		found := regexp.MustCompile(pattern).FindString(output)
		if found == "" {
			t.Fatalf("%s printed no %s:\n%s", line, pattern, output)
		}
		return found
	}
	ladder.DB.Await(t, "Reversi to be listed", func() bool { return strings.Contains(rung("games search REVERSI"), "gam_cartridge_reversi") })
	find(`matches:play`, "doctor")
	find(`arc_\S+`, "keys create bot")

	match := find(`mat_\w+`, `matches create --release gam_cartridge_reversi --configuration {"maxTurns":6}`)
	find(`bot:random`, "matches bot "+match+" 2 --baseline random")
	find(`"completed"`, "play "+match)
	find(`finalStateHash`, "replay show "+match)
	find(`Verified`, "replay verify "+match)

	rung("init")
	project := find(`prj_\w+`, "projects create --file arcade.json")
	find(`"revision": 2`, "projects update "+project+" --file arcade.json --revision 1")
	playtest := find(`brn_\w+`, "browser-run create "+project)
	check(t, os.WriteFile("step.json", []byte(`{"step":0,"observation":{"state":{},"actions":[{"id":"go","label":"Go"}]}}`), 0o600))
	find(`"actionId": "go"`, "browser-run decide "+playtest+" --file step.json")
}
