package script

import (
	"embed"
	"io/fs"
)

//go:embed starter
var starter embed.FS

// Starter returns a small whole game to begin from, as [ReadFolder] reads it.
func Starter() fs.FS {
	folder, _ := fs.Sub(starter, "starter") // The name is a valid path.
	return folder
}
