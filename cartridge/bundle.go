// Package cartridge is a game as a host sees it: a [Bundle] of files, loaded
// into a [Game] of five calls, whose matches are kept as a [envelope.Replay].
//
// A bundle, signature, board or replay that is not accepted gives a [refusal.Error].
// Any other error is a fault of a cartridge or of the machine.
//
// The contract is in docs/cartridge-abi.md. To write a game, see packages
// guest and kit.
package cartridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/cartridge/internal/tree"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
)

// MaxBundleBytes bounds a bundle's files together, and so its archive too.
const MaxBundleBytes = fileset.MaxBytes

const (
	manifestFile     = "cartridge.json"
	observationsFile = "reference/observations.json"
	maxManifestBytes = 1 << 20
)

// A Bundle is a game's artifact set, held in memory with its manifests
// checked. It never changes, so goroutines may share it; nor may callers change
// the bytes that it hands out.
type Bundle struct {
	// Slug names the game in addresses and commands. It is the manifest's "game".
	Slug string
	// Digest is the engine digest: that of the component alone.
	Digest string
	// Manifest is cartridge.json, with its defaults filled in.
	Manifest manifest.Manifest

	files     fileset.Set
	component string
	plugin    plugin.Manifest
	boards    []Board
	head      *model.Head
	givenHead *terms.Head
}

// Open reads the bundle in a folder or a .tar.gz file.
func Open(name string) (*Bundle, error) {
	bundle, err := open(name)
	if err != nil && !errors.As(err, new(*fs.PathError)) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return bundle, err
}

func open(name string) (*Bundle, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return Read(os.DirFS(name))
	case info.Size() > MaxBundleBytes:
		return nil, refuse(codeBundle, "the file is larger than %d MiB", MaxBundleBytes>>20)
	}
	archive, err := userfile.Read(name, MaxBundleBytes)
	if err != nil {
		return nil, err
	}
	return ReadArchive(archive)
}

// Read reads the bundle at the top of fsys. It fails with a refusal.
func Read(fsys fs.FS) (*Bundle, error) {
	if _, err := fs.Stat(fsys, manifestFile); err != nil {
		return nil, refuse(codeBundle, "there is no %s; a bundle is what `rung cartridge build` writes", manifestFile)
	}
	return fromFiles(fileset.Read(fsys))
}

// ReadArchive reads a .tar.gz, which may come from anyone. It fails with a
// refusal.
func ReadArchive(archive []byte) (*Bundle, error) { return fromFiles(fileset.Unarchive(archive)) }

func fromFiles(files fileset.Set, err error) (*Bundle, error) {
	if err != nil {
		return nil, refuse(codeBundle, "%v", err)
	}
	return New(files)
}

// New makes a bundle of files, keyed by slash-separated path, and keeps the
// map. It fails with a refusal that lists every problem of both manifests.
func New(files map[string][]byte) (*Bundle, error) {
	b := &Bundle{files: files}
	if err := b.files.Check(); err != nil {
		return nil, refuse(codeBundle, "%v", err)
	}
	if files[manifestFile] == nil {
		return nil, refuse(codeBundle, "there is no %s", manifestFile)
	}
	names := b.files.Names()
	first := slices.IndexFunc(names, func(name string) bool { return path.Dir(name) == "." && path.Ext(name) == ".wasm" })
	if first < 0 {
		return nil, refuse(codeBundle, "there is no .wasm component beside %s", manifestFile)
	}
	b.component = names[first]
	b.Digest = digest.Of(files[b.component])

	if err := b.readManifests(); err != nil {
		return nil, err
	}
	b.Slug = b.Manifest.Game
	return b, b.readBoards(names)
}

func (b *Bundle) readManifests() error {
	var problems []refusal.Problem
	report := func(file, path, code, format string, args ...any) {
		problems = append(problems, refusal.Problem{File: file, Path: path, Code: code, Message: fmt.Sprintf(format, args...)})
	}
	for _, name := range []string{manifestFile, "plugin.toml", "plugin.json"} {
		if len(b.files[name]) > maxManifestBytes {
			return refuse(codeManifest, "%s is larger than %d MiB", name, maxManifestBytes>>20)
		}
	}
	var err error
	if b.Manifest, b.head, err = parseManifest(b.files[manifestFile], &problems); err != nil {
		return refuse(codeManifest, "%v", err)
	}

	source := ""
	for _, name := range []string{"plugin.toml", "plugin.json"} {
		data, ok := b.files[name]
		if !ok {
			continue
		}
		parsed, err := plugin.Parse(name, data, &problems)
		switch {
		case err != nil:
			return refuse(codeManifest, "%v", err)
		case source == "":
			source, b.plugin = name, parsed
		case len(problems) == 0 && !reflect.DeepEqual(parsed, b.plugin):
			report(name, "", tree.Invalid, "differs from %s", source)
		}
	}

	switch want := "tb." + b.Manifest.Game; {
	case source == "":
		report("plugin.toml", "", tree.Required, "the bundle has neither this file nor plugin.json")
	case b.Manifest.Game == "" || b.plugin.Name == "": // Already reported.
	case b.plugin.Name != want:
		report(source, "name", tree.Invalid, "must be %q, after the game in %s", want, manifestFile)
	default:
		for _, label := range plugin.Labels() {
			if _, ok := b.plugin.Function(label); !ok {
				report(source, "functions", tree.Required, "lacks %s.%s", want, label)
			}
		}
	}
	if len(problems) > 0 {
		return refusal.Listing(codeManifest, problems)
	}
	return nil
}

