package cartridge_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
)

// smallFiles is a bundle as TinyBrains lays one out. Its component is never run.
func smallFiles() map[string][]byte {
	plugin := "abi = \"orion:plugin@1.0.0\"\nname = \"tb.nim\"\nversion = \"1\"\n"
	for _, label := range []string{"worldgen", "observe", "step", "finish", "replay-decode"} {
		plugin += fmt.Sprintf("[[functions]]\nname = \"tb.nim.%s\"\n[[functions.input_fields]]\nname = \"x\"\nkind = \"any\"\n", label)
	}
	return map[string][]byte{
		"tb-nim.wasm":    []byte("\x00asm"),
		"plugin.toml":    []byte(plugin),
		"cartridge.json": []byte(`{"game":"nim","version":"1","abi":1,"other_hosts":true,` + "\n" + `"limits":{"turn_ms":20,"boards":{"players":[2,4]}}}`),
		"maps/heap.json": []byte(`{"id":"heap","players":2}`),
		"viz/viz.js":     []byte("export {}"),
	}
}

func small(t *testing.T) *cartridge.Bundle { return must(cartridge.New(smallFiles()))(t) }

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

func TestManifestDefaults(t *testing.T) {
	b := small(t)
	terms := b.Terms()
	got := fmt.Sprintln(b.Manifest.Name, b.Manifest.Symmetric, terms.MaxTurns, terms.Work, terms.AdapterOps, terms.StrikeCeiling, len(b.Boards()))
	if want := "nim true 1000 200000000 1000000 5 1\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryProblemOfTheManifestsIsReportedByPath(t *testing.T) {
	files := smallFiles()
	files["cartridge.json"] = []byte(`{"game":"nim","abi":2,"limits":{"max_turns":0,"boards":{"sides":[9,3]}},
		"head":{"kind":"hat"},"maps":[{"id":"a","players":2,"sha256":"abc"}],"about":{"links":[{"label":"x","href":"javascript:1"}]}}`)
	files["plugin.toml"] = []byte(`abi = "orion:plugin@2.0.0"
name = "tb.nim"
version = " "
colour = "red"
component = "../a.wasm"
functions = [
  { name = "tb.nim.replay_decode" },
  { name = "tb.nim.step", input_fields = [{ name = "output", kind = "text" }, { name = "a", kind = "any", template_at = true, resolvable = true }] },
  { name = "tb.nim.step" },
]`)
	_, err := cartridge.New(files)
	refused, ok := refusal.As(err)
	if !ok {
		t.Fatal(err)
	}
	var got []string
	for _, p := range refused.Problems {
		got = append(got, p.Path+" "+p.Code)
	}
	want := []string{
		"version REQUIRED", "abi INVALID", "limits.max_turns INVALID", "limits.boards.sides INVALID", "head INVALID",
		"maps[0].sha256 INVALID", "about.links[0].href INVALID",
		"colour INVALID", "abi INVALID", "version INVALID", "component INVALID", "functions[0].name INVALID",
		"functions[1].input_fields[0].name INVALID", "functions[1].input_fields[0].kind INVALID",
		"functions[1].input_fields[1].resolvable INVALID", "functions[2].name DUPLICATE_FIELD",
		"functions REQUIRED", "functions REQUIRED", "functions REQUIRED", "functions REQUIRED",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestBadBundles(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"tb-nim.wasm", "", "BUNDLE_INVALID: there is no .wasm component"},
		{"cartridge.json", "", "BUNDLE_INVALID: there is no cartridge.json"},
		{"plugin.toml", "", "plugin.toml: REQUIRED: the bundle has neither"},
		{"cartridge.json", "{\n,}", "MANIFEST_INVALID: cartridge.json:2:1: not JSON"},
		{"cartridge.json", `{"game":"go","version":"1","abi":1}`, `plugin.toml: name: INVALID: must be "tb.go"`},
		{"cartridge.json", strings.Repeat("[", 1e5), "MANIFEST_INVALID"},
		{"cartridge.json", strings.Repeat(" ", 1<<20+1), "larger than 1 MiB"},
		{"plugin.toml", "abi = ", "plugin.toml:1:"},
		{"plugin.toml", "a = " + strings.Repeat("[", 1e5), "MANIFEST_INVALID"},
		{"plugin.json", `{"abi":"orion:plugin@1.0.0","name":"tb.nim","version":"2","functions":[{"name":"tb.nim.step"}]}`, "differs from plugin.toml"},
		{"maps/heap.json", `{"id":"pile","players":2}`, `its id is "pile"`},
		{"VIZ/viz.js", "x", "only by letter case"},
	} {
		files := smallFiles()
		if files[c.file] = []byte(c.content); c.content == "" {
			delete(files, c.file)
		}
		_, err := cartridge.New(files)
		wantError(t, err, c.want)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	files := smallFiles()
	for _, name := range []string{"cartridge.json", "plugin.toml", "maps/heap.json"} {
		files[name] = []byte("\ufeff" + strings.ReplaceAll(string(files[name]), "\n", "\r\n") + "\r\n")
	}
	got, clean := must(cartridge.New(files))(t), small(t)
	if !reflect.DeepEqual(got.Terms(), clean.Terms()) || !bytes.Equal(got.Boards()[0].JSON, clean.Boards()[0].JSON) || got.FilesDigest() == clean.FilesDigest() {
		t.Error("the files must read the same, and their digest must still be over their bytes")
	}
}

// archive packs the small bundle under a prefix, and then any further entries.
func archive(t *testing.T, prefix string, more ...tar.Header) []byte {
	var out bytes.Buffer
	zipped := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))(t)
	entries := tar.NewWriter(zipped)
	for name, data := range smallFiles() {
		must(0, entries.WriteHeader(&tar.Header{Name: prefix + name, Size: int64(len(data))}))(t)
		must(entries.Write(data))(t)
	}
	for _, header := range more {
		must(0, entries.WriteHeader(&header))(t)
		must(io.CopyN(entries, zeros{}, header.Size))(t)
	}
	must(0, errors.Join(entries.Close(), zipped.Close()))(t)
	return out.Bytes()
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

