package layout

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// floors are the top folders, from the ground up. Manifests, boards and docs are embedded data.
var floors = []string{"internal", "manifests", "boards", "docs", "runtime", "cartridge", "ladder", "kalam", "soma", "arcade", "cmd", "tools"}

func floor(dir string) int {
	top, _, _ := strings.Cut(dir, "/")
	return slices.Index(floors, top)
}

func TestNoImportRunsUpward(t *testing.T) {
	for _, f := range readTree(t) {
		if floor(f.dir) < 0 {
			t.Errorf("%s is in no folder of the layout", f.name)
		}
		for _, imported := range f.imports() {
			if floor(imported) > floor(f.dir) {
				t.Errorf("%s imports %s, which is above it", f.name, imported)
			}
		}
	}
}

// readAllowed reads imports.txt: for each package, those that it may import.
func readAllowed(t *testing.T) map[string][]string {
	text, err := os.ReadFile("imports.txt")
	if err != nil {
		t.Fatal(err)
	}
	allowed := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		if dir, list, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(line, "#") {
			allowed[dir] = strings.Fields(list)
		}
	}
	return allowed
}

func TestEachPackageImportsWhatItsListAllows(t *testing.T) {
	allowed, used := readAllowed(t), map[[2]string]bool{}
	for _, f := range readTree(t) {
		if f.isTest() {
			continue
		}
		for _, imported := range f.imports() {
			if floor(imported) == 0 && floor(f.dir) > 0 {
				continue
			}
			used[[2]string{f.dir, imported}] = true
			if !slices.Contains(allowed[f.dir], imported) {
				t.Errorf("%s imports %s, which tools/layout/imports.txt does not allow it", f.name, imported)
			}
		}
	}
	for dir, list := range allowed {
		for _, imported := range list {
			if !used[[2]string{dir, imported}] {
				t.Errorf("%s no longer imports %s; take it off the list in tools/layout/imports.txt", dir, imported)
			}
		}
	}
}
