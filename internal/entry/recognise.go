package entry

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

const wanted = "an entry is a script (bot.py, bot.js or bot.ts), a .wasm program, or model.onnx with manifest.json"

// languages names the compiled language that a file's extension or whole name shows.
var languages = map[string]string{
	".go": "Go", "go.mod": "Go", ".rs": "Rust", "cargo.toml": "Rust",
	".c": "C", ".cc": "C++", ".cpp": "C++", ".cxx": "C++",
}

// advice is for files that people give in place of an entry, by extension.
var advice = map[string]string{
	".ipynb": "is a notebook; save its code as bot.py",
	".pyc":   "is compiled Python; give the .py file",
	".pt":    "is a PyTorch file; export it to ONNX, and use `rung pack`",
	".pth":   "is a PyTorch file; export it to ONNX, and use `rung pack`",
	".rar":   otherArchive, ".7z": otherArchive, ".xz": otherArchive, ".bz2": otherArchive, ".zst": otherArchive,
	".zip": innerArchive, ".gz": innerArchive, ".tgz": innerArchive, ".tar": innerArchive,
}

const (
	otherArchive = "is an archive of a kind that Rung does not open; give the folder, a .zip or a .tar.gz"
	innerArchive = "is an archive; give it alone, and not inside a folder or another archive"
)

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// IsScriptFile reports whether a file's name is that of a script's source.
func IsScriptFile(name string) bool { return scriptKind(name) != "" }

// scriptKind is the kind whose source a file is, or empty.
func scriptKind(name string) string {
	for kind, extensions := range scriptExtensions {
		if slices.Contains(extensions, extension(name)) {
			return kind
		}
	}
	return ""
}

// recognise returns the kind of entry whose top folder holds items, and the name
// in the entry of each of its main files, by path. The order is that of how surely
// a file is meant to play: models and programs often have main.py or train.py beside them.
func (r *reader) recognise(items []fileset.Item) (kind string, named map[string]string, err error) {
	where := func(test func(name string) bool) (paths []string) {
		for _, item := range items {
			if !item.Type.IsDir() && test(strings.ToLower(path.Base(item.Path))) {
				paths = append(paths, item.Path)
			}
		}
		return paths
	}
	graphs := where(func(name string) bool { return name == GraphFile })
	if graphs == nil {
		graphs = where(func(name string) bool { return extension(name) == ".onnx" })
	}
	manifests := where(func(name string) bool { return name == ManifestFile })

	if mains := where(func(name string) bool { return IsScriptFile(name) && stem(name) == "bot" }); mains != nil {
		return oneMain(append(mains, where(func(name string) bool { return name == ProgramFile || name == "bot.wasm" })...))
	}
	if mains := where(func(name string) bool { return name == ProgramFile }); mains != nil {
		return oneMain(mains)
	}
	if len(graphs) == 1 && manifests != nil {
		return KindModel, map[string]string{graphs[0]: GraphFile, manifests[0]: ManifestFile}, nil
	}
	if mains := where(func(name string) bool { return extension(name) == ".wasm" }); mains != nil {
		return oneMain(mains)
	}
	if mains := where(func(name string) bool { return IsScriptFile(name) && stem(name) == "main" }); mains != nil {
		return oneMain(mains)
	}
	if sources := where(func(name string) bool { return languageOf(name) != "" }); sources != nil {
		return "", nil, refusal.Invalid.New(CodeNeedsBuild, "%.100q is part of a program in %s, which must be built first; run `rung pack` on its folder, and give what that writes",
			path.Base(sources[0]), languageOf(sources[0]))
	}
	scripts := where(IsScriptFile)
	switch {
	case len(graphs) == 1:
		return "", nil, invalid("%.100q has no manifest.json beside it; give both (`rung pack` drafts one), or name the script that plays bot.py", path.Base(graphs[0]))
	case graphs != nil:
		return oneMain(graphs)
	case manifests != nil && scripts != nil:
		return "", nil, invalid("manifest.json has no model.onnx beside it; export the model first, or name the script that plays bot.py")
	case scripts != nil:
		return oneMain(scripts)
	}
	return "", nil, r.explain(items)
}

