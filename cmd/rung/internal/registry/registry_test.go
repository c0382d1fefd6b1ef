package registry_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cmd/rung/internal/registry"
	"github.com/rung-ladder/rung/internal/digest"
)

// small is a game with no head. Its component is never run.
func small(t *testing.T) *cartridge.Bundle {
	plugin := "abi = 'orion:plugin@1.0.0'\nname = 'tb.nim'\nversion = '1'\n"
	for _, label := range []string{"worldgen", "observe", "step", "finish", "replay-decode"} {
		plugin += fmt.Sprintf("[[functions]]\nname = 'tb.nim.%s'\n", label)
	}
	return must(cartridge.New(map[string][]byte{
		"tb-nim.wasm":    []byte("\x00asm"),
		"plugin.toml":    []byte(plugin),
		"cartridge.json": []byte(`{"game":"nim","version":"1","abi":1}`),
	}))(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %s", err, part)
		}
	}
}

// openRegistry works in an empty folder that has this games.toml.
func openRegistry(t *testing.T, text string) (*registry.Registry, error) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("games.toml", []byte(text), 0o644))(t)
	return registry.Open(registry.Options{Home: "home", Builtins: games.Builtins()[:1]})
}

func TestRegistryFindsGames(t *testing.T) {
	r := must(openRegistry(t, "\ufeff[games.nim]\r\nname = 'Nim'\r\npath = 'my games\\nim'\r\n"+
		"head = { kind = 'choice', output = 'policy', legal = 'legal', choices = [{ take = 1 }, { take = 2 }] }\r\n"))(t)
	must(0, small(t).Save("my games/nim"))(t)
	if got := r.Slugs(); !slices.Equal(got, []string{"ants", "nim"}) {
		t.Errorf("the games are %v", got)
	}
	for name, want := range map[string]string{"": "Ants", "ANTS": "Ants", "nim": "Nim", "my games/nim": "nim"} {
		if got := must(r.Find(t.Context(), name))(t); got.Manifest.Name != want || (got.Terms().Head == nil) != (want == "nim") || (got.GivenHead() != nil) != (want == "Nim") {
			t.Errorf("%q is %s, with the head %v", name, got.Manifest.Name, got.Terms().Head)
		}
	}
	_, err := r.Find(t.Context(), "chess")
	wantError(t, err, "the games are ants, nim")

	_, err = registry.Open(registry.Options{File: "missing.toml"})
	wantError(t, err, "missing.toml")
}

func TestBadRegistries(t *testing.T) {
	for text, want := range map[string]string{
		"[games.nim]\npaht = 'x'":   `unknown key "games.nim.paht"`,
		"[game.nim]\npath = 'x'":    `unknown key "game.nim"`,
		"[games.nim]\npath = x":     "games.toml:2:",
		"[games.Nim]\npath = 'x'":   "games.Nim: a slug is",
		"[games.nim]\nrepo = 'a'":   "games.nim: needs a path, or all of",
		"[games.nim]\npath = 'x'":   "games.toml: games.nim: stat x",
		"[games.chess]\npath = '.'": "games.chess: .: BUNDLE_INVALID",
	} {
		r, err := openRegistry(t, text)
		if err == nil {
			_, err = r.Find(t.Context(), r.Slugs()[1])
		}
		wantError(t, err, want)
	}
}

func TestKeptEnginesOutliveTheirGames(t *testing.T) {
	r, old := must(openRegistry(t, ""))(t), small(t)
	for _, digest := range []string{old.Digest, "sha256:../../games"} {
		if _, err := r.FindEngine(t.Context(), "nim", digest); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", digest, err)
		}
	}
	must(0, r.Keep(old))(t)
	if got := must(r.FindEngine(t.Context(), "nim", old.Digest))(t); got.FilesDigest() != old.FilesDigest() {
		t.Error("another bundle came back")
	}
}

func TestFormerEnginesAreFoundOnANewMachine(t *testing.T) {
	r := must(registry.Open(registry.Options{Home: t.TempDir(), Builtins: games.Builtins()}))(t)
	for _, builtin := range games.Builtins() {
		if len(builtin.FormerEngines()) == 0 {
			t.Errorf("%s has no former engine", builtin.Slug)
		}
		for _, digest := range builtin.FormerEngines() {
			bundle, err := r.FindEngine(t.Context(), builtin.Slug, digest)
			if err != nil || bundle.Digest != digest || bundle.Slug != builtin.Slug {
				t.Errorf("%s, %s: %v", builtin.Slug, digest, err)
			}
		}
	}
}

func TestPinnedReleases(t *testing.T) {
	archive := must(small(t).Archive())(t)
	var asked []string
	download := func(_ context.Context, address, _ string) ([]byte, error) {
		if asked = append(asked, address); !strings.HasSuffix(address, "/nim.tar.gz") {
			return nil, errors.New("404")
		}
		return archive, nil
	}
	pin := func(file, archiveDigest, engine string) *registry.Registry {
		home := t.TempDir()
		text := fmt.Appendf(nil, "[games.nim]\nrepo = 'a/b'\nrelease = 'v1'\nartifacts = { file = %q, sha256 = %q }\nengine = %q", file, archiveDigest, engine)
		must(0, os.WriteFile(filepath.Join(home, "registry.toml"), text, 0o644))(t)
		return must(registry.Open(registry.Options{Home: home, Download: download}))(t)
	}
	right, wrong := digest.Of(archive), digest.Of(nil)
	r := pin("nim.tar.gz", right, small(t).Digest)
	must(r.Find(t.Context(), "nim"))(t)
	must(r.Find(t.Context(), "nim"))(t)
	if want := []string{"https://github.com/a/b/releases/download/v1/nim.tar.gz"}; !slices.Equal(asked, want) {
		t.Errorf("asked for %v, want %v", asked, want)
	}
	for want, pinned := range map[string][3]string{
		"not that of artifacts.sha256": {"nim.tar.gz", wrong, small(t).Digest},
		"not that of engine":           {"nim.tar.gz", right, wrong},
		"404":                          {"gone.tar.gz", right, wrong},
	} {
		_, err := pin(pinned[0], pinned[1], pinned[2]).Find(t.Context(), "nim")
		wantError(t, err, want)
	}
}
