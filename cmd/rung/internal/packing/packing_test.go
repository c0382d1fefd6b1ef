package packing

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
)

// folder writes files, given as a name and its text in turn.
func folder(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	dir, files := t.TempDir(), fileset.Set{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		files[pair[0]] = []byte(pair[1])
	}
	lo.Must0(files.Write(dir))
	return dir
}

func TestIsSource(t *testing.T) {
	for names, want := range map[string]bool{
		"bot.c":                            true,
		"Main.CPP tune.py":                 true,
		"bot.cpp main.py":                  true,
		"bot.cpp bot.wasm":                 true,
		"src/a.cc include/a.h":             true,
		"top/bot.c __MACOSX/x .git/HEAD":   true,
		"go.mod main.go model.onnx":        true,
		"Cargo.toml src/main.rs target/x":  true,
		"bot.py speedup.c":                 false,
		"main.js helper.go":                false,
		"model.onnx manifest.json check.c": false,
		"program.wasm source/bot.c":        false,
		"bot.h":                            false,
	} {
		var pairs []string
		for name := range strings.FieldsSeq(names) {
			pairs = append(pairs, name, "text")
		}
		if got := IsSource(folder(t, pairs...)); got != want {
			t.Errorf("%s: got %v", names, got)
		}
	}
}

func TestArchiveWithABuildIsNoSource(t *testing.T) {
	for other, want := range map[string]bool{"top/bot.h": true, "top/bot.wasm": false} {
		archive := lo.Must(fileset.Set{"top/bot.c": nil, other: nil}.Zip())
		if got := IsSource(filepath.Join(folder(t, "bot.zip", string(archive)), "bot.zip")); got != want {
			t.Errorf("with %s: got %v", other, got)
		}
	}
}

func TestArrangeKeepsSourceAndDataAndDropsBuilds(t *testing.T) {
	wasm := bottest.Bot{Answer: "1"}.Wasm()
	built := entry.Entry{Kind: entry.KindProgram, Files: arrange(wasm, fileset.Set{
		"bot.c": nil, "lib/a.h": nil, "bot.js": nil, "Makefile": nil, "book.txt": nil, "tables/t.bin": nil,
		"bot": []byte("\x7fELF.."), "bot.o": nil, "old.wasm": wasm, "old.zip": lo.Must(entry.Program(wasm).Files.Zip()),
	})}
	want := []string{"book.txt", "program.wasm", "source/Makefile", "source/bot.c", "source/bot.js", "source/lib/a.h", "tables/t.bin"}
	if !slices.Equal(built.Files.Names(), want) {
		t.Errorf("got %q", built.Files.Names())
	}
	if again, err := entry.Of(built.Files); err != nil || !reflect.DeepEqual(again.Digests(), built.Digests()) {
		t.Errorf("a ladder reads it as %q, %v", again.Files.Names(), err)
	}
	if DropSource(built); !slices.Equal(built.Files.Names(), []string{"book.txt", "program.wasm", "tables/t.bin"}) {
		t.Errorf("without source: %q", built.Files.Names())
	}
}

func TestIncludedFilesAreNotCompiledAlone(t *testing.T) {
	units := unitsOf(fileset.Set{"main.cpp": []byte("\ufeff# include \"lib/all.cpp\"\r\n"), "lib/all.cpp": nil, "lib/other.c": nil, "a.h": nil})
	if !slices.Equal(units, []string{"lib/other.c", "main.cpp"}) {
		t.Errorf("got %q", units)
	}
}

func TestOneFileBringsOnlyItsHeaders(t *testing.T) {
	dir := folder(t, "in/bot.c", "#include \"a.h\"\n#include \"../out.h\"", "in/a.h", "#include \"b.h\"", "in/include/b.h", "#include \"../a.h\"", "in/diary.txt", "", "out.h", "")
	files := fileset.Set{}
	if err := addWithHeaders(files, filepath.Join(dir, "in"), "bot.c"); err != nil || !slices.Equal(files.Names(), []string{"a.h", "bot.c", "include/b.h"}) {
		t.Errorf("got %q, %v", files.Names(), err)
	}
}

func TestMissingCompilerSaysHowToGetIt(t *testing.T) {
	if _, err := os.Stat("/opt/wasi-sdk"); err == nil {
		t.Skip("this machine has a WASI SDK in its usual place")
	}
	t.Setenv("PATH", t.TempDir())
	t.Setenv("RUNG_HOME", t.TempDir())
	for _, c := range []struct{ file, sdk, want string }{
		{"bot.c", "", "pip install ziglang"},
		{"bot.cpp", t.TempDir(), "has no bin/clang"},
		{"Cargo.toml", "", "rustup target add wasm32-wasip1"},
		{"main.go", "", "install Go"},
	} {
		t.Setenv("WASI_SDK_PATH", c.sdk)
		if _, err := Build(t.Context(), folder(t, c.file, ""), io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
	}
}
