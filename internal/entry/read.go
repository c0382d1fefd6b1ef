package entry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

// Limits of an entry, without what is left out of it.
const (
	MaxFiles = 1000
	// MaxBytes is the largest weight class, and room to be told so by admission.
	MaxBytes = 65 << 20
	maxDepth = 16
	// maxArchiveBytes bounds an archive on disk, with all that was left in it.
	maxArchiveBytes = 256 << 20
)

// The codes of this package's refusals.
const (
	CodeInvalid  = "ENTRY_INVALID"
	CodeTooLarge = "ENTRY_TOO_LARGE"
	// CodeNeedsBuild is for the source of a program, which `rung pack` builds.
	CodeNeedsBuild = "ENTRY_NEEDS_BUILD"
)

// Found is an entry, and what its author may want to know of how it was read.
type Found struct {
	Entry
	// LeftOut has the paths that are no part of it. A folder's ends in a slash.
	LeftOut []string
	// Notes are sentences.
	Notes []string
}

// Of finds the entry among files. It drops top folders and litter, and finds the
// kind and the main file. The files of its result give the same entry again.
// Every error is a refusal that says what was found and what is wanted.
func Of(files fileset.Set) (Entry, error) {
	found, err := fromTree(files.Tree())
	return found.Entry, err
}

