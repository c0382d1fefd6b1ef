package viewer

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"
)

var engine = Engine{Game: "dots", Digest: "sha256:" + strings.Repeat("ab", 32), Component: "tb-dots.wasm"}

const drawing = `import { seatColour } from "rung/viewer";
import { size } from "./size.js";
export default () => ({ size, draw(ctx) { ctx.fillStyle = seatColour(0); } });`

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestBuildDependsOnTheSourceAlone(t *testing.T) {
	files := map[string]string{
		"viewer.js": drawing, "size.js": "export const size = [31337, 3];",
		"lessons.json": `[{"title": "One", "caption": "A dot.", "replay": {"map": {}, "seed": 18446744073709551615}}]`,
	}
	clean := lo.Must(Build(folder(t, files), engine))
	for name, text := range files {
		files[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	saved := lo.Must(Build(folder(t, files), engine))

	for name, want := range map[string]string{ModuleFile: "31337", EngineFile: engine.Digest, LessonsFile: "18446744073709551615"} {
		if !bytes.Contains(clean[name], []byte(want)) || !bytes.Contains(clean[name], []byte(engine.Digest)) {
			t.Errorf("%s lacks %s or the digest", name, want)
		}
		if !bytes.Equal(clean[name], saved[name]) {
			t.Errorf("%s differs when built in another folder, from files with byte-order marks and CRLF", name)
		}
	}
}

func TestAGameWithNoViewerGetsTheGenericOne(t *testing.T) {
	files := lo.Must(Build(filepath.Join(t.TempDir(), "viewer"), engine))
	if !bytes.Contains(files[ModuleFile], []byte("The position")) || files[LessonsFile] != nil {
		t.Errorf("got %d files, and no generic viewer", len(files))
	}
}

func TestBuildNamesTheMistake(t *testing.T) {
	const sound = "export default () => ({});"
	for want, files := range map[string]map[string]string{
		"viewer.js: no such file":                   {"draw.js": sound},
		"viewer.js:2:9: Unexpected":                 {"viewer.js": sound + "\nlet x = ;"},
		`viewer.js:2:22: Could not resolve "./size`: {"viewer.js": drawing},
		`for import "seatColor"`:                    {"viewer.js": `import { seatColor } from "rung/viewer"; export default seatColor;`},
		`for import "default"`:                      {"viewer.js": "export const draw = 1;"},
		`"captoin"`:                                 {"viewer.js": sound, "lessons.json": `[{"captoin": ""}]`},
		`lessons.json: lesson 1 needs`:              {"viewer.js": sound, "lessons.json": `[{"title": "One", "caption": "Two"}]`},
		"the most is 24":                            {"viewer.js": sound, "lessons.json": "[" + strings.Repeat("{},", 24) + "{}]"},
	} {
		if _, err := Build(folder(t, files), engine); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
