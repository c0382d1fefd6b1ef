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
	"github.com/rung-ladder/rung/cmd/rung/internal/packing"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/userfile"
)

// Named is the entry that a word names.
type Named struct {
	entry.Entry
	// Place is the baseline's name or the path, and Label is a short name for it.
	Place, Label string
	// Args are the rest of the word.
	Args []string
}

// ReadWord reads a baseline's name or a path, which arguments may follow. A
// baseline's name wins over a path of the same spelling. Notices go to stderr.
func ReadWord(ctx context.Context, stderr io.Writer, game *cartridge.Bundle, word string) (named Named, err error) {
	if named.Place, named.Args, err = splitWord(game, word); err != nil {
		return named, err
	}
	if named.Label = Baseline(game, named.Place); named.Label == "" {
		named.Label = LabelOf(named.Place)
		named.Entry, err = ReadPath(ctx, stderr, named.Place)
		return named, err
	}
	named.Entry, _ = game.Baseline(named.Label)
	if own, err := entry.Read(named.Place); err == nil && own.Digests() != named.Digests() {
		fmt.Fprintf(stderr, "warning: %s is the game's baseline, and not the folder here; write ./%[1]s for that\n", named.Place)
	}
	return named, nil
}

// ReadForLadder is [ReadWord] for an entry that is to be uploaded, and so has no arguments.
func ReadForLadder(ctx context.Context, stderr io.Writer, game *cartridge.Bundle, word string) (Named, error) {
	named, err := ReadWord(ctx, stderr, game, word)
	if err == nil && len(named.Args) > 0 {
		err = fmt.Errorf("%s: a ladder gives an entry no arguments; put the values in its files", word)
	}
	return named, err
}

// Baseline returns the game's own spelling of a baseline's name, or "" if it has none such.
func Baseline(game *cartridge.Bundle, word string) string {
	names := game.Baselines()
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) }); i >= 0 {
		return names[i]
	}
	return ""
}

// splitWord takes the longest start of a word that exists, so that a path with spaces needs no second quotes.
func splitWord(game *cartridge.Bundle, word string) (place string, args []string, err error) {
	exists := func(place string) bool {
		_, err := os.Stat(place)
		return err == nil || errors.Is(err, fs.ErrPermission) || Baseline(game, place) != ""
	}
	for end := len(word); end > 0; end = strings.LastIndexByte(word[:end], ' ') {
		if !exists(word[:end]) {
			continue
		}
		if args, err = shellquote.Split(word[end:]); err != nil {
			return "", nil, fmt.Errorf("%s: in its arguments: %w", word, err)
		}
		return word[:end], args, nil
	}
	if quoted, _ := shellquote.Split(word); len(quoted) > 0 && exists(quoted[0]) {
		return quoted[0], quoted[1:], nil
	}
	if first, rest, _ := strings.Cut(word, " "); slices.Contains([]string{"python", "python3", "py", "node"}, first) && rest != "" {
		return "", nil, fmt.Errorf("%s: Rung runs a script itself, so write only %q", word, rest)
	}
	return "", nil, fmt.Errorf("%s: no such file, and no such baseline; %s has: %s", word, game.Slug, strings.Join(game.Baselines(), ", "))
}

// ReadPath reads the entry at a path, and builds it if it is a program's source.
func ReadPath(ctx context.Context, stderr io.Writer, path string) (entry.Entry, error) {
	if packing.IsSource(path) {
		return packing.Build(ctx, path, stderr)
	}
	found, err := entry.Open(path)
	for _, note := range found.Notes {
		fmt.Fprintf(stderr, "note: %s: %s\n", path, note)
	}
	return found.Entry, err
}

// LabelOf is a folder's name, or a file's without its extension.
func LabelOf(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	name := filepath.Base(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return name
	}
	name = strings.TrimSuffix(name, filepath.Ext(name))
	if strings.EqualFold(filepath.Ext(name), ".tar") {
		name = name[:len(name)-len(".tar")]
	}
	return name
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
