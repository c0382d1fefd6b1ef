//go:build interop

package kit_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
)

func run(t *testing.T, dir, name string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Stderr = dir, &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, output, &complaints)
	}
	return output
}

func TestInteropBuiltinGames(t *testing.T) {
	box := newSandbox(t, config.Sandbox{})
	for _, builtin := range games.Builtins() {
		t.Run(builtin.Slug, func(t *testing.T) {
			game := must(cartridge.Load(t.Context(), box, must(cartridge.Read(builtin.Files))))
			report := append(must(kit.Test(t.Context(), game)), must(kit.Lint(t.Context(), "../games/"+builtin.Slug, os.Environ())))
			if len(named(report, kit.Passed)) != len(report) {
				t.Errorf("%v; skipped: %q", report.Err(), named(report, kit.Skipped))
			}

			file := filepath.Join(t.TempDir(), "game.wasm")
			if err := os.WriteFile(file, game.Component(), 0o600); err != nil {
				t.Fatal(err)
			}
			run(t, ".", testenv.Tool(t, "bin/wasm-tools"), "validate", file)

			opening := fmt.Sprintf(`{"seeds":[7],"map":%s}`, game.Boards()[0].JSON)
			for input, want := range map[string][]byte{opening: must(game.Call(t.Context(), "worldgen", []byte(opening))), "{}": []byte("NO_SEEDS")} {
				got := run(t, ".", testenv.Tool(t, "py/bin/python"), "testdata/call.py", file, "tb."+game.Slug+".worldgen", input)
				if !bytes.Equal(got, want) {
					t.Errorf("wasmtime's component API gives %.200s, want %.200s", got, want)
				}
			}
		})
	}
}
