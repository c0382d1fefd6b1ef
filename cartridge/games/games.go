// Package games holds the bundles of the games that come inside the rung command.
package games

import (
	"embed"
	"io/fs"
	"path"

	"github.com/rung-ladder/rung/cartridge"
)

//go:embed */bundle */former
var bundles embed.FS

// Builtins returns the built-in bundles in the order of their slugs, which puts
// the default game, Ants, first.
func Builtins() []cartridge.Builtin {
	folders, _ := bundles.ReadDir(".") // No call here can fail on embedded files.
	builtins := make([]cartridge.Builtin, len(folders))
	for i, folder := range folders {
		files, _ := fs.Sub(bundles, path.Join(folder.Name(), "bundle"))
		former, _ := fs.Sub(bundles, path.Join(folder.Name(), "former"))
		builtins[i] = cartridge.Builtin{Slug: folder.Name(), Files: files, Former: former}
	}
	return builtins
}
