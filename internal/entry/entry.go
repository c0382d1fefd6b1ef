// Package entry is what a competitor submits: a kind and named files, and their digests.
package entry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fileset"
)

// Kinds of entry.
const (
	KindModel      = "model"
	KindProgram    = "program"
	KindPython     = "python"
	KindJavaScript = "javascript"
)

// Kinds lists every kind.
func Kinds() []string { return []string{KindModel, KindProgram, KindPython, KindJavaScript} }

// Title names a kind for people.
func Title(kind string) string {
	titles := map[string]string{KindModel: "Model", KindProgram: "Program", KindPython: "Python", KindJavaScript: "JavaScript"}
	return cmp.Or(titles[kind], kind)
}

// The names of a model's two files, and of a program's code.
const (
	GraphFile    = "model.onnx"
	ManifestFile = "manifest.json"
	ProgramFile  = "program.wasm"
)

// scriptExtensions has the kinds that run on a runtime.
var scriptExtensions = map[string][]string{
	KindPython:     {".py"},
	KindJavaScript: {".js", ".ts", ".mjs", ".mts", ".cjs"},
}

// IsScript reports whether entries of a kind are source text that a runtime runs.
func IsScript(kind string) bool { return scriptExtensions[kind] != nil }

// An Entry is a competitor. Files besides its main one are its own to read.
type Entry struct {
	Kind  string
	Files fileset.Set
}

// Model returns the entry that is an ONNX graph and its manifest.
func Model(graph, manifest []byte) Entry {
	return Entry{KindModel, fileset.Set{GraphFile: graph, ManifestFile: manifest}}
}

// Program returns the entry that is one WASI command.
func Program(wasm []byte) Entry { return Entry{KindProgram, fileset.Set{ProgramFile: wasm}} }

// Graph returns a model's ONNX file.
func (e Entry) Graph() []byte { return e.Files[GraphFile] }

// Manifest returns a model's manifest.
func (e Entry) Manifest() []byte { return e.Files[ManifestFile] }

// Wasm returns a program's code.
func (e Entry) Wasm() []byte { return e.Files[ProgramFile] }

// Main names the file that is run. It is empty for a script with no one such file.
func (e Entry) Main() string {
	switch e.Kind {
	case KindModel:
		return GraphFile
	case KindProgram:
		return ProgramFile
	}
	if found := mainScripts(e.Kind, e.Files.Names()); len(found) == 1 {
		return found[0]
	}
	return ""
}

// mainScripts returns the top folder's scripts that are named bot, or else main, or else all.
func mainScripts(kind string, names []string) []string {
	var all []string
	byStem := map[string][]string{}
	for _, name := range names {
		lower := strings.ToLower(name)
		if extension := path.Ext(lower); path.Dir(name) == "." && slices.Contains(scriptExtensions[kind], extension) {
			stem := strings.TrimSuffix(lower, extension)
			all, byStem[stem] = append(all, name), append(byStem[stem], name)
		}
	}
	for _, stem := range []string{"bot", "main"} {
		if byStem[stem] != nil {
			return byStem[stem]
		}
	}
	return all
}

// Size is the bytes that a weight class counts.
func (e Entry) Size() int { return Weigh(e.Files, func(data []byte) int { return len(data) }) }

// freeNameBytes is more than the names of a small bot's files come to.
const freeNameBytes = 1 << 10

// Weigh is [Entry.Size] for files by name that need not be in memory. Names count too, past
// the first few: a bot can list its folder, so it could keep a table in the names of empty files.
func Weigh[File any](files map[string]File, sizeOf func(File) int) int {
	contents, names := 0, 0
	for name, file := range files {
		contents, names = contents+sizeOf(file), names+len(name)
	}
	return contents + max(0, names-freeNameBytes)
}

// Listing hashes the files' exact bytes.
func (e Entry) Listing() Listing {
	listing := Listing{e.Kind, make(map[string]string, len(e.Files))}
	for name, data := range e.Files {
		listing.Files[name] = digest.Of(data)
	}
	return listing
}

// Digests is short for those of the entry's [Listing].
func (e Entry) Digests() Digests { return e.Listing().Digests() }

// A Listing is an entry without its bytes.
type Listing struct {
	Kind string `json:"kind"`
	// Files has the digest of each file, by name.
	Files map[string]string `json:"files"`
}

// Digests name an entry in a replay. Those that it lacks are empty.
type Digests struct {
	WeightsHash  string `json:"weights_hash,omitempty"`
	ManifestHash string `json:"manifest_hash,omitempty"`
	ProgramHash  string `json:"program_hash,omitempty"`
	// FilesHash covers the kind and every file. It is set when the others do not.
	FilesHash string `json:"files_hash,omitempty"`
}

// Digests names the entry.
func (l Listing) Digests() (d Digests) {
	covered := 0
	switch l.Kind {
	case KindModel:
		d.WeightsHash, d.ManifestHash, covered = l.Files[GraphFile], l.Files[ManifestFile], 2
	case KindProgram:
		d.ProgramHash, covered = l.Files[ProgramFile], 1
	}
	if len(l.Files) > covered {
		d.FilesHash = digest.Of(l.Text())
	}
	return d
}

// Text is what [Digests.FilesHash] is the digest of: a line with the kind, and
// then one with each file's digest, a space and its name, in the names' byte order.
func (l Listing) Text() []byte {
	text := []byte(l.Kind + "\n")
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		text = fmt.Appendf(text, "%s %s\n", l.Files[name], name)
	}
	return text
}

// ParseListing is the inverse of [Listing.Text].
func ParseListing(text []byte) (Listing, error) {
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	listing := Listing{lines[0], map[string]string{}}
	for _, line := range lines[1:min(len(lines), 1+MaxFiles)] {
		digest, name, _ := strings.Cut(line, " ")
		listing.Files[name] = digest
	}
	if !slices.Contains(Kinds(), listing.Kind) || !bytes.Equal(listing.Text(), text) {
		return Listing{}, errors.New("this is not the listing of an entry")
	}
	return listing, nil
}
