// Package manifests holds the presets for seasons.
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
