// Package roster turns the words that name seats into entrants, and keeps the
// files that played so that their replays can be played again.
package roster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/kalam"
)

// MaxFileBytes bounds each of an entry's files.
const MaxFileBytes = inference.MaxGraphBytes

// A Roster loads each entry once. Its entries are freed with its sandbox.
type Roster struct {
	Shelf *kalam.Shelf
	Game  *cartridge.Bundle
	// Home is the cache folder.
	Home string
	// Stderr takes notices, and the standard error of commands.
	Stderr io.Writer

	loaded map[entry.Digests]kalam.Entrant
}

// Seat resolves a baseline's name, a model's folder, an .onnx file with
// manifest.json beside it, a .wasm file, or exec:COMMAND.
func (r *Roster) Seat(ctx context.Context, word string) (kalam.Seat, error) {
	if line, ok := strings.CutPrefix(word, "exec:"); ok {
		args, err := shellquote.Split(line)
		if err == nil && len(args) == 0 {
			err = errors.New("no command follows")
		}
		if err != nil {
			return kalam.Seat{}, fmt.Errorf("%s: %w", word, err)
		}
		return kalam.Seat{Entrant: command{r.Stderr, args[0], args[1:]}, Label: filepath.Base(args[len(args)-1])}, nil
	}
	files, label, err := Named(r.Stderr, r.Game, word)
	if err != nil {
		return kalam.Seat{}, err
	}
	entry, err := r.Load(ctx, files)
	if err != nil {
		return kalam.Seat{}, fmt.Errorf("%s: %w", word, err)
	}
	return kalam.Seat{Entrant: entry, Label: label}, nil
}

// Named is [Files] for a word that a user typed. If a baseline's name hides
// another entry's folder, it says so on stderr.
func Named(stderr io.Writer, game *cartridge.Bundle, word string) (files entry.Entry, label string, err error) {
	files, label, err = Files(game, word)
	if err == nil && slices.Contains(game.Baselines(), label) && strings.EqualFold(label, word) {
		if own, _, err := Files(game, "./"+word); err == nil && own.Digests() != files.Digests() {
			fmt.Fprintf(stderr, "warning: %s is the game's baseline, and not the folder here; write ./%[1]s for that\n", word)
		}
	}
	return files, label, err
}

// Files reads the entry that a word names, and returns a label for it. A
// baseline's name wins over a path of the same spelling.
func Files(game *cartridge.Bundle, word string) (files entry.Entry, label string, err error) {
	for _, name := range game.Baselines() {
		if strings.EqualFold(name, word) {
			files, _ = game.Baseline(name)
			return files, name, nil
		}
	}
	info, err := os.Stat(word)
	if errors.Is(err, fs.ErrNotExist) {
		return files, "", fmt.Errorf("%s: no such file, and no such baseline; %s has: %s", word, game.Slug, strings.Join(game.Baselines(), ", "))
	} else if err != nil {
		return files, "", err
	}
	path, err := filepath.Abs(word)
	if err != nil {
		return files, "", err
	}
	label = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	switch extension := strings.ToLower(filepath.Ext(word)); {
	case info.IsDir():
		files, err = ReadModel(filepath.Join(word, "model.onnx"), filepath.Join(word, "manifest.json"))
		return files, filepath.Base(path), err
	case extension == ".onnx":
		files, err = ReadModel(word, filepath.Join(filepath.Dir(word), "manifest.json"))
	case extension == ".wasm":
		files = entry.Program(nil)
		if files.Files[entry.ProgramFile], err = userfile.Read(word, MaxFileBytes); err == nil && len(files.Wasm()) == 0 {
			err = fmt.Errorf("%s: the file is empty", word)
		}
	default:
		err = fmt.Errorf("%s: an entry is a baseline's name, a folder with model.onnx and manifest.json, or a .wasm file", word)
	}
	return files, label, err
}

// ReadModel reads a model's two files.
func ReadModel(graph, manifest string) (files entry.Entry, err error) {
	files = entry.Model(nil, nil)
	if files.Files[entry.GraphFile], err = userfile.Read(graph, MaxFileBytes); err != nil {
		return files, err
	}
	files.Files[entry.ManifestFile], err = userfile.Read(manifest, MaxFileBytes)
	return files, err
}

// Load compiles an entry and keeps its files.
func (r *Roster) Load(ctx context.Context, files entry.Entry) (kalam.Entrant, error) {
	digests := files.Digests()
	if loaded, ok := r.loaded[digests]; ok {
		return loaded, nil
	}
	loaded, _, err := r.Shelf.LendFiles(ctx, nil, files, terms.Terms{})
	if err != nil {
		return nil, err
	}
	if r.loaded == nil {
		r.loaded = map[entry.Digests]kalam.Entrant{}
	}
	r.loaded[digests] = loaded
	return loaded, r.keep(files)
}

func (r *Roster) keptPath(digest string) string {
	return filepath.Join(r.Home, "entries", strings.TrimPrefix(digest, "sha256:"))
}

func (r *Roster) keep(files entry.Entry) error {
	for _, data := range [][]byte{files.Graph(), files.Manifest(), files.Wasm()} {
		if len(data) == 0 {
			continue
		}
		digest := digest.Of(data)
		if _, err := r.kept(digest); err == nil {
			continue
		}
		// A write that is cut short fails its digest, and is made again next time.
		path := r.keptPath(digest)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Roster) kept(want string) ([]byte, error) {
	if want == "" {
		return nil, nil
	}
	if !digest.Valid(want) {
		return nil, fmt.Errorf("%.80q is not sha256: and 64 lower-case hex digits", want)
	}
	data, err := userfile.Read(r.keptPath(want), MaxFileBytes)
	if err != nil || digest.Of(data) != want {
		return nil, fmt.Errorf("%s: %w among the baselines and the entries that have played here", want, fs.ErrNotExist)
	}
	return data, nil
}

// Find returns the files of those digests, from the game's baselines or from
// what has played here. If they are in neither, the error wraps fs.ErrNotExist.
func (r *Roster) Find(digests entry.Digests) (files entry.Entry, err error) {
	if digests.ProgramHash == "" && (digests.WeightsHash == "" || digests.ManifestHash == "") {
		return files, errors.New("an entry is named by weights_hash and manifest_hash, or by program_hash")
	}
	for _, name := range r.Game.Baselines() {
		if files, _ := r.Game.Baseline(name); files.Digests() == digests {
			return files, nil
		}
	}
	if digests.ProgramHash != "" {
		wasm, err := r.kept(digests.ProgramHash)
		return entry.Program(wasm), err
	}
	graph, err := r.kept(digests.WeightsHash)
	if err != nil {
		return files, err
	}
	manifest, err := r.kept(digests.ManifestHash)
	return entry.Model(graph, manifest), err
}
