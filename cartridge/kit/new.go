package kit

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/cartridge/guest"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/refusal"
)

// The languages that have a starter.
const (
	inGo         = "go"
	inRust       = "rust"
	inJavaScript = "js"
)

// starters has a folder for each language, and one of what they have in common.
//
//go:embed all:starter
var starters embed.FS

// New writes a small working game into dir, which must be empty or missing. The
// folder's name is the game's slug. The game builds without Rung's source: one
// in Go gets its own copy of package guest. The language is "go", "rust" or "js",
// and any other gives a refusal of the class [refusal.NotFound].
func New(dir, language string) error {
	if language != inGo && language != inRust && language != inJavaScript {
		return refusal.Unknown("language")
	}
	full, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	slug := filepath.Base(full)
	if !manifest.IsSlug(slug) {
		return fmt.Errorf("%q cannot name a game; a name is a lower-case letter, then at most 63 of a-z, 0-9 and -", slug)
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	files := fileset.Set{}
	values := map[string]any{
		"Slug": slug,
		"Name": strings.ToUpper(slug[:1]) + strings.ReplaceAll(slug[1:], "-", " "),
		"Rust": language == inRust,
	}
	if language == inJavaScript {
		err = os.CopyFS(dir, script.Starter())
	} else {
		err = files.Render(starters, "starter/common", nil, values)
	}
	err = errors.Join(err, files.Render(starters, "starter/"+language, nil, values))
	if language == inGo {
		err = errors.Join(err, copyGuest(files))
	}
	if err != nil {
		return err
	}
	return files.Write(dir)
}

func copyGuest(files fileset.Set) error {
	entries, err := guest.Source.ReadDir(".")
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name != "source.go" && !strings.HasSuffix(name, "_test.go") {
			files["guest/"+name], err = guest.Source.ReadFile(name)
		}
	}
	return err
}