func languageOf(name string) string {
	return languages[extension(name)] + languages[strings.ToLower(path.Base(name))]
}

func oneMain(paths []string) (kind string, named map[string]string, err error) {
	first := paths[0]
	if len(paths) > 1 {
		usual := map[string]string{".wasm": ProgramFile, ".onnx": GraphFile}[extension(first)]
		if usual == "" {
			usual = "bot" + extension(first)
		}
		remedy := "name the one that plays " + usual
		if strings.EqualFold(path.Base(first), usual) || strings.EqualFold(stem(first), stem(paths[1])) {
			remedy = "remove or rename all but the one that plays"
		}
		return "", nil, invalid("each of %s could be the main file; %s, or give that file alone", quoteSome(paths), remedy)
	}
	if kind = scriptKind(first); kind != "" {
		return kind, map[string]string{first: stem(first) + extension(first)}, nil
	}
	return KindProgram, map[string]string{first: ProgramFile}, nil
}

func quoteSome(paths []string) string {
	const shown = 5
	var quoted []string
	for _, name := range paths[:min(len(paths), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", path.Base(name)))
	}
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(paths)-shown)
	}
	return strings.Join(quoted, ", ")
}

// explain words the refusal of a top folder with no main file.
func (r *reader) explain(items []fileset.Item) error {
	var paths []string
	for _, item := range items {
		name := path.Base(item.Path)
		paths = append(paths, name)
		if !item.Type.IsDir() {
			if scriptKind(stem(name)) != "" && advice[extension(name)] == "" {
				return invalid("%.100q has an extra ending, which your computer may hide; save it as plain text named %.100q", name, stem(name))
			}
			continue
		}
		inside, _ := r.tree.List(item.Path)
		if holds(inside, "bot.py", "main.py", "bot.js", "bot.ts", GraphFile, ProgramFile, "go.mod", "Cargo.toml") {
			return invalid("there is no main file at the top, but the folder %.100q has one; give that folder alone", name)
		}
	}
	if paths == nil {
		paths = r.leftOut
	}
	for _, name := range paths {
		if said := advice[extension(name)]; said != "" {
			return invalid("%.100q %s", name, said)
		}
	}
	if paths == nil {
		return invalid("there are no files; %s", wanted)
	}
	return invalid("found only %s; %s", quoteSome(paths), wanted)
}

// checkContents refuses files that are not what their names say. The rest is admission's to judge.
func (e Entry) checkContents() error {
	main := e.Main()
	if len(bytes.TrimSpace(bytes.TrimPrefix(e.Files[main], []byte("\ufeff")))) == 0 {
		return invalid("%.100q is empty; was it saved?", main)
	}
	for _, name := range e.Files.Names() {
		if scriptKind(name) != e.Kind {
			continue
		}
		if fault := sourceFault(e.Files[name]); fault != "" {
			return invalid("%.255q is %s; save the code as plain text in UTF-8", name, fault)
		}
	}
	return nil
}

// sourceFault says what a file is if it cannot be source code.
func sourceFault(source []byte) string {
	start := bytes.ToLower(bytes.TrimLeft(source[:min(len(source), 256)], "\ufeff \t\r\n"))
	starts := func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) }
	switch {
	case bytes.HasPrefix(source, []byte("\xff\xfe")), bytes.HasPrefix(source, []byte("\xfe\xff")):
		return "in UTF-16"
	case starts(`{\rtf`):
		return "rich text"
	case starts("{") && bytes.Contains(source, []byte(`"nbformat"`)):
		return "a notebook"
	case starts("<!doctype"), starts("<html"), starts("version https://git-lfs"), fileset.IsArchive(source):
		return string(userfile.Identify(source))
	case bytes.IndexByte(start, 0) >= 0:
		return "in UTF-16, or not text"
	}
	return ""
}