func (b *Bundle) readBoards(names []string) error {
	for _, name := range names {
		if path.Dir(name) != "maps" || path.Ext(name) != ".json" {
			continue
		}
		board, err := ParseBoard(name, b.files[name])
		if err != nil {
			return err
		}
		if name != "maps/"+board.ID+".json" {
			return refuse(codeBoardHeader, "%s: its id is %q; the file must be named after it", name, board.ID)
		}
		b.boards = append(b.boards, board)
	}
	return nil
}

// Files lists the bundle's paths in order.
func (b *Bundle) Files() []string { return b.files.Names() }

// File returns one file's bytes, such as those of "viz/viz.js".
func (b *Bundle) File(name string) ([]byte, bool) {
	data, ok := b.files[name]
	return data, ok
}

// Component returns the engine: the first .wasm at the top of the bundle.
func (b *Bundle) Component() []byte { return b.files[b.component] }

// Boards returns the boards that the game ships, by file name.
func (b *Bundle) Boards() []Board { return slices.Clone(b.boards) }

// Board returns the shipped board of that id.
func (b *Bundle) Board(id string) (Board, bool) {
	i := slices.IndexFunc(b.boards, func(board Board) bool { return board.ID == id })
	if i < 0 {
		return Board{}, false
	}
	return b.boards[i], true
}

// Observations returns the reference views, on which admission tries an entry.
func (b *Bundle) Observations() ([]json.RawMessage, error) {
	data, ok := b.files[observationsFile]
	if !ok {
		return nil, refuse(codeBundle, "there is no %s", observationsFile)
	}
	var reference struct {
		Observations []json.RawMessage `json:"observations"`
	}
	if err := userfile.JSON(observationsFile, data, &reference); err != nil {
		return nil, refuse(codeBundle, "%v", err)
	}
	for i, view := range reference.Observations {
		reference.Observations[i] = rawjson.OneLine(view) // A program reads one view a line.
	}
	return reference.Observations, nil
}

// Baselines returns the names of the entries that the game ships, in order.
func (b *Bundle) Baselines() []string {
	var names []string
	for file := range b.files {
		if rest, ok := strings.CutPrefix(file, "baselines/"); ok {
			first, _, _ := strings.Cut(rest, "/")
			name := strings.TrimSuffix(first, ".wasm")
			if _, ok := b.Baseline(name); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Baseline returns baselines/<name>.wasm, or the model.onnx and manifest.json
// in baselines/<name>.
func (b *Bundle) Baseline(name string) (entry.Entry, bool) {
	stem := "baselines/" + name
	if program, ok := b.files[stem+".wasm"]; ok {
		return entry.Program(program), true
	}
	files := entry.Model(b.files[stem+"/model.onnx"], b.files[stem+"/manifest.json"])
	return files, files.Graph() != nil && files.Manifest() != nil
}

// Starter returns the files in starters/<language>: a first bot for competitors
// to build on. It is empty if the game has none in that language.
func (b *Bundle) Starter(language string) map[string][]byte {
	files := map[string][]byte{}
	for file, data := range b.files {
		if name, ok := strings.CutPrefix(file, "starters/"+language+"/"); ok {
			files[name] = data
		}
	}
	return files
}

// Terms returns the game's default terms.
func (b *Bundle) Terms() terms.Terms { return b.Manifest.Terms() }

// Head returns the manifest's head, compiled, or nil.
func (b *Bundle) Head() *model.Head { return b.head }

// WithHead returns the bundle with a head from outside it, for a cartridge that
// declares none. No file changes, so signatures still hold, and an archive does
// not carry the head.
func (b *Bundle) WithHead(head *model.Head) *Bundle {
	headed := *b
	headed.head, headed.Manifest.Head, headed.givenHead = head, head.Source(), head.Source()
	return &headed
}

// GivenHead returns the head from [Bundle.WithHead], which must travel beside the
// bundle's files, or nil.
func (b *Bundle) GivenHead() *terms.Head { return b.givenHead }

// Archive returns the bundle as a .tar.gz.
func (b *Bundle) Archive() ([]byte, error) { return b.files.Archive() }
