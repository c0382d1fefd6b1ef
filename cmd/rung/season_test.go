package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAnOrganiserRunsASeasonFromTheCommandLine(t *testing.T) {
	l, dir := startLadder(t, somatest.Options{Games: []string{"cycles"}}), t.TempDir()
	t.Setenv("RUNG_HOME", testenv.Home())
	t.Setenv("RUNG_SERVER", l.URL)
	t.Setenv("RUNG_TOKEN", l.AdminToken)
	t.Chdir(dir)
	board, _ := somatest.Bundle(t, "cycles").Board("pillars-2p")
	const winter = "game = 'cycles'\nname = 'Winter'\nsubmissions_close_at = 2999-01-01\n"
	for name, body := range map[string][]byte{
		"twice.toml":           []byte(winter + "boards = ['secret boards']\nhidden_boards = ['pillars-2p']"),
		"mixed.toml":           []byte(winter + "boards = ['duel-2p', 'solo-1p']"),
		"secret boards/a.json": board.JSON,
		"north.wasm":           bottest.Bot{Answer: `["N"]`}.Wasm(),
		"spring.toml": []byte(`
			game = "cycles"
			preset = "contest"
			name = "Spring"
			submissions_close_at = 2999-06-01T17:00:00Z
			boards = ["duel-2p"]
			hidden_boards = ['secret boards']
			baselines = ["hugger", "north.wasm"]
			rules.execution.max_turns = 10
			rules.pairing = { burst = 2, steady_cap = 0 }
			fill.enabled = false`),
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, body, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	season := func(command, want string) {
		t.Helper()
		var out bytes.Buffer
		root := rootCommand()
		root.SetArgs(append([]string{"season"}, strings.Fields(command)...))
		root.SetOut(&out)
		root.SetErr(&out)
		if err := root.ExecuteContext(t.Context()); err != nil {
			out.WriteString("error: " + err.Error())
		}
		if !regexp.MustCompile(want).Match(out.Bytes()) {
			t.Fatalf("season %s:\n%s\nwant %s", command, &out, want)
		}
	}

	season("apply twice.toml", `^error: hidden_boards: pillars-2p is in boards too`)
	season("apply mixed.toml", `^error: the board solo-1p: map_seats_differ`)
	season("boards cycles/winter", `^error: unknown_season`)
	season("apply spring.toml --entries 100", `(?s)^Created cycles/spring: open.*board pillars-2p.*baseline north.*100 games for 100 entries is 5000 matches, and costs at most 15.3 core-hours`)
	id := client.SeasonID{Game: "cycles", Slug: "spring"}
	match := l.AwaitMatches(t, id, 2)[0]
	season("apply spring.toml", `^Updated cycles/spring.*\nA round.*at the pace of`)
	spring := string(succeed(os.ReadFile("spring.toml")))
	late := strings.NewReplacer(`boards = ["duel-2p"]`, "", "'secret boards'", "'duel-2p'").Replace(spring)
	check(t, os.WriteFile("late.toml", []byte(late), 0o600))
	season("apply late.toml", `^error: the board duel-2p: map_exists.*has been public`)
	season("list", `cycles/spring +open`)
	season("boards cycles/spring", `pillars-2p +2 +accepted +true +true +0 +it is kept for the finals, and none are planned`)
	season("baselines add cycles/spring third swerver", `^$`)
	season("baselines disable cycles/spring third", `^$`)
	season("baselines cycles/spring", `third +model +nano +disabled`)
	season("extend cycles/spring 2000-01-01T00:00:00Z", `error: deadline_past`)
	season("rounds start cycles/spring --games 3 --at 2998-01-01T00:00:00Z", `^$`)
	season("rounds cancel cycles/spring 1", `^$`)
	season("rounds cycles/spring", `1 +round +cancelled`)
	season("void cycles/spring --reason test "+match.MatchID, `Voided 1 matches`)
	entry := l.User(t, "ada")
	version, err := entry.Submit(t.Context(), client.Submission{Game: "cycles", SubmissionTarget: client.SubmissionTarget{Model: "mine"}, Files: somatest.Files(t, "cycles", "roamer")})
	if err == nil {
		_, err = entry.AwaitVersion(t.Context(), version.VersionID, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	season("gauntlet cycles/spring --seeds 1", `Gauntlet 1 has 4 matches.\nparticipant_id,.*\n,ada,,mine,1,`)
	season("disqualify --reason copied "+version.VersionID, `^$`)
	season("versions cycles/spring", `ada +mine v1 .* disqualified`)
	season("disqualify --entry --reason again "+version.VersionID, `^$`)
	season("disqualify cycles/spring ada --reason rude", `^$`)
	season("disqualified cycles/spring", `(?s)version +ada +mine v1 +copied.*entry +ada +mine +again.*participant +ada +rude`)
	season("gauntlet cycles/spring 1", `,disqualified,mine v1 is disqualified: copied; `)
	season("reinstate cycles/spring "+succeed(l.Admin.Disqualifications(t.Context(), id))[2].DisqualificationID, `^$`)
	season("copies cycles/spring", `^SENT BY`)
	season("rounds cut-short cycles/spring --yes", `error: no_finals`)
	_, err = l.DB.Pool.Exec(t.Context(), `UPDATE seasons SET submissions_close_at = '2001-01-01', submissions_open_at = '2000-01-01',
		spec = (spec::jsonb || '{"submissions_open_at": "2000-01-01T00:00:00Z", "submissions_close_at": "2001-01-01T00:00:00Z"}')::json`)
	check(t, err)
	season("rounds finals cycles/spring --games 100000", `^$`)
	l.DB.Await(t, "the finals", func() bool {
		rounds := succeed(l.Admin.Rounds(t.Context(), id))
		return rounds[1].Progress != nil && rounds[1].Progress.Played > 0
	})
	season("close cycles/spring", `^The season closes when its finals are over: \d+ of 100000 matches played`)
	season("rounds cut-short cycles/spring", `error: not_confirmed.*of 100000 matches.*--yes`)
	season("rounds cycles/spring", `2 +finals +running.* of 100000 matches played`)
	season("rounds cut-short cycles/spring --yes", `^$`)
	season("close cycles/spring --wait", `^cycles/spring is closed.*rung season standings cycles/spring\n$`)
	season("standings cycles/spring", `^The finals: .*then cut short.*\nRANK.*MATCHES +IN THE FINALS\n`)
	season("standings cycles/spring --csv", `^rank,rank_low.*,finals_matches\n1,1,.*,\d+\n2,.*,\d+\n$`)
	season("audit cycles/spring", `(?s)final standings.*The audit is clean`)
}
