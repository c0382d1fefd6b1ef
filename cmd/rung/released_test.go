//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/promise"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

var (
	closedSeason = client.SeasonID{Game: "cycles", Slug: "closed"}
	openSeason   = client.SeasonID{Game: "cycles", Slug: "open"}
)

// TestPromisedDataOpens opens what users stored under each schema that there has been.
// The folders of testdata/released are written once, and never edited.
func TestPromisedDataOpens(t *testing.T) {
	t.Parallel()
	migrations := succeed(os.ReadDir(testenv.Root(t, "internal", "store", "migrations")))
	schema, _, _ := strings.Cut(migrations[len(migrations)-1].Name(), "_")
	released := testenv.Root(t, "cmd", "rung", "testdata", "released")
	if _, err := os.Stat(filepath.Join(released, schema)); err != nil {
		if !promise.Recording() {
			t.Fatalf("%v; `make promises` writes it", err)
		}
		draft := t.TempDir()
		writeRelease(t, draft)
		check(t, os.CopyFS(filepath.Join(released, schema), os.DirFS(draft)))
	}
	for _, release := range succeed(os.ReadDir(released)) {
		t.Run(release.Name(), func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(filepath.Join(released, release.Name()))))
			openRelease(t, dir)
		})
	}
}

func openRelease(t *testing.T, dir string) {
	ctx, db := t.Context(), storetest.Empty(t)
	rungIn(t, dir, "cartridge", "verify", "cycles.tar.gz", "--key", "trust.key.pub")
	rungIn(t, dir, "verify", "replay.json", "--game", "cycles.tar.gz")
	rungIn(t, dir, "conform", "replay.json", "north.wasm", "--game", "cycles.tar.gz")
	rungIn(t, dir, "admin", "restore", "backup.zip", "--db", db.URL)

	token := succeed(readSecret(filepath.Join(dir, node.TokenFile)))
	url := spawn(t, "serve", "--data", dir, "--db", db.URL, "--listen", "127.0.0.1:0").printed(t, "Site and API")
	var answers map[string]any
	check(t, json.Unmarshal(succeed(os.ReadFile(filepath.Join(dir, "answers.json"))), &answers))
	correct(t, answers)
	for path, then := range answers {
		if lost := lostFrom(path, then, answerAt(t, url+path, token)); lost != "" {
			t.Error(lost)
		}
	}
	l := somatest.Ladder{Admin: client.New(url, client.Options{Token: token}), DB: db}
	succeed(l.Admin.SignIn(ctx, "ada", somatest.Password))
	bundle := succeed(cartridge.Open(filepath.Join(dir, "cycles.tar.gz")))
	if viewer, _ := bundle.File("viz/viz.js"); !bytes.Equal(viewer, succeed(l.Admin.CartridgeFile(ctx, bundle.Digest, "viz/viz.js"))) {
		t.Error("the stored viewer is not the bundle's")
	}

	l.Worker(t, "later")
	played := succeed(l.Admin.Season(ctx, openSeason)).MatchesPlayed
	succeed(l.Admin.ChangeSeason(ctx, openSeason, map[string]any{"fill": map[string]any{"enabled": true, "games": played + 2}}))
	l.AwaitMatches(t, openSeason, int(played)+2)
	rungIn(t, dir, "season", "audit", closedSeason.String(), "--server", url, "--token-file", node.TokenFile)
}

// corrections are the stored answers that were wrong, with their right values. A closed
// season said "provisional", and gave live figures beside those of its final table.
var corrections = map[string]map[string]any{
	"/v1/games/cycles/seasons/closed/standings": {
		"entries.0.provisional": false, "entries.0.mu": 27.34105264140308,
		"entries.1.provisional": false, "entries.1.mu": 27.34105264140308,
		"entries.2.provisional": false, "entries.2.mu": 20.317894717193838,
	},
	"/v1/games/cycles/seasons/closed/baselines": {
		"baselines.0.ratings.0.provisional": false, "baselines.0.ratings.0.rating": 27.34105264140308, "baselines.0.ratings.0.mu": 27.34105264140308,
		"baselines.1.ratings.0.provisional": false, "baselines.1.ratings.0.rating": 27.34105264140308, "baselines.1.ratings.0.mu": 27.34105264140308,
	},
	firstReleasedVersion: {
		"ratings.0.provisional": false, "ratings.0.rating": 20.317894717193838, "ratings.0.mu": 20.317894717193838,
	},
}

// firstReleasedVersion is among the answers of schema 5 alone.
const firstReleasedVersion = "/v1/versions/01a2b198-19f6-7d2e-9c08-4dc22e43836e"

// correct lays the corrections over the answers of schema 5.
func correct(t *testing.T, answers map[string]any) {
	if answers[firstReleasedVersion] == nil {
		return
	}
	for path, values := range corrections {
		for place, right := range values {
			steps, at := strings.Split(place, "."), answers[path]
			last := steps[len(steps)-1]
			for _, step := range steps[:len(steps)-1] {
				if list, ok := at.([]any); ok {
					at = list[succeed(strconv.Atoi(step))]
				} else {
					at = at.(map[string]any)[step]
				}
			}
			object := at.(map[string]any)
			if object[last] == right {
				t.Errorf("%s: %s needs no correction", path, place)
			}
			object[last] = right
		}
	}
}

