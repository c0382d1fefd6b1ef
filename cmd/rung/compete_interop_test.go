//go:build interop

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

// competitor returns a function that runs a shell script in a folder of its
// own, with rung, Python and Rust on the PATH.
func competitor(t *testing.T) func(script string) string {
	dir := t.TempDir()
	path := []string{filepath.Dir(testenv.Tool(t, "py/bin/python")), filepath.Dir(testenv.Tool(t, "rust/bin/cargo")), os.Getenv("PATH")}
	env := append(os.Environ(), "PATH="+strings.Join(path, ":"), "RUNG=rung", "RUNG_HOME="+t.TempDir(), "ROOT="+testenv.Root(t),
		"PYTHONPATH="+testenv.Root(t, "tools", "python"), "PYTHONDONTWRITEBYTECODE=1", "PYTEST_ADDOPTS=-q -p no:cacheprovider --disable-warnings")
	return func(script string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s\n%v: %s", script, err, out)
		}
		return string(out)
	}
}

func TestInteropExports(t *testing.T) {
	t.Log(competitor(t)(`python -m pytest "$ROOT/cmd/rung/testdata/test_exports.py"`))
}

func TestInteropPython(t *testing.T) {
	t.Log(competitor(t)(`python -m pytest "$ROOT/tools/python/tests"`))
}

// These starters need the machine's own Python. Package starter plays the others.
func TestInteropStarters(t *testing.T) {
	sh := competitor(t)
	for game, rival := range map[string]string{"ants": "nano", "reversi": "quiet"} {
		flag := " --game " + game + " "
		sh("rung new bot --lang python" + flag + game + "-python")
		sh("rung new model" + flag + game + "; cd " + game +
			"; rung duel" + flag + rival + " " + rival + " --games 2 --play-all --max-turns 40 --out replays" +
			"; python train.py replays/*.json --views 50 --epochs 1; rung pack" + flag + "export.onnx --half; rung check" + flag + "entry")
		for _, seat := range []string{"'exec:python " + game + "-python/bot.py'", game + "/entry"} {
			if out := sh("rung play --json --max-turns 20" + flag + seat + " " + rival); strings.Count(out, `"strikes": 0`) != 2 {
				t.Errorf("%s in %s: %s", seat, game, out)
			}
		}
	}
}
