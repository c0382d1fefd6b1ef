package entry

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/refusal"
)

// filesNamed makes a file of each word, which holds "x" or what follows "=".
func filesNamed(words string) fileset.Set {
	files := fileset.Set{}
	for word := range strings.FieldsSeq(words) {
		name, content, given := strings.Cut(word, "=")
		if !given {
			content = "x"
		}
		files[name] = []byte(content)
	}
	return files
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T, files fileset.Set) string {
	t.Helper()
	dir := t.TempDir()
	if err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// describe gives the kind, the main file and the others, or else the refusal.
func describe(e Entry, err error) string {
	if refused, ok := refusal.As(err); ok {
		return refused.Error()
	} else if err != nil {
		return "not a refusal: " + err.Error()
	}
	if again, err := Of(e.Files); err != nil || again.Digests() != e.Digests() {
		return fmt.Sprintf("read again, it is %v, %v", again.Files.Names(), err)
	}
	others := slices.DeleteFunc(e.Files.Names(), func(name string) bool { return name == e.Main() })
	return strings.Join(append([]string{e.Kind, e.Main()}, others...), " ")
}

func matches(got, want string) bool {
	return got == want || strings.HasPrefix(got, "ENTRY_") && strings.HasPrefix(want, "!") && strings.Contains(got, want[1:])
}

func TestEveryFormOfAnEntryReadsAlike(t *testing.T) {
	for files, want := range map[string]string{
		"bot.py util.py lib/a.py data/t.npy":                                         "python bot.py data/t.npy lib/a.py util.py",
		"a/b/bot.py __MACOSX/a/._bot.py a/.DS_Store":                                 "python bot.py",
		"bot.py .git/HEAD .env __pycache__/a.pyc b.pyc node_modules/x/i.js":          "python bot.py",
		"bot.py e/pyvenv.cfg e/lib/a.py c/conda-meta/history c/bin/python":           "python bot.py",
		"p/bot.py p/pyvenv.cfg p/bin/python p/Lib/a.py":                              "python bot.py",
		"bot.py replays/a.json rung-data/x d/admin.token d/pg/x entry.zip rung.toml": "python bot.py",
		"bot.py entry/bot.py":                    "python bot.py",
		"bot.py replays/__init__.py target/a.py": "python bot.py replays/__init__.py target/a.py",
		"Bot.py main.py":                         "python Bot.py main.py",
		"BOT.PY":                                 "python BOT.py",
		"main.py util.py":                        "python main.py util.py",
		"agent.py README.md":                     "python agent.py README.md",
		"bot.py=\ufeffx donne\u0301es.txt":       "python bot.py donn\u00e9es.txt",
		"bot.ts util.js tune.py":                 "javascript bot.ts tune.py util.js",
		"bot.py model.onnx manifest.json":        "python bot.py manifest.json model.onnx",
		"model.onnx manifest.json main.py train.py old.onnx data/a replays/a.json": "model model.onnx manifest.json",
		"Net.ONNX Manifest.json":             "model model.onnx manifest.json",
		"entry/mine.wasm entry/book.bin":     "program program.wasm book.bin",
		"entry.wasm":                         "program program.wasm",
		"a.wasm Cargo.toml target/release/a": "program program.wasm Cargo.toml",

		"":                         "!there are no files; an entry is",
		"bot.py=":                  `!"bot.py" is empty`,
		"bot.py=\xff\xfex\x00":     `!"bot.py" is in UTF-16`,
		"bot.py u.py=\xfe\xff":     `!"u.py" is in UTF-16`,
		`bot.py={\rtf1`:            "!rich text",
		`bot.py={"nbformat":4}`:    "!is a notebook",
		"bot.js=<!DOCTYPE":         "!web page",
		"bot.py.txt":               `!named "bot.py"`,
		"bot.ipynb":                "!is a notebook",
		"bot.rar":                  "!does not open",
		"bot.zip":                  "!give it alone",
		"bot.pyc":                  "!compiled Python",
		"a.py b.py":                `!each of "a.py", "b.py" could be the main file; name the one that plays bot.py`,
		"bot.py bot.js":            "!remove or rename",
		"bot.py program.wasm":      "!could be the main file",
		"model.onnx train.py":      "!no manifest.json",
		"manifest.json train.py":   "!no model.onnx",
		"Cargo.toml src/main.rs":   "!ENTRY_NEEDS_BUILD",
		"main.cpp tune.py":         "!in C++",
		"README.md src/bot.py":     `!the folder "src" has one`,
		"Bot.java":                 `!found only "Bot.java"; an entry is`,
		"bot.py " + deep + "x.txt": "!more than 16 folders deep",
	} {
		set := filesNamed(files)
		for form, got := range map[string]string{
			"set":    describe(Of(set)),
			"zip":    describe(FromFile("BOT.ZIP", must(set.Zip()))),
			"tar.gz": describe(FromFile("bot.tgz", must(set.Archive()))),
			"folder": describe(Read(written(t, set))),
		} {
			if !matches(got, want) {
				t.Errorf("%q as a %s:\n got %s\nwant %s", files, form, got, want)
			}
		}
	}
}

var deep = strings.Repeat("d/", maxDepth+1)

func zipOf(headers ...zip.FileHeader) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, header := range headers {
		file := must(w.CreateHeader(&header))
		_, _ = file.Write([]byte("content"))
	}
	_ = w.Close()
	return out.Bytes()
}

