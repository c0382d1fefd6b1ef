package packing

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rung-ladder/rung/cmd/rung/internal/toolchain"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/userfile"
)

var includeLine = regexp.MustCompile(`(?m)^[ \t\x{feff}]*#[ \t]*include[ \t]*"([^"\n]+)"`)

// includes lists the paths at which the compiler looks for what a file includes.
func includes(name string, source []byte) (paths []string) {
	for _, line := range includeLine.FindAllSubmatch(source, -1) {
		for _, dir := range append([]string{path.Dir(name)}, toolchain.IncludeFolders...) {
			paths = append(paths, path.Join(dir, string(line[1])))
		}
	}
	return paths
}

// unitsOf lists the files to compile: those of C and C++ that no other file includes.
func unitsOf(files fileset.Set) []string {
	included := map[string]bool{}
	for name, data := range files {
		if isSourceFile(name) {
			for _, other := range includes(name, data) {
				included[other] = true
			}
		}
	}
	return slices.DeleteFunc(files.Names(), func(name string) bool { return !toolchain.IsC(name) || included[name] })
}

// addWithHeaders adds a file of dir, and those under dir that it includes.
func addWithHeaders(files fileset.Set, dir, name string) (err error) {
	if files[name], err = userfile.Read(filepath.Join(dir, name), entry.MaxBytes); err != nil {
		return err
	}
	for _, header := range includes(name, files[name]) {
		_, known := files[header]
		if info, err := os.Stat(filepath.Join(dir, header)); known || err != nil || info.IsDir() || !filepath.IsLocal(header) {
			continue
		}
		if err := addWithHeaders(files, dir, header); err != nil {
			return err
		}
	}
	return nil
}
