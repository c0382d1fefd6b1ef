package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// addAGame runs the commands of docs/adding-a-game.md, as edit leaves them,
// against a server whose worker is apart from it.
func addAGame(t *testing.T, edit *strings.Replacer, tools ...string) {
	page, err := os.ReadFile(testenv.Root(t, "docs", "adding-a-game.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		script.Write(block[1])
	}

	ladder := startLadder(t, somatest.Options{NoWorker: true})
	ladder.Worker(t, "apart")
	shell := exec.CommandContext(t.Context(), "sh", "-exc", edit.Replace(script.String()))
	shell.Dir = t.TempDir()
	shell.Env = append(os.Environ(), "GOPROXY=off", "RUNG_HOME="+t.TempDir(), "RUNG_SERVER="+ladder.URL, "RUNG_TOKEN="+ladder.AdminToken,
		"PATH="+strings.Join(append(tools, os.Getenv("PATH")), string(filepath.ListSeparator)))
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, check := range regexp.MustCompile(`(?m)^(?:ok|skip) +([a-z-]+)  `).FindAllSubmatch(output, -1) {
		if !strings.Contains(string(page), "| `"+string(check[1])+"` |") {
			t.Errorf("the page does not list the check %s", check[1])
		}
	}

	matches := ladder.AwaitMatches(t, client.SeasonID{Game: "harvest", Slug: "first"}, 2)
	match := matches[len(matches)-1]
	frames, err := ladder.Anonymous.Frames(t.Context(), match.MatchID, 0, match.Turns)
	if err != nil || len(frames.Frames) != match.Turns+1 {
		t.Fatalf("a match of %d turns has %d frames, %v", match.Turns, len(frames.Frames), err)
	}
	var last struct {
		Done  bool
		Fruit []int
	}
	if err := json.Unmarshal(frames.Frames[match.Turns], &last); err != nil || !last.Done || len(last.Fruit) != 4 {
		t.Errorf("the last frame is %s, %v", frames.Frames[match.Turns], err)
	}
}

func TestAddingAGame(t *testing.T) {
	t.Parallel()
	addAGame(t, strings.NewReplacer("cd harvest\n", "cd harvest\ngo test\ntest -z \"$(gofmt -l .)\"\n"))
}
