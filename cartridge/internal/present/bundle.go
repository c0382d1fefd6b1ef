package present

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

var loaders = map[string]api.Loader{
	".js": api.LoaderJSX, ".mjs": api.LoaderJS, ".jsx": api.LoaderJSX, ".ts": api.LoaderTS, ".tsx": api.LoaderTSX,
	".css": api.LoaderCSS, ".json": api.LoaderJSON, ".svg": api.LoaderDataURL,
}

// namespace keeps the bundler among the document's files, and off the disk.
const namespace = "game"

// bundle returns a module with all that it imports, and the styles among that.
func (c *compiler) bundle(program string) (script, css string, err error) {
	result := api.Build(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: program, Sourcefile: c.entry, Loader: api.LoaderJSX},
		Bundle: true, Format: api.FormatESModule, JSX: api.JSXAutomatic, Outfile: "out.js", TsconfigRaw: "{}", LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "^"}, c.resolveImport)
			build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				return api.OnLoadResult{Contents: new(c.files[args.Path]), Loader: cmp.Or(loaders[path.Ext(args.Path)], api.LoaderText)}, nil
			})
		}}},
	})
	if len(result.Errors) > 0 {
		first := result.Errors[0]
		place := cmp.Or(first.Location, &api.Location{File: c.entry, Line: 1})
		return "", "", fmt.Errorf("%s:%d: %s", strings.TrimPrefix(place.File, namespace+":"), place.Line, first.Text)
	}
	for _, file := range result.OutputFiles {
		if path.Ext(file.Path) == ".css" {
			css = string(file.Contents)
		} else {
			script = string(file.Contents)
		}
	}
	return script, css, nil
}

func (c *compiler) resolveImport(args api.OnResolveArgs) (api.OnResolveResult, error) {
	from := c.entry
	if args.Namespace == namespace {
		from = args.Importer
	}
	inCSS := args.Kind == api.ResolveCSSURLToken || args.Kind == api.ResolveCSSImportRule
	if inCSS || strings.HasPrefix(args.Path, ".") || strings.HasPrefix(args.Path, "/") {
		if name, ok := c.resolve(from, args.Path); ok {
			return api.OnResolveResult{Path: name, Namespace: namespace}, nil
		}
		if inCSS {
			return api.OnResolveResult{Path: args.Path, External: true}, nil
		}
		return api.OnResolveResult{}, fmt.Errorf("%.200q is not one of the game's files", args.Path)
	}
	var pins []string
	address := ""
	for _, name := range slices.Sorted(maps.Keys(c.dependencies)) {
		pins = append(pins, name+"@"+c.dependencies[name])
		if rest, ok := strings.CutPrefix(args.Path, name); ok && (rest == "" || rest[0] == '/') {
			address = cdn + "/" + pins[len(pins)-1] + rest
		}
	}
	if address == "" {
		return api.OnResolveResult{}, fmt.Errorf("%.200q is not among the game's dependencies; remote scripts are refused", args.Path)
	}
	return api.OnResolveResult{Path: address + "?deps=" + strings.Join(pins, ","), External: true}, nil
}