func tarOf(headers ...tar.Header) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, header := range append(headers, tar.Header{Name: "./bot.py", Size: 1}) {
		_ = w.WriteHeader(&header)
		_, _ = w.Write(bytes.Repeat([]byte("x"), int(header.Size)))
	}
	_ = w.Close()
	return out.Bytes()
}

func TestArchivesAsTheirToolsWriteThem(t *testing.T) {
	bot, link := zip.FileHeader{Name: "bot.py"}, zip.FileHeader{Name: "key"}
	link.SetMode(fs.ModeSymlink)
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	must(w.CreateRaw(&zip.FileHeader{Name: "bot.py", UncompressedSize64: 1 << 62}))
	_ = w.Close()
	python := tar.Header{Name: "e/bin/python", Typeflag: tar.TypeSymlink, Linkname: "/usr/bin/python3"}

	for _, c := range []struct {
		archive []byte
		want    string
	}{
		{zipOf(zip.FileHeader{Name: `top\lib\`}, zip.FileHeader{Name: `top\bot.py`}, zip.FileHeader{Name: "top\\lib\\caf\x82.py"}), "python bot.py lib/café.py"},
		{tarOf(python, tar.Header{Name: "e/pyvenv.cfg"}), "python bot.py"},
		{fileset.Gzip(tarOf(python)), "!is a link"},
		{zipOf(bot, link), "!is a link"},
		{zipOf(bot, bot), "!could be the main file"},
		{zipOf(bot, zip.FileHeader{Name: "a"}, zip.FileHeader{Name: "A"}), "!letter case"},
		{zipOf(bot, zip.FileHeader{Name: `..\a`}), "!not a relative path"},
		{tarOf(tar.Header{Name: "/etc/a"}), "!not a relative path"},
		{zipOf(zip.FileHeader{Name: "bot.py", Flags: 1}), "!password"},
		{bytes.Replace(zipOf(bot), []byte("content"), []byte("altered"), 1), "!checksum"},
		{zipOf(bot)[:40], "!cut short"},
		{fileset.Gzip(tarOf())[:40], "!cut short"},
		{bomb.Bytes(), `!at most 65 MiB, and this has more, most of all in "bot.py"`},
		{append(zipOf(bot), bytes.Repeat([]byte("PK\x01\x02"), 100_000)...), "!more than 100000 entries"},
		{bytes.Repeat(fileset.Gzip(make([]byte, 1<<20)), 200), "!expands to more than"},
		{[]byte("Rar!\x1a\x07"), "!a RAR archive"},
		{nil, "!is empty"},
	} {
		if got := describe(FromFile(`C:\a\bot.zip`, c.archive)); !matches(got, c.want) {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestWhatIsLeftOutIsNeitherReadNorCounted(t *testing.T) {
	for files, want := range map[string]string{
		"model.onnx manifest.json train.py data/big": "[data/ train.py]",
		"bot.py data/pyvenv.cfg data/big .git/HEAD":  "[.git/ data/]",
		"bot.py data/big": "ENTRY_TOO_LARGE",
	} {
		dir := written(t, filesNamed(files))
		if err := os.Truncate(filepath.Join(dir, "data/big"), 1<<30); err != nil {
			t.Fatal(err)
		}
		found, err := Open(dir)
		if got := fmt.Sprint(found.LeftOut, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", files, got, want)
		}
	}
	many := filesNamed("bot.py")
	for i := range MaxFiles {
		many[fmt.Sprint("data/", i)] = nil
	}
	if got := describe(Of(many)); !matches(got, `!1000 files, and this has more, most of all in "data"`) {
		t.Error(got)
	}
	many["data/pyvenv.cfg"] = nil
	if got := describe(FromFile("a.zip", must(many.Zip()))); got != "python bot.py" {
		t.Error(got)
	}
}

func TestAFileGivenAloneBringsOnlyWhatItNeeds(t *testing.T) {
	files := filesNamed("util.py other.py taxes.pdf w.npy lib/__init__.py lib/b.py lib/c.py lib/unused.py u.ts t.json net.onnx manifest.json")
	for name, source := range map[string]string{
		"bot.py":   "\ufeffimport json, util as u\r\n# import other\r\ndef f():\r\n  from lib import (\r\n a,\r\n c)\r\n",
		"lib/a.py": "from .b import *",
		"v2.py":    "try: import util\nexcept: pass",
		"v3.py":    "import bot",
		"data.py":  "open('w.npy')",
		"bot.ts":   `import {a} from "./u.js"; import t from './t.json'; import "../up.js"`,
	} {
		files[name] = []byte(source)
	}
	dir := written(t, files)
	for name, want := range map[string][2]string{
		"bot.py":   {"python bot.py lib/__init__.py lib/a.py lib/b.py lib/c.py util.py"},
		"v2.py":    {"python bot.py util.py", "v2.py is called bot.py"},
		"v3.py":    {`!it imports "bot.py"`},
		"data.py":  {"python data.py", `the code names "w.npy"`},
		"bot.ts":   {"javascript bot.ts t.json u.ts"},
		"net.onnx": {"model model.onnx manifest.json"},
	} {
		found, err := Open(filepath.Join(dir, name))
		got, notes := describe(found.Entry, err), strings.Join(found.Notes, "\n")
		if !matches(got, want[0]) || !strings.HasPrefix(notes, want[1]) || want[1] == "" && notes != "" {
			t.Errorf("%s: got %s (%s), want %s", name, got, notes, want)
		}
	}
}