func TestArchivesAsPeopleMakeThem(t *testing.T) {
	for how, data := range map[string][]byte{
		"by Rung":           must(small(t).Archive())(t),
		"of .":              archive(t, "./", tar.Header{Name: "./", Typeflag: tar.TypeDir}),
		"with a top folder": archive(t, "my game/dist/"),
		"on macOS": archive(t, "dist/", tar.Header{Name: "._dist", Size: 9}, tar.Header{Name: "dist/._a.wasm", Size: 9},
			tar.Header{Name: "dist/.DS_Store"}, tar.Header{Name: "__MACOSX/dist/x"}),
	} {
		if got := must(cartridge.ReadArchive(data))(t); got.FilesDigest() != small(t).FilesDigest() {
			t.Errorf("an archive made %s holds %v", how, got.Files())
		}
	}
}

func TestBadArchives(t *testing.T) {
	sound := archive(t, "")
	many := make([]tar.Header, 4096)
	for i := range many {
		many[i].Name = fmt.Sprint("f", i)
	}
	for want, data := range map[string][]byte{
		"not a .tar.gz":          []byte("version https://git-lfs"),
		"a zip file":             []byte("PK\x03\x04"),
		"cut short":              sound[:len(sound)-3],
		`"../x" is not a`:        archive(t, "", tar.Header{Name: "../x"}),
		`"/etc/x" is not a`:      archive(t, "", tar.Header{Name: "/etc/x"}),
		"has a backslash":        archive(t, "", tar.Header{Name: `a\x`}),
		"is a link":              archive(t, "", tar.Header{Name: "x", Typeflag: tar.TypeSymlink, Linkname: "y"}),
		"appears twice":          archive(t, "", tar.Header{Name: "plugin.toml"}),
		"under a path that is a": archive(t, "", tar.Header{Name: "plugin.toml/x"}),
		"more than 4096 files":   archive(t, "", many...),
		"hold more than 128 MiB": archive(t, "", tar.Header{Name: "x", Size: 128 << 20}),
		"expands to more than":   archive(t, "", tar.Header{Name: ".x", Size: 161 << 20}),
	} {
		_, err := cartridge.ReadArchive(data)
		wantError(t, err, "BUNDLE_INVALID", want)
	}
}

func TestSaveReplacesOnlyABundle(t *testing.T) {
	dir, b := filepath.Join(t.TempDir(), "my dist"), small(t)
	must(0, b.Sign(testKey(1)).Save(dir))(t)
	for _, name := range []string{dir, dir + ".tar.gz"} {
		must(0, b.Save(name))(t)
		if got := must(cartridge.Open(name))(t); !slices.Equal(got.Files(), b.Files()) {
			t.Errorf("%s holds %v", name, got.Files())
		}
	}
	notes := filepath.Join(dir, "notes.txt")
	must(0, os.WriteFile(notes, nil, 0o644))(t)
	wantError(t, b.Save(dir), "holds notes.txt")
	wantError(t, b.Save(filepath.Dir(dir)), "neither empty nor a bundle")
	must(os.Stat(notes))(t)

	// A bundle may bring files of its own, and is signed where it lies.
	must(0, must(cartridge.Open(dir))(t).Sign(testKey(1)).Save(dir))(t)
	must(os.Stat(notes))(t)
}

