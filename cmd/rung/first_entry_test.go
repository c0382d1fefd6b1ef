package main

import (
	"errors"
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

// warmHome returns a folder for RUNG_HOME with no login in it, which shares the suite's fetched and compiled runtimes.
func warmHome(t *testing.T) string {
	home := t.TempDir()
	for folder, shared := range map[string]string{"compiled": testenv.CacheDir(), "fetched": filepath.Join(testenv.CacheDir(), "fetched")} {
		if err := errors.Join(os.MkdirAll(shared, 0o750), os.Symlink(shared, filepath.Join(home, folder))); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

// TestFirstEntry does what docs/first-entry.md says.
func TestFirstEntry(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Root(t, "docs", "first-entry.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```(sh|python)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "python" {
			block[2] = "cat > wanderer.py <<'END'\n" + block[2] + "END\n"
		}
		script.WriteString(block[2])
	}

	ladder := startLadder(t, somatest.Options{Games: []string{"ants"}})
	settings := map[string]any{"rules": map[string]any{"execution": map[string]any{"max_turns": 20}}}
	ladder.Season(t, "ants", settings, client.Shipped{Boards: []string{"basic-tiny-2p"}, Baselines: []string{"nano"}})

	shell := exec.CommandContext(t.Context(), "sh", "-exc", strings.ReplaceAll(script.String(), "http://127.0.0.1:8080", ladder.URL))
	shell.Dir, shell.Stdin = t.TempDir(), strings.NewReader("a long walk through\n")
	shell.Env = append(os.Environ(), "GOPROXY=off", "RUNG_HOME="+warmHome(t), "RUNG_SERVER="+ladder.URL, "RUNG_TOKEN=")
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	_, listed, _ := strings.Cut(string(output), "+ rung entries")
	for _, name := range []string{"my-bot", "forager", "learner"} {
		if !regexp.MustCompile(name + ` v1 +on_the_ladder`).MatchString(listed) {
			t.Errorf("%s is not on the ladder:\n%s", name, listed)
		}
	}
}
