// Command nogame proves that the host knows no game: outside the folders that
// are about games, no code names a built-in game or a field of its views. Run it
// from the top of the checkout.
//
// The words come from the games' folders and view schemas, so a new game is
// covered at once. Comments, tests, their helpers and the examples in a command's
// help may name games.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// gameFolders may know games. The kit's starter is a game itself.
var gameFolders = []string{"cartridge/games", "cartridge/kit/starter", "boards", "manifests", "tools", "docs"}

// contractFields mean the same in every game's view.
var contractFields = []string{"to_move"}

// homonyms are words of the host's own that a game happens to use too, with the
// beginnings of the paths that may have them.
var homonyms = map[string][]string{
	// A key of heads, and the side of an Arcade grid.
	"size": {"runtime/", "internal/terms/", "cartridge/internal/present/"},
	// A key of heads, and what they give.
	"legal": {"runtime/model/", "internal/terms/", "arcade/internal/rounds/", "cmd/rung/internal/gym/"},
	// Of a class list's column.
	"heading": {"soma/client/enrolment.go"},
	// The caller's own, in the API and its clients.
	"mine": {"soma/", "arcade/internal/", "cmd/rung/arcade_"},
}

func isHomonym(word, file string) bool {
	return slices.ContainsFunc(homonyms[word], func(start string) bool { return strings.HasPrefix(file, start) })
}

func main() {
	findings, err := check(os.DirFS("."))
	if err != nil {
		findings = append(findings, err.Error())
	}
	for _, finding := range findings {
		fmt.Fprintln(os.Stderr, finding)
	}
	if len(findings) > 0 {
		os.Exit(1)
	}
}

func check(root fs.FS) (findings []string, err error) {
	words, err := readWords(root)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base := entry.Name()
		if entry.IsDir() && (slices.Contains(gameFolders, name) || base[0] == '.' || base == "testdata" || strings.HasSuffix(base, "test") || base == "node_modules") {
			return fs.SkipDir
		}
		scan := scanners[path.Ext(strings.TrimSuffix(base, ".tmpl"))]
		if scan == nil || !entry.Type().IsRegular() || strings.Contains(base, "_test.") {
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		for _, m := range scan(source) {
			if word, what := words.find(m); word != "" && !isHomonym(word, name) {
				findings = append(findings, fmt.Sprintf("%s:%d: %q is %s, and the host knows no game", name, m.line, word, what))
			}
		}
		return nil
	})
	return findings, err
}

func readWords(root fs.FS) (*words, error) {
	schemas, _ := fs.Glob(root, "cartridge/games/*/schemas/view.json") // The pattern is sound.
	if len(schemas) == 0 {
		return nil, errors.New("there are no games in cartridge/games; run this from the top of the checkout")
	}
	w := &words{fields: map[string]string{}}
	for _, name := range schemas {
		var schema struct{ Properties map[string]any }
		data, err := fs.ReadFile(root, name)
		if err := errors.Join(err, json.Unmarshal(data, &schema)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		slug := strings.Split(name, "/")[2]
		w.slugs = append(w.slugs, slug)
		for field := range schema.Properties {
			if _, known := w.fields[field]; !known && !slices.Contains(contractFields, field) {
				w.fields[field] = slug
			}
		}
	}
	return w, nil
}
