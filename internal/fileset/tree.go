package fileset

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Tree is a folder or an archive that has not been read, so that a caller can
// choose among files that it could not hold. Names have slashes, and "." is the top.
type Tree interface {
	// List returns what lies directly in a folder, litter too, in the order of the names.
	List(dir string) ([]Item, error)
	// Read returns the listed files under the limits of a set.
	Read(files []Item) (Set, error)
}

// An Item is a file or a folder of a [Tree].
type Item struct {
	// Path leads from the top of the tree.
	Path string
	Size int64
	// Type is 0 for a plain file, [fs.ModeDir] for a folder, and else cannot be read.
	Type fs.FileMode
}

// maxListed bounds the names in one folder, and in a whole archive. A virtual
// environment or node_modules that was left inside has tens of thousands.
const maxListed = 100_000

func (c *collector) addItem(file Item, open func() (io.ReadCloser, error)) error {
	if file.Type != 0 {
		return fmt.Errorf("%.300q is a link or a device, and not a plain file", file.Path)
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := c.add(file.Path, file.Size, content); err != nil {
		return err
	}
	// A zip's checksum is tested at the end.
	if _, err := content.Read(make([]byte, 1)); err != nil && err != io.EOF {
		return fmt.Errorf("reading %q: %w", file.Path, err)
	}
	return nil
}

// Folder is the tree of a folder on disk. A link in it counts as its target.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// List implements [Tree].
func (f Folder) List(dir string) ([]Item, error) {
	entries, err := os.ReadDir(f.path(dir))
	if len(entries) > maxListed {
		return nil, fmt.Errorf("%s holds more than %d files", f.path(dir), maxListed)
	}
	items := make([]Item, len(entries))
	for i, entry := range entries {
		items[i] = Item{Path: prefixOf(dir) + entry.Name(), Type: fs.ModeIrregular}
		if info, err := os.Stat(f.path(items[i].Path)); err == nil {
			items[i].Size, items[i].Type = info.Size(), info.Mode().Type()
		}
	}
	return items, err
}

// Read implements [Tree].
func (f Folder) Read(files []Item) (Set, error) {
	c := newCollector()
	for _, file := range files {
		if err := c.addItem(file, func() (io.ReadCloser, error) { return os.Open(f.path(file.Path)) }); err != nil {
			return nil, err
		}
	}
	return c.set, nil
}

func prefixOf(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}

// An index is every file of a tree, sorted by path. Folders are implied.
type index []Item

func byPath(a, b Item) int { return strings.Compare(a.Path, b.Path) }

func (x index) from(path string) int {
	i, _ := slices.BinarySearchFunc(x, Item{Path: path}, byPath)
	return i
}

func (x index) List(dir string) (items []Item, _ error) {
	prefix := prefixOf(dir)
	for i := x.from(prefix); i < len(x) && strings.HasPrefix(x[i].Path, prefix); {
		if name, _, nested := strings.Cut(x[i].Path[len(prefix):], "/"); nested {
			items = append(items, Item{Path: prefix + name, Type: fs.ModeDir})
			i = x.from(prefix + name + "0") // The byte after a slash.
		} else {
			items = append(items, x[i])
			i++
		}
	}
	slices.SortStableFunc(items, byPath)
	return items, nil
}

// Tree returns the set as a tree.
func (s Set) Tree() (Tree, error) {
	tree := setTree{set: s}
	for _, name := range s.Names() {
		if !staysInside(name) {
			return nil, errOutside(name)
		}
		tree.index = append(tree.index, Item{Path: name, Size: int64(len(s[name]))})
	}
	return tree, nil
}

// staysInside leaves a name's other faults to the reading of that file, which may never be wanted.
func staysInside(name string) bool {
	return name != "." && fs.ValidPath(strings.ToValidUTF8(name, "?"))
}

func errOutside(name string) error {
	return fmt.Errorf("%.300q is not a relative path inside the folder", name)
}

type setTree struct {
	index
	set Set
}

func (t setTree) Read(files []Item) (Set, error) {
	set := Set{}
	for _, file := range files {
		set[file.Path] = t.set[file.Path]
	}
	return set, set.Check()
}
