// Package manifests holds the files that configure a ladder: presets for seasons,
// and an operator's file with every setting.
package manifests

import (
	"embed"
	"io/fs"
)

//go:embed seasons/*.toml
var files embed.FS

// Seasons returns the presets that a season's file may start from, as NAME.toml.
func Seasons() fs.FS {
	seasons, _ := fs.Sub(files, "seasons") // It fails only for a malformed path.
	return seasons
}
