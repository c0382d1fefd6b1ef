package wasi

import (
	"strings"

	"github.com/rung-ladder/rung/internal/fileset"
)

// A Root is a read-only tree of files, and the place where a guest finds it.
// Guests may share one.
type Root struct {
	path string
	top  *node
}

// node is a file or a folder.
type node struct {
	name   string
	inode  uint64
	parent *node // nil at the top
	data   []byte

	// A folder has its children by name, and in the order in which it lists them.
	byName   map[string]*node
	children []*node
}

// Mount puts files, which must pass [fileset.Set.Check], at an absolute path. It
// does not copy their contents. The working folder of a guest in any language is
// "/", provided that it is the first root.
func Mount(path string, files fileset.Set) Root {
	top := &node{inode: 1, byName: map[string]*node{}}
	inode := top.inode
	for _, name := range files.Names() {
		at := top
		for part := range strings.SplitSeq(name, "/") {
			if at.byName == nil {
				at.byName = map[string]*node{}
			}
			if at.byName[part] == nil {
				inode++
				at.byName[part] = &node{name: part, inode: inode, parent: at}
				at.children = append(at.children, at.byName[part])
			}
			at = at.byName[part]
		}
		at.data = files[name]
	}
	return Root{path, top}
}

func (n *node) isFolder() bool { return n.byName != nil }

// fileType is WASI's number for the kind of node.
func (n *node) fileType() byte {
	const folder, regularFile = 3, 4
	if n.isFolder() {
		return folder
	}
	return regularFile
}

// find follows a path from a folder. Nothing lies above the top of a root.
func (n *node) find(path string) (*node, error) {
	if path == "" {
		return nil, NoEntry
	}
	for part := range strings.SplitSeq(path, "/") {
		switch {
		case !n.isFolder():
			return nil, NotFolder
		case part == "..":
			n = n.parent
		case part != "" && part != ".":
			n = n.byName[part]
		}
		if n == nil {
			return nil, NoEntry
		}
	}
	return n, nil
}

// listed returns what a folder lists at a position, or nil past the end.
func (n *node) listed(position uint64) (name string, child *node) {
	switch {
	case position == 0:
		return ".", n
	case position == 1 && n.parent == nil:
		return "..", n
	case position == 1:
		return "..", n.parent
	case position-2 < uint64(len(n.children)):
		return n.children[position-2].name, n.children[position-2]
	default:
		return "", nil
	}
}