// FromFile is [Of] for one file, or for the files of an archive.
func FromFile(name string, data []byte) (Entry, error) {
	found, err := fromFile(path.Base(strings.ReplaceAll(name, `\`, "/")), data)
	return found.Entry, err
}

// Read is [Open] for a caller that wants only the entry.
func Read(path string) (Entry, error) {
	found, err := Open(path)
	return found.Entry, err
}

// Open reads the entry in a folder, an archive or a file. A graph brings the
// manifest beside it, and a script the files that it imports. An error starts with the path.
func Open(name string) (found Found, err error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return found, err
	case info.IsDir():
		found, err = fromTree(fileset.Folder(name), nil)
	case scriptKind(name) != "":
		found, err = openScript(name)
	case extension(name) == ".onnx":
		found, err = openGraph(name)
	default:
		var data []byte
		if data, err = userfile.Read(name, maxArchiveBytes); err != nil {
			return found, err
		}
		found, err = fromFile(filepath.Base(name), data)
	}
	if err != nil {
		return found, fmt.Errorf("%s: %w", name, asRefusal(err))
	}
	return found, nil
}

// Gather returns the files of a folder or an archive without top folders and
// litter, whatever they are: the source of a program, say.
func Gather(name string) (fileset.Set, error) {
	r := reader{tree: fileset.Folder(name), top: "."}
	files, err := r.gather(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, asRefusal(err))
	}
	return files, nil
}

// Top returns the folder, in or under dir, whose files [Gather] returns.
func Top(dir string) (string, error) {
	r := reader{tree: fileset.Folder(dir), top: "."}
	_, err := r.descend()
	return filepath.Join(dir, filepath.FromSlash(r.top)), err
}

func (r *reader) gather(name string) (fileset.Set, error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		archive, err := userfile.Read(name, maxArchiveBytes)
		if err == nil {
			r.tree, err = fileset.OpenArchive(archive)
		}
		if err != nil {
			return nil, err
		}
	}
	items, err := r.descend()
	if err == nil {
		err = r.takeAll(items, nil)
	}
	if err != nil {
		return nil, err
	}
	return r.readTaken(nil)
}

func openGraph(name string) (Found, error) {
	folder := fileset.Folder(filepath.Dir(name))
	beside, err := folder.List(".")
	if err != nil {
		return Found{}, err
	}
	beside = slices.DeleteFunc(beside, func(item fileset.Item) bool {
		return item.Path != filepath.Base(name) && !strings.EqualFold(item.Path, ManifestFile)
	})
	r := reader{tree: folder, top: "."}
	return r.read(beside)
}

func fromFile(name string, data []byte) (Found, error) {
	packed := slices.Contains([]string{".zip", ".gz", ".tgz", ".tar"}, extension(name))
	switch {
	case len(data) == 0:
		return Found{}, invalid("%.100q is empty", name)
	case fileset.IsArchive(data) && extension(name) != ".onnx":
		return fromTree(fileset.OpenArchive(data))
	case packed:
		return Found{}, invalid("%.100q is %s, and not a .zip or a .tar.gz; make it again as one of those", name, userfile.Identify(data))
	}
	return fromTree(fileset.Set{name: data}.Tree())
}

func fromTree(tree fileset.Tree, err error) (Found, error) {
	if err != nil {
		return Found{}, asRefusal(err)
	}
	r := reader{tree: tree, top: "."}
	items, err := r.descend()
	if err != nil {
		return Found{}, asRefusal(err)
	}
	found, err := r.read(items)
	return found, asRefusal(err)
}

func invalid(format string, args ...any) error {
	return refusal.Invalid.New(CodeInvalid, format, args...)
}

func asRefusal(err error) error {
	if _, is := refusal.As(err); is || err == nil {
		return err
	}
	if errors.Is(err, fs.ErrPermission) {
		return invalid("%v; let yourself read it, or move it out of the folder", err)
	}
	return invalid("%v", err)
}

// A reader chooses an entry's files by their names and sizes, and only then reads them.
type reader struct {
	tree fileset.Tree
	// top is the folder of the main file.
	top     string
	files   []fileset.Item
	bytes   int64
	folders int
	leftOut []string
}

// descend passes through folders that hold only another folder, and lists the one that it ends in.
func (r *reader) descend() ([]fileset.Item, error) {
	for range maxDepth {
		items, err := r.list(r.top)
		if err != nil || len(items) != 1 || !items[0].Type.IsDir() {
			return items, err
		}
		r.top = items[0].Path
	}
	return nil, errTooDeep(r.top)
}

func errTooDeep(dir string) error {
	return invalid("%.200q lies more than %d folders deep", dir, maxDepth)
}

func (r *reader) leave(item fileset.Item) {
	name := r.nameOf(item)
	if item.Type.IsDir() {
		name += "/"
	}
	r.leftOut = append(r.leftOut, name)
}

// nameOf is an item's name in the entry. A Mac writes an accent apart from its letter, and source code does not.
func (r *reader) nameOf(item fileset.Item) string {
	return norm.NFC.String(strings.TrimPrefix(item.Path, r.top+"/"))
}

// read returns the entry whose top folder holds items.
func (r *reader) read(items []fileset.Item) (Found, error) {
	kind, named, err := r.recognise(items)
	if err != nil {
		return Found{}, err
	}
	if kind == KindModel {
		for _, item := range items {
			if named[item.Path] == "" {
				r.leave(item)
			}
		}
		items = slices.DeleteFunc(items, func(item fileset.Item) bool { return named[item.Path] == "" })
	}
	if err := r.takeAll(items, named); err != nil {
		return Found{}, err
	}
	return r.finish(kind, named)
}

// takeAll takes the items of the top folder. named has the main files, by path.
func (r *reader) takeAll(items []fileset.Item, named map[string]string) error {
	for _, item := range items {
		if named[item.Path] == "" && r.isPacked(item) {
			r.leave(item)
		} else if err := r.take(item, 1); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) finish(kind string, named map[string]string) (Found, error) {
	files, err := r.readTaken(named)
	if err != nil {
		return Found{}, err
	}
	e, err := unpackCarried(Entry{kind, files})
	if err != nil {
		return Found{}, err
	}
	slices.Sort(r.leftOut)
	return Found{Entry: e, LeftOut: r.leftOut}, e.checkContents()
}

// readTaken reads the files that were taken. named has new names for some, by path.
func (r *reader) readTaken(named map[string]string) (fileset.Set, error) {
	read, err := r.tree.Read(r.files)
	if err != nil {
		return nil, err
	}
	files := fileset.Set{}
	for _, file := range r.files {
		name := cmp.Or(norm.NFC.String(named[file.Path]), r.nameOf(file))
		if _, taken := files[name]; taken {
			return nil, invalid("%.200q appears twice", name)
		}
		files[name] = read[file.Path]
	}
	return files, files.Check()
}

// take adds a file, or all that a folder holds.
func (r *reader) take(item fileset.Item, depth int) error {
	if !item.Type.IsDir() {
		r.files, r.bytes = append(r.files, item), r.bytes+min(item.Size, MaxBytes+1)
		return r.checkSize()
	}
	if depth > maxDepth {
		return errTooDeep(r.nameOf(item))
	}
	r.folders++
	inside, err := r.list(item.Path)
	for i := 0; err == nil && i < len(inside); i++ {
		err = r.take(inside[i], depth+1)
	}
	if err != nil {
		return err
	}
	return r.checkSize()
}

func (r *reader) checkSize() error {
	limit, weight := fmt.Sprintf("%d MiB", MaxBytes>>20), func(file fileset.Item) int64 { return min(file.Size, MaxBytes) }
	switch {
	case r.folders > MaxFiles:
		return refusal.TooLarge.New(CodeTooLarge, "there are more than %d folders; move out those that the bot does not read", MaxFiles)
	case len(r.files) > MaxFiles:
		limit, weight = fmt.Sprintf("%d files", MaxFiles), func(fileset.Item) int64 { return 1 }
	case r.bytes <= MaxBytes:
		return nil
	}
	weights, most := map[string]int64{}, ""
	for _, file := range r.files {
		first, _, _ := strings.Cut(r.nameOf(file), "/")
		if weights[first] += weight(file); weights[first] > weights[most] {
			most = first
		}
	}
	return refusal.TooLarge.New(CodeTooLarge,
		"an entry holds at most %s, and this has more, most of all in %.100q; move out what the bot does not read", limit, most)
}
