//go:build interop

package packing

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func useTool(t *testing.T, tool string) {
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, tool))+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("RUNG_HOME", testenv.Home())
}

func built(t *testing.T, path string) entry.Entry {
	t.Helper()
	files, err := Build(t.Context(), path, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	for _, host := range []string{os.TempDir() + "/", testenv.Root(t), "site-packages"} {
		if bytes.Contains(files.Wasm(), []byte(host)) {
			t.Errorf("the program holds the path %s", host)
		}
	}
	return files
}

func start(t *testing.T, engine string, files entry.Entry) *sandbox.Process {
	t.Helper()
	box := lo.Must(sandbox.New(config.Sandbox{Engine: engine}))
	t.Cleanup(func() { box.Close() })
	program := lo.Must(box.LoadProgram(t.Context(), files.Wasm()))
	t.Cleanup(func() { program.Close() })
	process := lo.Must(program.With(files.Files).Start(t.Context(), terms.Terms{TurnMS: 1000}, 0, nil))
	t.Cleanup(func() { process.Close() })
	return process
}

func answers(t *testing.T, process *sandbox.Process, ask, want string) {
	t.Helper()
	if got, _, err := process.Ask(t.Context(), []byte(strconv.Quote(ask))); err != nil || string(got) != strconv.Quote(want) {
		t.Errorf("%s: got %s, %v; want %q\n%s", ask, got, err, want, process.Log())
	}
}

func TestInteropEverydayCPP(t *testing.T) {
	useTool(t, "py/bin/python-zig")
	files := built(t, "testdata/everyday")
	var fuel []int64
	for _, engine := range []string{"wazero", "wasmtime"} {
		process := start(t, engine, files)
		answers(t, process, "containers", "5 3 42 1.41 a#b# 1791095845 42")
		answers(t, process, "own throw", "unwound out of time")
		answers(t, process, "library throws", "invalid_argument out_of_range out_of_range bad_alloc")
		answers(t, process, "clocks", "ticks")
		answers(t, process, "data file", "sicilian")
		answers(t, process, "deep", "5000")
		if _, _, err := process.Ask(t.Context(), []byte(`"uncaught"`)); err == nil || !bytes.Contains(process.Log(), []byte("nobody catches this")) {
			t.Errorf("uncaught: %v, with the log %s", err, process.Log())
		}
		fuel = append(fuel, process.Fuel())
	}
	if fuel[0] != fuel[1] {
		t.Errorf("the engines charge %v", fuel)
	}
}

const echoInC = "\ufeff#include <assert.h>\r\n#include <stdio.h>\r\n#include \"word.h\"\r\n" +
	`int main(int argc, char **argv) { for (char line[99]; fgets(line, 99, stdin);) { assert(line[0]); puts(WORD); fflush(stdout); } }`

func TestInteropCInEveryForm(t *testing.T) {
	useTool(t, "py/bin/python-zig")
	source := fileset.Set{"top/-o.c": []byte(echoInC), "top/word.h": []byte(`#define WORD "\"hello\""`)}
	dir := folder(t, "bot.zip", string(lo.Must(source.Zip())))
	lo.Must0(source.Write(dir))
	first := built(t, filepath.Join(dir, "top"))
	answers(t, start(t, "", first), "", "hello")
	if want := []string{"program.wasm", "source/-o.c", "source/word.h"}; !slices.Equal(first.Files.Names(), want) {
		t.Errorf("the entry has %q", first.Files.Names())
	}
	for _, form := range []string{"bot.zip", "top/-o.c"} {
		if built(t, filepath.Join(dir, form)).Digests() != first.Digests() {
			t.Errorf("%s gives another entry than its folder", form)
		}
	}
}

func TestInteropCompilersWordsReachTheUser(t *testing.T) {
	useTool(t, "py/bin/python-zig")
	useTool(t, "rust/bin/cargo")
	for _, c := range []struct{ file, source, want string }{
		{"bot.c", "int main(void) {\n  return nope;\n}", "bot.c:2:10: error: use of undeclared identifier 'nope'"},
		{"bot.c", "int gone(void);\nint main(void) { return gone(); }", "bot.c: undefined symbol: gone"},
		{"bot.c", "int helper(void) { return 1; }", "no file has `int main()`"},
		{"-bot.rs", "fn main() { nope }", "cannot find value `nope`"},
	} {
		if _, err := Build(t.Context(), folder(t, c.file, c.source), io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		} else if first, _, _ := strings.Cut(err.Error(), "\n"); !strings.HasSuffix(first, " could not be built:") {
			t.Errorf("the error starts with %q", first)
		}
	}
	var warnings strings.Builder
	if _, err := Build(t.Context(), folder(t, "bot.c", "int main(void) { return 1 / 0; }"), &warnings); err != nil || !strings.Contains(warnings.String(), "division by zero") {
		t.Errorf("%v, with the warnings %q", err, &warnings)
	}
}

func TestInteropRustFileReadsDataAndHasAStack(t *testing.T) {
	useTool(t, "rust/bin/cargo")
	dir := folder(t, "book.txt", "sicilian", "bot.rs", `fn main() {
		for _ in std::io::stdin().lines() {
			std::hint::black_box(&mut [1u8; 4 << 20]);
			println!("{:?}", std::fs::read_to_string("book.txt").unwrap());
		}
	}`)
	answers(t, start(t, "", built(t, dir)), "", "sicilian")
}
