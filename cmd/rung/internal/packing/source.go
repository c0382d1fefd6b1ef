package packing

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cmd/rung/internal/toolchain"
	"github.com/rung-ladder/rung/internal/entry"
)

// A language is one that must be built, or two that build together.
type language int

const (
	notSource language = iota
	inGo
	inRust
	inC
)

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

func stem(name string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

func isArchive(name string) bool {
	return slices.Contains([]string{".zip", ".gz", ".tgz", ".tar"}, extension(name))
}

func isWasm(name string) bool { return extension(name) == ".wasm" }

func languageOfFile(name string) language {
	switch {
	case extension(name) == ".go":
		return inGo
	case extension(name) == ".rs":
		return inRust
	case toolchain.IsC(name):
		return inC
	}
	return notSource
}

// languageOf judges a folder by the names at its top and in src. The order is that
// of how surely a file is meant to play: a bot often has tools in another language beside it.
func languageOf(names []string) language {
	top := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Dir(name) != "." })
	hasScript := func(called string) bool {
		return slices.ContainsFunc(top, func(name string) bool { return entry.IsScriptFile(name) && stem(name) == called })
	}
	first := func(test func(name string) bool) language {
		for _, name := range names {
			if dir := path.Dir(name); (dir == "." || dir == "src" && toolchain.IsC(name)) && test(name) && languageOfFile(name) != notSource {
				return languageOfFile(name)
			}
		}
		return notSource
	}
	switch bot := first(func(name string) bool { return stem(name) == "bot" }); {
	case hasScript("bot"):
		return notSource
	case slices.Contains(top, "go.mod"):
		return inGo
	case slices.Contains(top, "Cargo.toml"):
		return inRust
	case bot != notSource:
		return bot
	case hasScript("main"), slices.Contains(top, entry.GraphFile):
		return notSource
	}
	return first(func(string) bool { return true })
}

// filesIn lists the files at the top of a folder, without litter. It gives none for what is no folder.
func filesIn(dir string) (names []string) {
	items, _ := os.ReadDir(dir)
	for _, item := range items {
		if !item.IsDir() && !entry.IsLitter(item.Name()) {
			names = append(names, item.Name())
		}
	}
	return names
}

func languageOfFolder(dir string) language {
	names := filesIn(dir)
	for _, name := range filesIn(filepath.Join(dir, "src")) {
		names = append(names, "src/"+name)
	}
	return languageOf(names)
}

// IsSource reports whether name is a file, a folder or an archive of C, C++, Rust or Go.
// A .wasm file in a folder of source is taken for an earlier build. In an archive it is the entry.
func IsSource(name string) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return false
	case info.IsDir():
		top, err := entry.Top(name)
		return err == nil && languageOfFolder(top) != notSource
	case isArchive(name):
		files, err := entry.Gather(name)
		return err == nil && !slices.ContainsFunc(files.Names(), isWasm) && languageOf(files.Names()) != notSource
	}
	return languageOfFile(name) != notSource
}
