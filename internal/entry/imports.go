package entry

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/fileset"
)

// These find imports well enough to choose files. One that they miss is refused
// by name when the entry is loaded.
var (
	pythonImport = regexp.MustCompile(`(?m)(?:^[ \t\x{feff}]*|^[^#\n]*[;:][ \t]*)(?:from[ \t]+([\pL\d_.]+)[ \t]+)?import[ \t]*(\([^)]*|(?:\\\r?\n|[^\n;#])+)`)
	pythonName   = regexp.MustCompile(`(?m)(?:^|[,(])\s*([\pL\d_.]+)`)
	scriptImport = regexp.MustCompile(`\b(?:from|import|require)[\s(]*["'](\.\.?/[^"'\n]+)["']`)
	quotedFile   = regexp.MustCompile(`["'/]([\pL\d_ -][\pL\d_. -]*)(?:/[\pL\d_./ -]*)?["']`)
)

// openScript reads a script that was given alone, with the files beside it that
// it imports. The rest of its folder may be anything, such as a person's downloads.
func openScript(name string) (Found, error) {
	s := follower{
		reader: reader{tree: fileset.Folder(filepath.Dir(name)), top: "."},
		kind:   scriptKind(name), listed: map[string][]fileset.Item{}, seen: map[string]bool{},
	}
	main, ok := s.find(filepath.Base(name))
	if !ok { // A disk that ignores letter case opens a name that it does not list.
		i := slices.IndexFunc(s.listed["."], func(item fileset.Item) bool { return strings.EqualFold(item.Path, filepath.Base(name)) })
		if i < 0 {
			return Found{}, invalid("its folder cannot be listed")
		}
		main = s.listed["."][i]
	}
	if err := s.follow(main); err != nil {
		return Found{}, err
	}
	mainName, notes, err := s.nameMain(main)
	if err != nil {
		return Found{}, err
	}
	found, err := s.finish(s.kind, map[string]string{main.Path: mainName})
	found.Notes = append(notes, s.unsent(found.Entry)...)
	return found, err
}

// A follower takes a script and whatever it imports.
type follower struct {
	reader
	kind   string
	listed map[string][]fileset.Item
	seen   map[string]bool
}

// find looks a path up in the listings, so that letter case counts on every disk, as it does in play.
func (s *follower) find(name string) (fileset.Item, bool) {
	dir := path.Dir(name)
	if _, ok := s.listed[dir]; !ok {
		s.listed[dir], _ = s.tree.List(dir) // Most imports are of no folder here.
	}
	i, ok := slices.BinarySearchFunc(s.listed[dir], name, func(item fileset.Item, name string) int { return strings.Compare(item.Path, name) })
	if !ok {
		return fileset.Item{}, false
	}
	return s.listed[dir][i], true
}

func (s *follower) follow(file fileset.Item) error {
	s.seen[file.Path] = true
	if err := s.take(file, 1); err != nil || scriptKind(file.Path) != s.kind {
		return err
	}
	read, err := s.tree.Read([]fileset.Item{file})
	if err != nil {
		return err
	}
	imports := map[string]func(dir, source string) []string{KindPython: pythonImports, KindJavaScript: scriptImports}[s.kind]
	for _, name := range imports(path.Dir(file.Path), string(read[file.Path])) {
		if s.seen[name] || !filepath.IsLocal(name) || IsLitter(name) {
			continue
		}
		if imported, ok := s.find(name); ok && !imported.Type.IsDir() {
			if err := s.follow(imported); err != nil {
				return err
			}
		}
	}
	return nil
}

// pythonImports returns every path that the imports of a file in dir could mean.
func pythonImports(dir, source string) (paths []string) {
	for _, statement := range pythonImport.FindAllStringSubmatch(source, -1) {
		from, base := strings.TrimLeft(statement[1], "."), "."
		if dots := len(statement[1]) - len(from); dots > 0 {
			base = path.Join(dir, strings.Repeat("../", dots-1))
		}
		modules := []string{from}
		for _, name := range pythonName.FindAllStringSubmatch(statement[2], -1) {
			modules = append(modules, from+"."+name[1])
		}
		for _, module := range modules {
			at, parts := base, strings.FieldsFunc(module, func(r rune) bool { return r == '.' })
			for _, part := range parts[:min(len(parts), maxDepth)] {
				at = path.Join(at, part)
				paths = append(paths, at+".py", at+"/__init__.py")
			}
		}
	}
	return paths
}

// scriptImports is [pythonImports] for JavaScript. TypeScript imports x.ts as x or as x.js.
func scriptImports(dir, source string) (paths []string) {
	for _, statement := range scriptImport.FindAllStringSubmatch(source, -1) {
		name := path.Join(dir, statement[1])
		paths = append(paths, name, name+".json", strings.TrimSuffix(name, ".js")+".ts", strings.TrimSuffix(name, ".mjs")+".mts")
		for _, extension := range scriptExtensions[KindJavaScript] {
			paths = append(paths, name+extension, path.Join(name, "index"+extension))
		}
	}
	return paths
}

// nameMain returns the name under which the given script is the main file.
func (s *follower) nameMain(main fileset.Item) (name string, notes []string, err error) {
	names := []string{stem(main.Path) + extension(main.Path)}
	for _, file := range s.files[1:] {
		names = append(names, file.Path)
	}
	mains := mainScripts(s.kind, names)
	if len(mains) == 1 && mains[0] == names[0] {
		return names[0], nil, nil
	}
	if i := slices.IndexFunc(mains, func(name string) bool { return name != names[0] && strings.EqualFold(stem(name), "bot") }); i >= 0 {
		return "", nil, invalid("it imports %.100q, which would be taken for the main file; give that one, or rename it", mains[i])
	}
	name = "bot" + extension(main.Path)
	return name, []string{fmt.Sprintf("%s is called %s in the entry and its tracebacks, which marks it as the main file", main.Path, name)}, nil
}

// unsent warns of data files beside the script that its code names.
func (s *follower) unsent(e Entry) (notes []string) {
	var names []string
	for _, name := range e.Files.Names() {
		for _, quoted := range quotedFile.FindAllSubmatch(e.Files[name], -1) {
			item, ok := s.find(string(quoted[1]))
			isData := ok && scriptKind(item.Path) == "" && (!item.Type.IsDir() || strings.Contains(string(quoted[0][1:]), "/"))
			if isData && !s.seen[item.Path] {
				s.seen[item.Path], names = true, append(names, item.Path)
			}
		}
	}
	if names == nil {
		return nil
	}
	return []string{"the code names " + quoteSome(names) + ", which a script given alone does not bring; if it reads that, give its folder"}
}
