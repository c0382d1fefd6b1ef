package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/userfile"
)

// sourceDir holds the files of a document that does not list them itself.
const sourceDir = "src"

var sourceTypes = []string{".html", ".js", ".mjs", ".jsx", ".ts", ".tsx", ".css", ".json", ".svg", ".txt", ".md"}

// ReadFolder reads a game that is kept as files: arcade.json, which is the
// document without its "files", and those files in src.
func ReadFolder(folder fs.FS) (arcade.Document, error) {
	text, err := fs.ReadFile(folder, cartridge.DocumentFile)
	if err != nil {
		return arcade.Document{}, err
	}
	var members map[string]any
	if err := userfile.JSON(cartridge.DocumentFile, text, &members); err != nil {
		return arcade.Document{}, err
	}
	if members["kind"] == "browser" && members["files"] == nil {
		if members["files"], err = readSources(folder); err != nil {
			return arcade.Document{}, err
		}
	}
	if text, err = json.Marshal(members); err != nil {
		return arcade.Document{}, err
	}
	doc, err := arcade.ParseDocument(text)
	if problem, ok := errors.AsType[*arcade.Problem](err); ok {
		err = fmt.Errorf("%s: %s", cartridge.DocumentFile, problem.Detail)
	}
	return doc, err
}

func readSources(folder fs.FS) ([]arcade.File, error) {
	files := []arcade.File{}
	err := fs.WalkDir(folder, sourceDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || !slices.Contains(sourceTypes, path.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		text := strings.ReplaceAll(string(userfile.Text(content)), "\r\n", "\n")
		files = append(files, arcade.File{Path: strings.TrimPrefix(name, sourceDir+"/"), Content: text})
		return err
	})
	return files, err
}