func testKey(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
}

func TestSignatures(t *testing.T) {
	trusted := []ed25519.PublicKey{testKey(2).Public().(ed25519.PublicKey), testKey(1).Public().(ed25519.PublicKey)}
	signed := small(t).Sign(testKey(1))
	files := map[string][]byte{}
	for _, name := range signed.Files() {
		files[name], _ = signed.File(name)
	}
	if signature := must(base64.StdEncoding.DecodeString(string(files["tb-nim.wasm.sig"])))(t); !ed25519.Verify(trusted[1], []byte(signed.Digest), signature) {
		t.Error("the component's signature is not over its digest string")
	}
	verify := func(name string, content []byte) error {
		changed := maps.Clone(files)
		if changed[name] = content; content == nil {
			delete(changed, name)
		}
		return must(cartridge.New(changed))(t).Verify(trusted)
	}
	wrapped := fmt.Appendf(nil, "\ufeff%s\r\n%s\r\n", files["bundle.sig"][:64], files["bundle.sig"][64:])
	must(0, errors.Join(signed.Verify(trusted), verify("bundle.sig", wrapped)))(t)

	wantError(t, signed.Verify(trusted[:1]), "SIGNATURE_INVALID")
	wantError(t, signed.Verify(nil), "SIGNATURE_INVALID")
	wantError(t, verify("tb-nim.wasm", []byte("\x00asn")), "SIGNATURE_INVALID: tb-nim.wasm.sig")
	wantError(t, verify("viz/viz.js", []byte("steal()")), "SIGNATURE_INVALID: bundle.sig")
	wantError(t, verify("viz/viz.js", nil), "SIGNATURE_INVALID: bundle.sig")
	wantError(t, verify("docs/new.md", []byte("x")), "SIGNATURE_INVALID: bundle.sig")
	wantError(t, verify("bundle.sig", files["tb-nim.wasm.sig"]), "SIGNATURE_INVALID: bundle.sig")
	wantError(t, verify("bundle.sig", []byte("AAAA")), "not 64 bytes")
	wantError(t, verify("bundle.sig", nil), "SIGNATURE_REQUIRED")
	wantError(t, verify("tb-nim.wasm.sig", nil), "SIGNATURE_REQUIRED")
}

func TestBoardHeaders(t *testing.T) {
	limits := manifest.BoardLimits{Players: [2]int{2, 4}, Sides: [2]int{3, 9}, CellsMax: 50}
	for text, want := range map[string]string{
		`{"players":2}`:                                 `MAP_BAD_HEADER: b.json: "id" must be`,
		`{"id":"../x","players":2}`:                     `"id" must be`,
		`{"id":"x","players":"2"}`:                      `b.json:1:23: "players" must hold a whole number`,
		`{"id":"x"}`:                                    `"players" must be from 1 to 64`,
		`{"id":"x","players":2,"rows":3}`:               `"rows" and "cols" must both`,
		`{"id":"x","players":2,"a":1e999}`:              "a number out of range",
		`{"id":"x","players":2,"a":"\ud800"}`:           "half of a surrogate pair",
		`{"id":"x","players":2,"Players":3}`:            `"Players" must be written "players"`,
		`{"id":"x","players":5,"rows":3,"cols":3}`:      "MAP_OUTSIDE_LIMITS: the board has 5 seats",
		`{"id":"x","players":2,"rows":2,"cols":3}`:      "sides of 3 to 9",
		`{"id":"x","players":2,"rows":9,"cols":9}`:      "81 squares",
		`{"id":"x","players":2,"a":` + nested(32) + `}`: "nested more than 32 deep",
		`{"id":"x","players":2,"a":"` + strings.Repeat("x", cartridge.MaxBoardBytes) + `"}`: "the most is 524288",
	} {
		board, err := cartridge.ParseBoard("b.json", []byte(text))
		if err == nil {
			err = limits.Check(board.Players, board.Rows, board.Cols)
		}
		wantError(t, err, want)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCheckAction(t *testing.T) {
	terms := small(t).Terms()
	must(0, terms.CheckAction([]byte(`{"a":["\ud83d\ude00","\\ud800",-1e9]}`)))(t)
	for action, want := range map[string]string{
		`[1]},{"m":0,"seat":1,"action":[2]`: "not JSON", "\"\xff\"": "not UTF-8", nested(33): "nested",
		strings.Repeat("1", terms.MaxActionBytes+1): "the most is 65536",
	} {
		wantError(t, terms.CheckAction([]byte(action)), want)
	}
}
