// Package starter writes a first entry for any game, from the game's own starters,
// or else from its head and its baselines.
package starter

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/language"
)

//go:embed templates
var templates embed.FS

// markFile is the template that ends a bot's main file.
const markFile = "mark"

// facts are what templates know.
type facts struct {
	// Game is the words that choose the game on a command line, and GameFlag the same for a shell.
	Game     []string
	GameFlag string
	// Rival is a baseline to play, and Teacher one to imitate.
	Rival, Teacher string
	// These are JSON: each choice, the list of them, and the idle action.
	Choices          []string
	ChoiceList, Idle string
	// These are paths in the view.
	Units, Legal []string
	// Language is that of a bot.
	Language language.Language
	// Mark is random. It goes into a bot, so that two people's starters are no copies of each other.
	Mark string
}

// gather takes name as --game gave it, if it did.
func gather(game *cartridge.Bundle, name string) (facts, error) {
	f := facts{Game: []string{}, Rival: "RIVAL", Idle: "null", Mark: strings.ToLower(rand.Text()[:12])}
	if _, err := os.Stat(name); err == nil { // The commands run in another folder.
		if name, err = filepath.Abs(name); err != nil {
			return f, err
		}
	}
	if name != "" {
		f.Game = []string{"--game", name}
		f.GameFlag = " " + shellquote.Join(f.Game...)
	}
	// Size stands in for strength.
	for i, baseline := range bySize(game) {
		if f.Teacher = shellquote.Join(baseline); i == 0 {
			f.Rival = f.Teacher
		}
	}

	head := game.Manifest.Head.Fields()
	path := func(dotted string) []string { return strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' }) }
	f.Units, f.Legal = path(head.Units), path(head.Legal)
	f.Choices = lo.Map(head.Choices, func(choice json.RawMessage, _ int) string { return string(choice) })
	if head.Choices != nil {
		f.ChoiceList = "[" + strings.Join(f.Choices, ",") + "]"
	}
	if head.Idle != nil {
		f.Idle = string(head.Idle)
	}
	return f, nil
}

func bySize(game *cartridge.Bundle) []string {
	size := func(name string) int {
		files, _ := game.Baseline(name)
		return files.Size()
	}
	return slices.SortedStableFunc(slices.Values(game.Baselines()), func(a, b string) int { return size(a) - size(b) })
}

// Bot returns the game's starter in a language, with the files that it needs to
// build. For a game that has none, it is a bot that makes random legal moves.
// The name is that of --game.
func Bot(game *cartridge.Bundle, name string, lang language.Language) (fileset.Set, error) {
	f, err := gather(game, name)
	if err != nil {
		return nil, err
	}
	f.Language = lang
	files, err := render(f, "bot", lang.Name)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, game.Starter(lang.Name))
	files[lang.Main] = slices.Concat(files[lang.Main], files[markFile])
	delete(files, markFile)
	return files, files.Check()
}

// Model returns the game's smallest model baseline, and a script that trains
// another for the same manifest. The name is that of --game.
func Model(game *cartridge.Bundle, name string) (fileset.Set, error) {
	f, err := gather(game, name)
	if err != nil {
		return nil, err
	}
	for _, baseline := range bySize(game) {
		shipped, _ := game.Baseline(baseline)
		if shipped.Kind != entry.KindModel {
			continue
		}
		f.Rival = shellquote.Join(baseline)
		files, err := render(f, "model")
		if err == nil {
			files["model.onnx"], files["manifest.json"] = shipped.Graph(), shipped.Manifest()
		}
		return files, err
	}
	return nil, fmt.Errorf("%s ships no model to start from; `rung pack` drafts a manifest for a graph of your own", game.Slug)
}

func render(f facts, folders ...string) (fileset.Set, error) {
	files := fileset.Set{}
	for _, folder := range folders {
		if err := files.Render(templates, "templates/"+folder, literals, f); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Write puts the files in dir, which must be new or empty.
func Write(files fileset.Set, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return files.Write(dir)
}
