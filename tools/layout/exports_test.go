package layout

import (
	"bytes"
	"cmp"
	"go/ast"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/promise"
	"github.com/rung-ladder/rung/internal/testenv"
)

// maxExports bounds what other modules could import, besides what is promised to them.
const maxExports = 450

// An export is an exported name, method or field.
type export struct {
	name      string
	commented bool
}

func TestExportsAreFewAndHaveComments(t *testing.T) {
	record, err := os.ReadFile(testenv.Root(t, "manifests", "promises", "go.txt"))
	if err != nil {
		t.Fatal(err)
	}
	count, seen := map[string]int{}, map[string]bool{}
	for _, f := range readTree(t) {
		if f.isTest() || f.Name.Name == "main" || slices.Contains(strings.Split(f.dir, "/"), "internal") {
			continue
		}
		for _, e := range exportsOf(f.File) {
			top, _, _ := strings.Cut(e.name, ".")
			promised := slices.Contains(promise.Packages, f.dir) || bytes.Contains(record, []byte("\n"+f.dir+": type "+top+" "))
			if promised || seen[f.dir+"."+e.name] {
				continue
			}
			seen[f.dir+"."+e.name] = true
			count[f.dir]++
			if !e.commented {
				t.Errorf("%s: %s has no comment", f.name, e.name)
			}
		}
	}
	t.Logf("%d names, methods and fields are exported: %v", len(seen), count)
	if len(seen) > maxExports {
		t.Errorf("the most is %d", maxExports)
	}
}

func exportsOf(f *ast.File) (exports []export) {
	add := func(owner string, name *ast.Ident, comments ...*ast.CommentGroup) {
		if name.IsExported() {
			exports = append(exports, export{owner + name.Name, cmp.Or(comments...) != nil})
		}
	}
	for _, declaration := range f.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				add("", d.Name, d.Doc)
			} else if owner := nameOf(d.Recv.List[0].Type); owner.IsExported() {
				add(owner.Name+".", d.Name, d.Doc)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range s.Names {
						add("", name, s.Doc, s.Comment, d.Doc)
					}
				case *ast.TypeSpec:
					add("", s.Name, s.Doc, d.Doc)
					for name, field := range fieldsOf(s) {
						add(s.Name.Name+".", name, field.Doc, field.Comment)
					}
				}
			}
		}
	}
	return exports
}

// fieldsOf returns the fields and interface methods of an exported type, embedded and nested ones too.
func fieldsOf(spec *ast.TypeSpec) map[*ast.Ident]*ast.Field {
	fields := map[*ast.Ident]*ast.Field{}
	ast.Inspect(spec.Type, func(node ast.Node) bool {
		if field, ok := node.(*ast.Field); ok {
			names := field.Names
			if names == nil {
				names = []*ast.Ident{nameOf(field.Type)}
			}
			for _, name := range names {
				fields[name] = field
			}
			return names[0].IsExported()
		}
		_, isFunc := node.(*ast.FuncType)
		return spec.Name.IsExported() && !isFunc
	})
	return fields
}

// nameOf returns the T of *T, T[X] or pkg.T.
func nameOf(expression ast.Expr) *ast.Ident {
	switch e := expression.(type) {
	case *ast.StarExpr:
		return nameOf(e.X)
	case *ast.IndexExpr:
		return nameOf(e.X)
	case *ast.IndexListExpr:
		return nameOf(e.X)
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.Ident:
		return e
	}
	return ast.NewIdent("_")
}
