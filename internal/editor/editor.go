// Package editor makes the code editor's script from its pinned npm packages.
package editor

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/internal/fetch"
)

//go:embed exports.js
var exports string

// A module is one package's code, which imports others only by their names.
type module struct{ code, licence string }

// Bundle returns one JavaScript module with all that exports.js names, under its packages' licences.
func Bundle(ctx context.Context, fetcher *fetch.Fetcher) ([]byte, error) {
	pins := fetch.Editor()
	modules := make([]module, len(pins))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, pin := range pins {
		group.Go(func() error {
			archive, err := fetcher.Get(ctx, pin)
			if err == nil {
				modules[i], err = unpack(archive)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	code, licences := map[string]string{}, map[string]bool{}
	for i, m := range modules {
		code[pins[i].Package], licences[m.licence] = m.code, true
	}
	built := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: exports}, Plugins: []api.Plugin{from(code)},
		Bundle: true, Format: api.FormatESModule, MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true,
		Banner: map[string]string{"js": "/*!\n" + strings.Join(slices.Sorted(maps.Keys(licences)), "\n") + "*/"},
	})
	if len(built.Errors) > 0 {
		return nil, fmt.Errorf("bundling the editor: %s", built.Errors[0].Text)
	}
	return built.OutputFiles[0].Contents, nil
}

func unpack(archive []byte) (module, error) {
	files, err := fetch.Untar(archive)
	if err != nil {
		return module{}, err
	}
	var manifest struct{ Exports struct{ Import string } }
	err = json.Unmarshal(files["package.json"], &manifest)
	return module{string(files[path.Clean(manifest.Exports.Import)]), string(files["LICENSE"]) + string(files["LICENSE.md"])}, err
}

// from resolves each import to the code of the package of that name.
func from(code map[string]string) api.Plugin {
	return api.Plugin{Name: "pinned", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Path: args.Path, Namespace: "pinned"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			if code[args.Path] == "" {
				return api.OnLoadResult{}, fmt.Errorf("%s is not pinned", args.Path)
			}
			return api.OnLoadResult{Contents: new(code[args.Path])}, nil
		})
	}}
}
