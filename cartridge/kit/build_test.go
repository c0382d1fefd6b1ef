package kit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// sourceFolder lays out a game around a ready component, so that nothing is
// compiled. A file with no content is left out.
func sourceFolder(t *testing.T, changes map[string]string) string {
	files := map[string]string{
		"cartridge.toml": "\ufeffgame = 'reversi'\r\nmodule = '" + testenv.Root(t, "cartridge/games/reversi/bundle/tb-reversi.wasm") + "'\r\n" +
			"[reference]\r\nseeds = [5]\r\nturns = [0, 900]\r\n",
		"boards/line.json": `{"id":"line","players":2,"rows":8,"cols":8,` +
			`"squares":["xo......","........","........","........","........","........","........","xoo....."]}`,
		"boards/notes.txt":                "not a board",
		"docs/rules.md":                   "# Rules",
		"baselines/packed.wasm":           "\x00asm",
		"baselines/net/model.onnx":        "graph",
		"baselines/net/manifest.json":     "{}",
		"baselines/net/train.py":          "pass",
		"baselines/internal/shared/go.go": "package shared",
	}
	dir := filepath.Join(t.TempDir(), "my game")
	for name, change := range changes {
		if more, ok := strings.CutPrefix(change, "+"); ok {
			change = more + "\n" + strings.TrimPrefix(files[name], "\ufeff")
		}
		files[name] = change
	}
	for name, content := range files {
		if content == "" {
			continue
		}
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestBuildFromAFolder(t *testing.T) {
	box, err := sandbox.New(config.Sandbox{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()

	bundle, err := kit.Build(t.Context(), box, nil, sourceFolder(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"baselines/net/manifest.json", "baselines/net/model.onnx", "baselines/packed.wasm", "cartridge.json", "docs/rules.md",
		"maps/line.json", "plugin.json", "plugin.toml", "reference/observations.json", "tb-reversi.wasm", "viz/engine.json", "viz/viz.js",
	}
	if !slices.Equal(bundle.Files(), want) || !slices.Equal(bundle.Baselines(), []string{"net", "packed"}) {
		t.Errorf("the bundle holds %v", bundle.Files())
	}
	if limits := bundle.Manifest.Limits.Boards; limits.Players != [2]int{2, 2} || limits.Sides != [2]int{8, 8} || limits.CellsMax != 64 {
		t.Errorf("the limits are %+v", limits)
	}
	// The match is two turns long, so its last live position stands in for turn 900.
	views, err := bundle.Observations()
	if text, _ := json.Marshal(views); err != nil || len(views) != 2 || !strings.Contains(string(views[1]), `"legal":[{"row":7,"col":3}]`) {
		t.Errorf("the reference observations are %s (%v)", text, err)
	}

	for _, c := range []struct{ file, change, want string }{
		{"cartridge.toml", "", "has no cartridge.toml"},
		{"cartridge.toml", "name = 'x'", "game is missing"},
		{"cartridge.toml", "+vresion = '2'", `unknown key "vresion"`},
		{"cartridge.toml", "game = 'My Game'", "cartridge.toml: MANIFEST_INVALID"},
		{"cartridge.toml", "game = '../x'", "must be a lower-case letter"},
		{"cartridge.toml", "+limits = { max_turns = 0 }", "limits.max_turns: INVALID"},
		{"cartridge.toml", "+head = { kind = 'units', outputt = 'policy' }", "outputt"},
		{"cartridge.toml", "+command = ['go', 'no-such-verb']", "unknown command"},
		{"cartridge.toml", "game = 'reversi'\nmodule = 'docs/rules.md'", "rules.md: "},
		{"boards/line.json", "", "has no boards"},
		{"boards/other.json", `{"id":"line","players":2}`, "must be named after it"},
		{"boards/bare.json", `{"id":"bare","players":2,"rows":8,"cols":8}`, "bare.json: MAP_BAD_SHAPE: the grid"},
		{"schemas/veiw.json", "{}", "the schemas are view.json and action.json"},
		{"schemas/view.json", "{\n]", "view.json:2:1: not JSON"},
		{"baselines/net/manifest.json", "", "manifest.json: no such file"},
	} {
		_, err := kit.Build(t.Context(), box, nil, sourceFolder(t, map[string]string{c.file: c.change}))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %q: got %v, want %s", c.file, c.change, err, c.want)
		}
	}
}
