// Package fileset holds a tree of small files in memory, and moves it to and
// from folders and archives that nobody vouches for.
package fileset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits of one set.
const (
	MaxFiles     = 4096
	MaxBytes     = 128 << 20
	maxNameBytes = 255
)

// Set maps slash-separated relative names to contents.
type Set map[string][]byte

// Names returns the names in byte order.
func (s Set) Names() []string {
	return slices.Sorted(maps.Keys(s))
}

// Read copies the files of fsys, without those that desktops leave behind.
func Read(fsys fs.FS) (Set, error) {
	c := newCollector()
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case IsLitter(name) && entry.IsDir():
			return fs.SkipDir
		case IsLitter(name) || entry.IsDir():
			return nil
		}
		info, err := fs.Stat(fsys, name) // A link in one's own folder counts as its target.
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%q is not a plain file", name)
		}
		file, err := fsys.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return c.add(name, info.Size(), file)
	})
	return c.set, err
}

// Write puts the files under dir, over any of the same name.
func (s Set) Write(dir string) error {
	for name, data := range s {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Check holds a set made in memory to the rules of one that was read.
func (s Set) Check() error {
	c := newCollector()
	for _, name := range s.Names() {
		if err := c.admit(name, int64(len(s[name]))); err != nil {
			return err
		}
	}
	return nil
}

// IsLitter reports hidden files, which include macOS's .DS_Store and ._ forks,
// and what Finder and Explorer add besides.
func IsLitter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		hidden := strings.HasPrefix(part, ".") && part != "." && part != ".."
		if hidden || part == "__MACOSX" || part == "Thumbs.db" || part == "desktop.ini" {
			return true
		}
	}
	return false
}

// collector gathers files under the limits.
type collector struct {
	set   Set
	count int
	bytes int64
	// isFile has every path so far, folders too, in lower case: the set must
	// mean the same on a disk that ignores case.
	isFile map[string]bool
}

func newCollector() *collector {
	return &collector{set: Set{}, isFile: map[string]bool{}}
}

func (c *collector) add(name string, size int64, content io.Reader) error {
	if err := c.admit(name, size); err != nil {
		return err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(content, data); err != nil {
		return fmt.Errorf("reading %q: %w", name, err)
	}
	c.set[name] = data
	return nil
}

func (c *collector) admit(name string, size int64) error {
	if err := checkName(name); err != nil {
		return fmt.Errorf("%.300q %w", name, err)
	}
	if c.count++; c.count > MaxFiles {
		return fmt.Errorf("there are more than %d files", MaxFiles)
	}
	if size > MaxBytes-c.bytes {
		return fmt.Errorf("with %q the files hold more than %d MiB", name, MaxBytes>>20)
	}
	c.bytes += size

	folded := strings.ToLower(name)
	if _, taken := c.isFile[folded]; taken {
		return fmt.Errorf("%q appears twice, or differs from another path only by letter case", name)
	}
	c.isFile[folded] = true
	for dir := path.Dir(folded); dir != "."; dir = path.Dir(dir) {
		if c.isFile[dir] {
			return fmt.Errorf("%q lies under a path that is a file", name)
		}
		c.isFile[dir] = false
	}
	return nil
}

func checkName(name string) error {
	switch {
	case len(name) > maxNameBytes:
		return fmt.Errorf("is longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(name):
		return errors.New("is not a name in UTF-8")
	case !fs.ValidPath(name) || name == ".":
		return errors.New("is not a relative path inside the folder")
	case strings.ContainsAny(name, `\:`) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("has a backslash, a colon or a control character")
	}
	return nil
}
