package packing

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
)

// sourceFolder holds a program's source in its entry. With the source out of the
// top folder, an entry that is unpacked is not taken for something to build.
const sourceFolder = "source/"

var (
	sourceEndings = []string{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp", ".md", ".sh", ".cmake", ".mk"}
	sourceNames   = []string{"go.mod", "go.sum", "cargo.toml", "cargo.lock", "makefile", "cmakelists.txt", "license"}
	builtEndings  = []string{".wasm", ".o", ".obj", ".a", ".exe", ".pdb", ".gch"}
	// executableMarks start a program for Linux and for macOS.
	executableMarks = []string{"\x7fELF", "\xcf\xfa\xed\xfe"}
)

func isSourceFile(name string) bool {
	return languageOfFile(name) != notSource || entry.IsScriptFile(name) ||
		slices.Contains(sourceEndings, extension(name)) || slices.Contains(sourceNames, strings.ToLower(path.Base(name)))
}

// isBuilt reports whether a file is what a compiler or an earlier pack left in the folder.
func isBuilt(name string, data []byte) bool {
	if isArchive(name) {
		earlier, err := entry.FromFile(name, data)
		return err == nil && earlier.Kind == entry.KindProgram
	}
	return slices.Contains(builtEndings, extension(name)) || strings.Contains(name, ".dSYM/") ||
		slices.ContainsFunc(executableMarks, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
}

// arrange returns the files of a program's entry, given those of its source folder.
func arrange(wasm []byte, folder fileset.Set) fileset.Set {
	files := fileset.Set{entry.ProgramFile: wasm}
	for name, data := range folder {
		switch {
		case isSourceFile(name):
			files[sourceFolder+name] = data
		case !isBuilt(name, data):
			files[name] = data
		}
	}
	return files
}

func isKeptSource(e entry.Entry, name string) bool {
	return e.Kind == entry.KindProgram && strings.HasPrefix(name, sourceFolder) && isSourceFile(name)
}

// DropSource removes a program's source from its entry, and leaves its data files.
func DropSource(e entry.Entry) {
	maps.DeleteFunc(e.Files, func(name string, _ []byte) bool { return isKeptSource(e, name) })
}

// Notes tell an author what is in an entry besides its main file, and what is not.
func Notes(found entry.Found) []string {
	var source, others []string
	for _, name := range found.Files.Names() {
		if isKeptSource(found.Entry, name) {
			source = append(source, strings.TrimPrefix(name, sourceFolder))
		} else if name != found.Main() {
			others = append(others, name)
		}
	}
	notes := slices.Clone(found.Notes)
	tell := func(what string, names []string) {
		const shown = 6
		if len(names) > shown {
			names = append(names[:shown:shown], fmt.Sprintf("and %d more", len(names)-shown))
		}
		if len(names) > 0 {
			notes = append(notes, what+": "+strings.Join(names, ", "))
		}
	}
	tell("source, kept for the season's admins", source)
	tell("files that the bot can read", others)
	tell("left out", found.LeftOut)
	return notes
}
