package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// callDistinct loads and calls a component whose code differs with n.
func callDistinct(t *testing.T, box *sandbox.Sandbox, n int32) {
	t.Helper()
	c, err := box.Load(t.Context(), "plugin", must(component.Wrap(handMade(wasm.Code{}.I32(n).Op(wasm.Drop)))))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if output, err := c.Call(t.Context(), "any", []byte("{}")); err != nil || string(output) != "0" {
		t.Fatalf("got %q, %v", output, err)
	}
}

func TestTheCompileCacheKeepsToItsSize(t *testing.T) {
	dir := t.TempDir()
	others := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(others, make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	box := must(sandbox.New(config.Sandbox{CacheDir: dir, CacheBytes: 512 << 10}))
	defer box.Close()
	for n := range int32(12) {
		callDistinct(t, box, n%10)
	}
	if kept := must(filepath.Glob(filepath.Join(dir, "*", "*"))); len(kept) != 4 {
		t.Errorf("there is room for 4 small files, and the cache holds %d", len(kept))
	}
	must(os.Stat(others))
}

func TestACacheThatTakesNoFileFailsNoComponent(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	box := must(sandbox.New(config.Sandbox{CacheDir: dir}))
	defer box.Close()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	callDistinct(t, box, 1)
}
