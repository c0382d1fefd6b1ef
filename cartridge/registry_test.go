package cartridge_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/digest"
)

// openRegistry works in an empty folder that has this games.toml.
func openRegistry(t *testing.T, text string) (*cartridge.Registry, error) {
	t.Chdir(t.TempDir())
	t.Setenv("RUNG_REGISTRY", "")
	t.Setenv("TINYBRAINS_REGISTRY", "")
	must(0, os.WriteFile("games.toml", []byte(text), 0o644))(t)
	return cartridge.OpenRegistry("home", games.Builtins()[0])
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

	t.Setenv("TINYBRAINS_REGISTRY", "missing.toml")
	_, err = cartridge.OpenRegistry("home")
	wantError(t, err, "$TINYBRAINS_REGISTRY", "missing.toml")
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

// releases stands in for GitHub, with no network.
type releases struct {
	archive []byte
	asked   []string
}

func (r *releases) RoundTrip(request *http.Request) (*http.Response, error) {
	r.asked = append(r.asked, request.URL.String())
	response := httptest.NewRecorder()
	if !strings.HasSuffix(request.URL.Path, "/nim.tar.gz") {
		response.WriteHeader(http.StatusNotFound)
	}
	_, err := response.Write(r.archive)
	return response.Result(), err
}

func TestPinnedReleases(t *testing.T) {
	server := &releases{archive: archive(t, "")}
	right, wrong := digest.Of(server.archive), digest.Of(nil)
	pin := func(file, archiveDigest, engine string) *cartridge.Registry {
		r := must(openRegistry(t, fmt.Sprintf("[games.nim]\nrepo = 'a/b'\nrelease = 'v1'\nartifacts = { file = %q, sha256 = %q }\nengine = %q",
			file, archiveDigest, engine)))(t)
		r.Client = &http.Client{Transport: server}
		return r
	}
	r := pin("nim.tar.gz", right, small(t).Digest)
	must(r.Find(t.Context(), "nim"))(t)
	must(r.Find(t.Context(), "nim"))(t)
	if want := []string{"https://github.com/a/b/releases/download/v1/nim.tar.gz"}; !slices.Equal(server.asked, want) {
		t.Errorf("asked for %v, want %v", server.asked, want)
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
