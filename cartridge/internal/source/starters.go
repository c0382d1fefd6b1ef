package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/language"
)

// Starters returns the bundle's starters folder, which has a folder for each
// language. What trying a starter left in its folder stays out.
func (s *Source) Starters() (fileset.Set, error) {
	folders, err := os.ReadDir(s.Path("starters"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := fileset.Set{}
	for _, folder := range folders {
		if !folder.IsDir() || strings.HasPrefix(folder.Name(), ".") {
			continue
		}
		dir := filepath.Join(s.Path("starters"), folder.Name())
		lang, known := language.Find(folder.Name())
		if !known {
			return nil, fmt.Errorf("%s: a starter's folder is named for its language: %s", dir, language.Names())
		}
		if files[path.Join(lang.Name, lang.Main)] != nil {
			return nil, fmt.Errorf("%s is a second starter in %s", dir, lang.Name)
		}
		starter, err := readStarter(dir, lang)
		if err != nil {
			return nil, err
		}
		for name, data := range starter {
			files[path.Join(lang.Name, name)] = data
		}
	}
	return files, nil
}

func readStarter(dir string, lang language.Language) (fileset.Set, error) {
	if !exists(filepath.Join(dir, lang.Main)) {
		return nil, fmt.Errorf("%s has no %s, which is the main file of a starter in %s", dir, lang.Main, lang.Name)
	}
	gathered, err := entry.Gather(dir)
	if err != nil || gathered[lang.Main] != nil {
		return gathered, err
	}
	// The main file's folder was alone, and so was taken for a top folder.
	files := fileset.Set{}
	for name, data := range gathered {
		files[path.Join(path.Dir(lang.Main), name)] = data
	}
	return files, nil
}
