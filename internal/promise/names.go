package promise

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/tools/go/packages"
)

// Packages are those that users' programs import: the SDK, the client, and Arcade's wire types.
var Packages = []string{"cartridge/guest", "soma/client", "cartridge/arcade"}

// Names lists what the packages that programs rely on export from the module in
// dir, and the module's other types that those expose.
func Names(dir string) (facts []string, err error) {
	patterns := lo.Map(Packages, func(name string, _ int) string { return "./" + name })
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, patterns...)
	if err != nil {
		return nil, err
	}
	var queue []types.Object
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		for _, name := range pkg.Types.Scope().Names() {
			queue = append(queue, pkg.Types.Scope().Lookup(name))
		}
	}
	expose := func(object types.Object) { queue = append(queue, object) }
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		object := queue[0]
		prefix, ours := strings.CutPrefix(object.Pkg().Path(), loaded[0].Module.Path+"/")
		if !ours || !object.Exported() || seen[prefix+"."+object.Name()] {
			continue
		}
		seen[prefix+"."+object.Name()] = true
		for _, fact := range (describer{object.Pkg(), expose}).object(object) {
			facts = append(facts, prefix+": "+fact)
		}
	}
	return facts, nil
}

// A describer writes types as its package would, without the names of parameters, which callers cannot see.
type describer struct {
	pkg *types.Package
	// expose is told of each named type that a description mentions.
	expose func(types.Object)
}

func (d describer) object(object types.Object) []string {
	name := object.Name()
	switch object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s", name, d.spell(object.Type()))}
	case *types.Var:
		return []string{fmt.Sprintf("var %s %s", name, d.spell(object.Type()))}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(d.spell(object.Type()), "func")}
	}

	var facts []string
	switch under := object.Type().Underlying().(type) {
	case *types.Struct:
		facts = append(facts, fmt.Sprintf("type %s struct", name))
		for i := range under.NumFields() {
			if field := under.Field(i); field.Exported() {
				facts = append(facts, fmt.Sprintf("field %s.%s %s%s", name, field.Name(), d.spell(field.Type()), keys(under.Tag(i))))
			}
		}
	case *types.Interface:
		// One line holds every method, since a new one breaks those who implement it.
		var methods []string
		for method := range under.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(d.spell(method.Type()), "func"))
		}
		return []string{fmt.Sprintf("type %s interface{%s}", name, strings.Join(methods, "; "))}
	default:
		facts = append(facts, fmt.Sprintf("type %s %s", name, d.spell(under)))
	}
	for method := range types.NewMethodSet(types.NewPointer(types.Unalias(object.Type()))).Methods() {
		if method.Obj().Exported() {
			facts = append(facts, "method "+name+"."+method.Obj().Name()+strings.TrimPrefix(d.spell(method.Type()), "func"))
		}
	}
	return facts
}

func (d describer) spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		d.mention(t)
		return types.TypeString(t, func(pkg *types.Package) string {
			if pkg == d.pkg {
				return ""
			}
			return pkg.Name()
		})
	}
	list := func(tuple *types.Tuple) (spelt []string) {
		for variable := range tuple.Variables() {
			spelt = append(spelt, d.spell(variable.Type()))
		}
		return spelt
	}
	params := list(signature.Params())
	if last := len(params) - 1; signature.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	return strings.TrimSpace("func(" + strings.Join(params, ", ") + ") " + strings.Join(list(signature.Results()), ", "))
}

func (d describer) mention(t types.Type) {
	switch t := t.(type) {
	case *types.Named:
		if t.Obj().Pkg() != nil {
			d.expose(t.Obj())
		}
	case interface{ Elem() types.Type }:
		d.mention(t.Elem())
	}
}

// keys gives a field's names in the formats that it is written in.
func keys(tag string) (spelt string) {
	for _, format := range []string{"json", "toml", "query"} {
		if key, _, _ := strings.Cut(reflect.StructTag(tag).Get(format), ","); key != "" && key != "-" {
			spelt += fmt.Sprintf(" %s:%s", format, key)
		}
	}
	return spelt
}
