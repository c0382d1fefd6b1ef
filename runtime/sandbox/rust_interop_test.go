//go:build interop

package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/pack"
)

func TestInteropProgramInRust(t *testing.T) {
	file := filepath.Join(t.TempDir(), "bot.wasm")
	rustc := exec.Command(testenv.Tool(t, "rust/bin/rustc"), "--edition=2024", "--target=wasm32-unknown-unknown", "--crate-type=cdylib",
		"-O", "-Ctarget-feature=+simd128", "-o", file, "testdata/bot.rs")
	if output, err := rustc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	binary := must(pack.Program(t.Context(), must(os.ReadFile(file))))
	bot := must(newSandbox(t, config.Sandbox{}).LoadProgram(t.Context(), binary))
	onWazero := must(newSandbox(t, config.Sandbox{Engine: "wazero"}).LoadProgram(t.Context(), binary))

	for views, want := range map[string]string{
		"turn,vectors,turn": "1,7fc00000 7,3",
		"spin,turn":         "!fuel,!fuel",
		"flood":             "!action_size",
		"eat,turn":          "!memory,!memory",
		"recurse":           "!trap",
		"exit,turn":         "!exit,!exit",
	} {
		got, fuel := converse(t, bot, briefTurns, strings.Split(views, ",")...)
		again, fuelAgain := converse(t, onWazero, briefTurns, strings.Split(views, ",")...)
		if strings.Join(got, ",") != want || !slices.Equal(got, again) || !slices.Equal(fuel, fuelAgain) {
			t.Errorf("%s: got %q for %d fuel, and %q for %d; want %s", views, got, fuel, again, fuelAgain, want)
		}
	}
}
