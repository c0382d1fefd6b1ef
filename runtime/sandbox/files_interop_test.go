//go:build interop

package sandbox_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
)

func TestInteropStandardLibrariesReadTheWorkingFolder(t *testing.T) {
	files := fileset.Set{"tables/book.txt": []byte("e2e4")}
	for i := range 300 { // more than one buffer of a listing holds
		files[fmt.Sprintf("table-%d", i)] = nil
	}
	box := newSandbox(t, config.Sandbox{})
	for language, command := range map[string][]string{
		"C":    {"py/bin/python", "-m", "ziglang", "cc", "-target", "wasm32-wasi", "-O2", "testdata/files.c"},
		"Rust": {"rust/bin/rustc", "--edition=2024", "--target=wasm32-wasip1", "-O", "testdata/files.rs"},
	} {
		t.Run(language, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "files.wasm")
			if output, err := exec.Command(testenv.Tool(t, command[0]), append(command[1:], "-o", file)...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			program := must(box.LoadProgram(t.Context(), must(os.ReadFile(file)))).With(files, "deep")
			if got, _ := converse(t, program, terms.ProgramTerms{}, "0"); got[0] != "e4 1 301 deep" {
				t.Errorf("got %q", got)
			}
		})
	}
}
