// Package diskcache bounds folders of files that can be made or fetched again.
package diskcache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// leastBytes is what even a small file counts as, which bounds how many there are.
const leastBytes = 128 << 10

// Trim deletes the files of the given folders, oldest first, until the rest take
// at most maxBytes. The newest always stays. Processes may trim and fill the same
// folders at once, so a file that cannot be read or deleted is passed over.
func Trim(maxBytes int64, dirs ...string) {
	files := list(dirs)
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	var bytes int64
	for i, file := range files {
		bytes += max(file.Size(), leastBytes)
		if i > 0 && bytes > maxBytes {
			os.Remove(file.path)
		}
	}
}

type file struct {
	fs.FileInfo
	path string
}

func list(dirs []string) (files []file) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				files = append(files, file{info, filepath.Join(dir, entry.Name())})
			}
		}
	}
	return files
}
