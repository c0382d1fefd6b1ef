//go:build interop

package starter

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

func useCompilers(t *testing.T) {
	testenv.Tool(t, "rust/lib/rustlib/wasm32-wasip1")
	path := []string{filepath.Dir(testenv.Tool(t, "py/bin/python-zig")), filepath.Dir(testenv.Tool(t, "rust/bin/cargo")), os.Getenv("PATH")}
	t.Setenv("PATH", strings.Join(path, string(os.PathListSeparator)))
	t.Setenv("WASI_SDK_PATH", "")
	t.Setenv("RUNG_HOME", testenv.Home())
	t.Setenv("CARGO_TARGET_DIR", t.TempDir()) // The crates that starters share are built once.
}

// The scripts of cmd/rung play the Go starters on every change.
func TestInteropCompiledStarters(t *testing.T) {
	useCompilers(t)
	quick := []string{"ants/c", "cycles/c", "reversi/c", "ants/cpp", "ants/rust"}
	for _, game := range builtins {
		for _, lang := range []string{"c", "cpp", "rust", "go"} {
			name := game.Slug + "/" + lang
			if os.Getenv("RUNG_LONG") == "" {
				if slices.Contains(quick, name) {
					t.Run(name, func(t *testing.T) { playsLikePython(t, game, lang, 25) })
				}
				continue
			}
			t.Run(name, func(t *testing.T) { playsLikePython(t, game, lang, 200) })
			t.Run(name+"/from the head", func(t *testing.T) { actions(t, game, started(t, changed(game.Bundle, nil), lang), 4) })
		}
	}
}

func TestInteropCompiledStartersAreNoCopies(t *testing.T) {
	useCompilers(t)
	headless := changed(builtins[0].Bundle, nil)
	headless.Manifest.Head = nil
	languages := []string{"c"}
	if os.Getenv("RUNG_LONG") != "" {
		languages = append(languages, "cpp", "rust", "go")
	}
	for _, lang := range languages {
		first := started(t, headless, lang).Wasm()
		if bytes.Equal(first, started(t, headless, lang).Wasm()) {
			t.Errorf("two starters in %s are one program", lang)
		}
		for _, path := range []string{os.TempDir() + "/", testenv.Root(t), "/.cargo/", "site-packages"} {
			if bytes.Contains(first, []byte(path)) {
				t.Errorf("the starter in %s holds the path %s", lang, path)
			}
		}
	}
}