// lostFrom names a value of then that now lacks. Objects may have gained fields.
func lostFrom(place string, then, now any) (lost string) {
	object, isObject := then.(map[string]any)
	list, isList := then.([]any)
	objectNow, _ := now.(map[string]any)
	listNow, _ := now.([]any)
	switch {
	case isObject && objectNow != nil:
		for key := range object {
			lost += lostFrom(place+"."+key, object[key], objectNow[key])
		}
	case isList && len(list) == len(listNow):
		for i := range list {
			lost += lostFrom(fmt.Sprintf("%s[%d]", place, i), list[i], listNow[i])
		}
	case !reflect.DeepEqual(then, now):
		lost = fmt.Sprintf("%s was %.200v and is %.200v\n", place, then, now)
	}
	return lost
}

// writeRelease runs a small ladder, and keeps its backup, data folder, bundle, a replay and its answers.
func writeRelease(t *testing.T, dir string) {
	l, ctx := startLadder(t, somatest.Options{}), t.Context()
	save := func(name string, data []byte) { check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600)) }

	shipped, files := somatest.Bundle(t, "cycles"), map[string][]byte{}
	for _, name := range shipped.Files() {
		if name != "baselines/surveyor.wasm" { // It would double the size.
			files[name], _ = shipped.File(name)
		}
	}
	bundle := succeed(cartridge.New(files)).Sign(l.Key)
	save("cycles.tar.gz", succeed(bundle.Archive()))
	uploaded := succeed(l.Admin.UploadCartridge(ctx, succeed(bundle.Archive())))
	succeed(l.Admin.AwaitCartridge(ctx, uploaded.EngineDigest))

	ada, rules := l.User(t, "ada"), map[string]any{"execution": map[string]any{"max_turns": 12}, "pairing": map[string]any{"burst": 2, "steady_cap": 0}}
	var version client.Version
	for _, id := range []client.SeasonID{closedSeason, openSeason} {
		l.Season(t, id.Game, map[string]any{"name": id.Slug, "rules": rules, "fill": map[string]any{"enabled": false}, "submissions_close_at": "2999-01-01T00:00:00Z"},
			client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger", "roamer"}})
		l.AwaitMatches(t, id, 2)
		if id == closedSeason {
			target, bot := client.SubmissionTarget{Model: "north"}, bottest.Bot{Answer: `["N"]`, Log: "north\n"}
			version = succeed(ada.Submit(ctx, client.Submission{Game: id.Game, SubmissionTarget: target, Files: client.Files{Program: bot.Wasm()}}))
			succeed(ada.AwaitVersion(ctx, version.VersionID, nil))
			succeed(l.Admin.AwaitGauntlet(ctx, id, succeed(l.Admin.StartGauntlet(ctx, id, client.GauntletPlan{Seeds: 1})).Number, nil))
			succeed(l.Admin.CloseSeason(ctx, id))
			l.DB.Await(t, "the close", func() bool { return succeed(l.Admin.Season(ctx, id)).State == "closed" })
		}
	}
	match := l.AwaitMatches(t, closedSeason, 2)[0].MatchID

	live := l.Admin.Arcade()
	project := succeed(live.CreateProject(ctx, succeed(script.ReadFolder(succeed(fs.Sub(examples.Files, "boxes"))))))
	var releases []arcade.Release
	l.DB.Await(t, "the game to be listed", func() bool { releases, _ = live.Releases(ctx, "gam_cartridge_cycles"); return releases != nil })
	table := succeed(live.CreateMatch(ctx, arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: releases[0].ID}}, ""))
	for _, seat := range table.Seats {
		succeed(live.SeatBot(ctx, table.ID, seat.ID, arcade.Bot{Baseline: "roamer"}))
	}
	l.DB.Await(t, "the live match", func() bool { return succeed(live.Match(ctx, table.ID)).Status == arcade.Completed })

	season, answers := "/v1/games/cycles/seasons/closed", map[string]any{}
	for _, path := range []string{
		season, season + "/standings", season + "/podium", season + "/log", season + "/maps", season + "/baselines", season + "/gauntlets/1",
		"/v1/matches?game=cycles&season=closed", "/v1/matches/" + match, "/v1/matches/" + match + "/replay", "/v1/matches/" + match + "/frames",
		"/v1/versions/" + version.VersionID, "/v1/trust-keys",
		"/arcade/v1/projects/" + project.ID, "/arcade/v1/matches/" + table.ID + "/replay", "/arcade/v1/matches/" + table.ID + "/rounds/1/verification",
	} {
		answers[path] = answerAt(t, l.URL+path, l.AdminToken)
	}
	delete(answers["/arcade/v1/matches/"+table.ID+"/replay"].(map[string]any), "createdAt") // It is the time of the export.
	save("answers.json", succeed(json.Marshal(answers)))
	save(node.TokenFile, []byte(l.AdminToken+"\n"))
	save(node.KeyFile, trustkey.EncodePrivate(l.Key))
	save("trust.key.pub", []byte(trustkey.EncodePublic(trustkey.Public(l.Key))))
	save(node.ConfigFile, []byte("[rates]\noff = true\n"))
	rungIn(t, dir, "admin", "backup", "backup.zip", "--db", l.DB.URL)

	save("north.wasm", bottest.Bot{Answer: `["N"]`}.Wasm())
	rungIn(t, dir, "play", "north.wasm", "roamer", "--game", "cycles.tar.gz", "--out", "played")
	check(t, os.Rename(succeed(filepath.Glob(filepath.Join(dir, "played", "*.json")))[0], filepath.Join(dir, "replay.json")), os.RemoveAll(filepath.Join(dir, "played")))
}

func rungIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := rungCommand(args...)
	cmd.Dir = dir
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, said)
	}
}

func answerAt(t *testing.T, url, token string) (answer any) {
	t.Helper()
	request := succeed(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	body := succeed(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s: %s", url, response.Status, bytes.TrimSpace(body))
	}
	check(t, json.Unmarshal(body, &answer))
	return answer
}
