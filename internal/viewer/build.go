// Package viewer holds the player that every game's viewer shares, bundles it
// with a game's drawing, and embeds the result in a page without trusting it.
// docs/viewer.md is its manual.
package viewer

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/userfile"
)

//go:embed js
var sources embed.FS

// The files of a bundle that make its viewer.
const (
	ModuleFile  = "viz/viz.js"
	EngineFile  = "viz/engine.json"
	LessonsFile = "viz/lessons.json"
)

// An Engine is the component that a viewer is built for.
type Engine struct {
	Game   string `json:"game"`
	Digest string `json:"engine_digest"`
	// Component is its file's name at the top of the bundle.
	Component string `json:"component"`
}

// Build returns the viz folder of a bundle, keyed by path: dir's viewer.js
// bundled with the player, and its lessons.json. If there is no dir, the game
// gets the generic viewer. One source gives the same bytes on every machine.
func Build(dir string, engine Engine) (map[string][]byte, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	drawing := filepath.Join(dir, "viewer.js")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		drawing = genericDrawing
	} else if _, err := os.Stat(drawing); err != nil {
		return nil, err
	}
	module, err := bundleViewer(drawing, engine)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{ModuleFile: module, EngineFile: append(encode(engine), '\n')}

	name := filepath.Join(dir, "lessons.json")
	source, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	} else if err != nil {
		return nil, err
	}
	files[LessonsFile], err = stampLessons(name, source, engine)
	return files, err
}

// Generic returns the viewer of a game that brings none. It is built for no
// engine, so its host must give it the game, and frames or a component.
var Generic = sync.OnceValue(func() []byte { return lo.Must(bundleViewer(genericDrawing, Engine{})) })

const (
	// ownPrefix marks an import of one of our embedded sources.
	ownPrefix      = "rung:"
	genericDrawing = ownPrefix + "generic.js"
)

var workerScript = sync.OnceValue(func() []byte { return lo.Must(bundle("worker.js", api.FormatIIFE, nil)) })

func bundleViewer(drawing string, engine Engine) ([]byte, error) {
	return bundle("viz.js", api.FormatESModule, map[string]string{
		"rung/drawing": "export { default } from " + string(encode(drawing)),
		"rung/built":   fmt.Sprintf("export const engine = %s, workerScript = %s", encode(engine), encode(string(workerScript()))),
	})
}

// bundle links one of our sources with what it imports. Generated holds further
// modules by the name under which they are imported.
func bundle(entry string, format api.Format, generated map[string]string) ([]byte, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints:       []string{ownPrefix + entry},
		Bundle:            true,
		Format:            format,
		Target:            api.ES2022,
		MinifyWhitespace:  true,
		MinifySyntax:      true,
		MinifyIdentifiers: true,
		LineLimit:         500,
		TsconfigRaw:       "{}", // Whatever lies above the game's folder must not change the bytes.
		Loader:            map[string]api.Loader{".png": api.LoaderDataURL, ".svg": api.LoaderDataURL, ".webp": api.LoaderDataURL},
		Plugins:           []api.Plugin{{Name: "rung", Setup: func(build api.PluginBuild) { serveSources(build, generated) }}},
	})
	if len(result.Errors) == 0 {
		return result.OutputFiles[0].Contents, nil
	}
	errs := make([]error, len(result.Errors))
	for i, message := range result.Errors {
		errs[i] = errors.New(message.Text)
		if at := message.Location; at != nil {
			errs[i] = fmt.Errorf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, message.Text)
		}
	}
	return nil, errors.Join(errs...)
}

// serveSources answers the bundler's requests for embedded and generated modules.
func serveSources(build api.PluginBuild, generated map[string]string) {
	const namespace = "rung"
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name, own := strings.CutPrefix(args.Path, ownPrefix)
		switch {
		case own || generated[name] != "":
		case name == "rung/viewer":
			name = "api.js"
		case args.Namespace == namespace && strings.HasPrefix(name, "./"):
			name = path.Clean(name)
		default:
			return api.OnResolveResult{}, nil
		}
		return api.OnResolveResult{Path: name, Namespace: namespace}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: namespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		if text, ok := generated[args.Path]; ok {
			return api.OnLoadResult{Contents: &text, ResolveDir: string(filepath.Separator)}, nil
		}
		data, err := sources.ReadFile("js/" + args.Path)
		loader := api.LoaderJS
		if path.Ext(args.Path) == ".css" {
			loader = api.LoaderText
		}
		return api.OnLoadResult{Contents: new(string(data)), Loader: loader}, err
	})
}

func encode(v any) []byte { return lo.Must(json.Marshal(v)) }

const maxLessons = 24

// A Lesson shows one rule by a short match.
type Lesson struct {
	Title   string `json:"title"`
	Caption string `json:"caption"`
	// Seat, if set, is the seat through whose eyes the match is seen.
	Seat *int `json:"seat,omitempty"`
	// Speed is the player's, from 0.25 to 8. Default 1.
	Speed float64 `json:"speed,omitempty"`
	// Replay is an envelope, of which "map" and "deltas" are enough.
	Replay map[string]json.RawMessage `json:"replay"`
}

// ParseLessons reads a lessons.json.
func ParseLessons(name string, data []byte) ([]Lesson, error) {
	var lessons []Lesson
	if err := userfile.StrictJSON(name, data, &lessons); err != nil {
		return nil, err
	}
	if len(lessons) > maxLessons {
		return nil, fmt.Errorf("%s: there are %d lessons; the most is %d", name, len(lessons), maxLessons)
	}
	for i, lesson := range lessons {
		if lesson.Title == "" || lesson.Caption == "" || lesson.Replay["map"] == nil {
			return nil, fmt.Errorf(`%s: lesson %d needs a "title", a "caption" and a "replay" with a "map"`, name, i+1)
		}
	}
	return lessons, nil
}

// stampLessons makes each lesson a match of the engine being built: its moves
// are the author's, and what comes of them is that engine's to say.
func stampLessons(name string, data []byte, engine Engine) ([]byte, error) {
	lessons, err := ParseLessons(name, data)
	if err != nil {
		return nil, err
	}
	for _, lesson := range lessons {
		lesson.Replay["game"], lesson.Replay["engine_digest"] = encode(engine.Game), encode(engine.Digest)
	}
	return append(encode(lessons), '\n'), nil
}
