// Package lint finds what would make a Go cartridge's rules depend on more than their inputs.
package lint

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Run reads the main package in dir, and whatever it imports from outside the
// standard library. Each finding is "file:line: cause".
func Run(ctx context.Context, dir string, environ []string) (findings []string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	loaded, err := packages.Load(&packages.Config{
		Context: ctx,
		Dir:     dir,
		Env:     slices.Concat(environ, []string{"GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=-trimpath", "GOWORK=off"}),
		Mode:    packages.LoadAllSyntax | packages.NeedModule,
	}, ".")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	for pkg := range packages.Postorder(loaded) {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		if pkg.Module == nil {
			continue
		}
		for _, file := range pkg.Syntax {
			ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
				if cause := judge(pkg.TypesInfo, node, parents); cause != "" {
					at := pkg.Fset.Position(node.Pos())
					name := strings.TrimPrefix(at.Filename, dir+string(filepath.Separator))
					findings = append(findings, fmt.Sprintf("%s:%d: %s", name, at.Line, cause))
				}
				return true
			})
		}
	}
	return slices.Compact(findings), nil
}

const (
	floats     = "floating point can differ between machines; use integers"
	mapOrder   = "the order of a map changes from run to run; sort its keys, or use a slice"
	clocks     = "rules may not read a clock; count turns"
	randomness = "this randomness does not come from the match's seed; use guest.Rand"
)

func judge(info *types.Info, node ast.Node, parents []ast.Node) string {
	switch node := node.(type) {
	case *ast.RangeStmt:
		if isMap(info.TypeOf(node.X)) {
			return mapOrder
		}
	case *ast.SelectStmt:
		return "select picks at random among the cases that are ready"
	case *ast.Ident:
		if cause := judgeUse(info.Uses[node]); cause != "" && (cause != mapOrder || !isSorted(info, parents)) {
			return cause
		}
	}
	if expr, ok := node.(ast.Expr); ok {
		t := info.Types[expr]
		if basic, ok := underlying(t.Type).(*types.Basic); ok && t.Value == nil && basic.Info()&(types.IsFloat|types.IsComplex) != 0 {
			return floats
		}
	}
	return ""
}

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}

// isMap also sees through a type parameter such as M ~map[K]V.
func isMap(t types.Type) bool {
	switch t := underlying(t).(type) {
	case *types.Map:
		return true
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), isMap)
	case *types.Union:
		return isMap(t.Term(0).Type())
	default:
		return false
	}
}

func judgeUse(object types.Object) string {
	if object == nil || object.Pkg() == nil {
		return ""
	}
	function, isFunc := object.(*types.Func)
	isMethod := isFunc && function.Signature().Recv() != nil
	named := func(names ...string) bool { return isFunc && slices.Contains(names, object.Name()) }
	switch path := object.Pkg().Path(); {
	case path == "time" && !isMethod && named("Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"):
		return clocks
	case path == "crypto/rand", path == "hash/maphash",
		strings.HasPrefix(path, "math/rand") && isFunc && !isMethod && !strings.HasPrefix(object.Name(), "New"):
		return randomness
	case path == "maps" && named("All", "Keys", "Values"), path == "reflect" && named("MapKeys", "MapRange"), path == "sync" && named("Range"):
		return mapOrder
	default:
		return ""
	}
}

// isSorted recognises the name Keys in slices.Sorted(maps.Keys(m)).
func isSorted(info *types.Info, parents []ast.Node) bool {
	const selectorAndCall = 2
	if len(parents) <= selectorAndCall {
		return false
	}
	outer, ok := parents[len(parents)-1-selectorAndCall].(*ast.CallExpr)
	if !ok {
		return false
	}
	name, ok := outer.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	function, ok := info.Uses[name.Sel].(*types.Func)
	return ok && strings.HasPrefix(function.FullName(), "slices.Sorted")
}
