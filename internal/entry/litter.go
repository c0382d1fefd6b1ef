package entry

import (
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/fileset"
)

var (
	// litterNames are what tools leave in a project, and Rung's own data and secrets.
	litterNames = []string{
		"__pycache__", "node_modules", "zig-cache", "zig-out", "thumbs.db", "desktop.ini",
		"rung-data", "admin.token", "trust.key", "rung.toml", "logins.json",
	}
	litterEndings = []string{".pyc", ".pyo", ".egg-info", ".swp", "~"}
	// markers are found at the top of a virtual environment, a cache such as
	// Cargo's target, CMake's build folder, and a ladder's data folder.
	markers = []string{"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "admin.token"}
	// environmentParts lie beside the bot after `python -m venv .`.
	environmentParts = []string{"pyvenv.cfg", "cachedir.tag", "bin", "scripts", "lib", "lib64", "include", "share", "etc"}
	// mainNames mark the top folder of an entry.
	mainNames = []string{"bot.py", "bot.js", "bot.ts", "main.py", ProgramFile, GraphFile}
	// outputFolders are those that `rung play` and `rung adapt` write.
	outputFolders = []string{"replays", "tensors"}
)

// IsLitter reports whether a path is left out of any entry, by its name alone.
func IsLitter(name string) bool {
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		ends := func(ending string) bool { return strings.HasSuffix(part, ending) }
		if slices.Contains(litterNames, part) || slices.ContainsFunc(litterEndings, ends) {
			return true
		}
	}
	return fileset.IsLitter(name)
}

func holds(items []fileset.Item, names ...string) bool {
	return slices.ContainsFunc(items, func(item fileset.Item) bool { return slices.Contains(names, path.Base(item.Path)) })
}

// list returns what a folder holds besides litter.
func (r *reader) list(dir string) (kept []fileset.Item, err error) {
	items, err := r.tree.List(dir)
	isEnvironment, isCrate := holds(items, "pyvenv.cfg"), holds(items, "Cargo.toml")
	for _, item := range items {
		name := strings.ToLower(path.Base(item.Path))
		switch {
		case IsLitter(path.Base(item.Path)),
			isEnvironment && slices.Contains(environmentParts, name),
			isCrate && name == "target",
			item.Type.IsDir() && r.isLitterFolder(item.Path):
			r.leave(item)
		default:
			kept = append(kept, item)
		}
	}
	return kept, err
}

// isLitterFolder looks at a folder's top. A marker beside a bot's main file does not make the bot litter.
func (r *reader) isLitterFolder(dir string) bool {
	inside, _ := r.tree.List(dir) // If the folder is wanted, taking it gives the error.
	if holds(inside, mainNames...) {
		return false
	}
	isCode := func(item fileset.Item) bool { return scriptKind(item.Path) != "" }
	return holds(inside, markers...) || slices.Contains(outputFolders, path.Base(dir)) && !slices.ContainsFunc(inside, isCode)
}

// isPacked reports whether an item of the top folder is what `rung pack` wrote there.
func (r *reader) isPacked(item fileset.Item) bool {
	if !item.Type.IsDir() {
		return slices.Contains([]string{"entry.wasm", "entry.zip", "entry.tar.gz"}, path.Base(item.Path))
	}
	inside, _ := r.tree.List(item.Path)
	return path.Base(item.Path) == "entry" && holds(inside, "bot.py", "bot.js", "bot.ts", ProgramFile, GraphFile)
}
