package cartridge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Save writes the bundle as an archive if name ends in .tar.gz or .tgz, and as
// a folder otherwise. It replaces an older bundle whole, and refuses a folder
// that holds anything else. Until the new one is complete, the old one stays.
func (b *Bundle) Save(name string) error {
	name, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(name), ".bundle-") // From here a rename to name is atomic.
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh := filepath.Join(scratch, "new")

	if lower := strings.ToLower(name); strings.HasSuffix(lower, ".tar.gz") || strings.HasSuffix(lower, ".tgz") {
		archive, err := b.Archive()
		if err != nil {
			return err
		}
		if err := os.WriteFile(fresh, archive, 0o644); err != nil {
			return err
		}
		return os.Rename(fresh, name)
	}

	if err := b.files.Write(fresh); err != nil {
		return err
	}
	if err := b.checkReplaceable(name); err != nil {
		return err
	}
	if err := os.Rename(name, filepath.Join(scratch, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(fresh, name)
}

// checkReplaceable lets through a missing or empty folder, and one that has a
// manifest and beside it only what a build writes or what this bundle brings again.
func (b *Bundle) checkReplaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(entries) == 0) {
		return nil
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, manifestFile)); err != nil {
		return fmt.Errorf("%s is neither empty nor a bundle, so it is left alone", dir)
	}
	for _, entry := range entries {
		switch name := entry.Name(); name {
		case manifestFile, "plugin.toml", "plugin.json", "maps", "reference", "viz", "baselines", "starters", "docs", ".DS_Store":
		default:
			if ext := filepath.Ext(name); ext != ".wasm" && ext != ".sig" && !b.hasTop(name) {
				return fmt.Errorf("%s holds %s, which no build wrote, so it is left alone", dir, name)
			}
		}
	}
	return nil
}

// hasTop reports whether the bundle has a file or folder of that name at its top.
func (b *Bundle) hasTop(name string) bool {
	return slices.ContainsFunc(b.Files(), func(file string) bool { return file == name || strings.HasPrefix(file, name+"/") })
}
