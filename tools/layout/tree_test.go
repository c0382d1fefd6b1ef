// Package layout holds the tree to the layout in docs/architecture.md.
package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

const module = "github.com/rung-ladder/rung/"

// A file is one Go file of the module, whatever its build tags.
type file struct {
	*ast.File
	// name and dir are from the top of the checkout.
	name, dir string
}

func (f file) isTest() bool { return strings.HasSuffix(f.name, "_test.go") }

// imports lists the module's own packages that the file imports.
func (f file) imports() (dirs []string) {
	for _, spec := range f.Imports {
		if dir, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func readTree(t *testing.T) (files []file) {
	root := os.DirFS(testenv.Root(t))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments|parser.SkipObjectResolution)
		files = append(files, file{parsed, name, path.Dir(name)})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
