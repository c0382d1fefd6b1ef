package fileset

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	// maxListedBytes bounds an archive's names together.
	maxListedBytes = 16 << 20
	// maxExpansion lets a large .tar.gz pass maxStreamBytes: what is left out must still be decompressed.
	maxExpansion = 8
)

var errTooManyListed = fmt.Errorf("the archive has more than %d entries, or %d MiB of names", maxListed, maxListedBytes>>20)

// IsArchive reports whether data starts as a zip, a gzip or a tar file does.
func IsArchive(data []byte) bool {
	return isZip(data) || isGzip(data) || len(data) > 512 && string(data[257:262]) == "ustar" && bytes.IndexByte(data[:257], 0) >= 0
}

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// OpenArchive returns the tree of a .zip, a .tar.gz or a .tar.
func OpenArchive(archive []byte) (Tree, error) {
	if isZip(archive) {
		return openZip(archive)
	}
	return openTar(archive)
}

// A lister makes the index of an archive.
type lister struct {
	files        index
	count, bytes int
}

// archivedPath reads a name as archivers write it. Some on Windows use backslashes.
func archivedPath(name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
}

func (l *lister) add(file Item) error {
	l.count++
	l.bytes += len(file.Path)
	switch {
	case l.count > maxListed || l.bytes > maxListedBytes:
		return errTooManyListed
	case file.Type == fs.ModeDir || file.Path == "" || strings.HasSuffix(file.Path, "/"):
	case !staysInside(file.Path):
		return errOutside(file.Path)
	case file.Size < 0:
		return fmt.Errorf("%.300q has an impossible size", file.Path)
	default:
		l.files = append(l.files, file)
	}
	return nil
}

func (l *lister) index() index {
	slices.SortStableFunc(l.files, byPath)
	return l.files
}

type zipTree struct {
	index
	files map[string]*zip.File
}

func openZip(archive []byte) (Tree, error) {
	// The library holds every entry of the directory at once, so count their signatures first.
	if bytes.Count(archive, []byte("PK\x01\x02")) > maxListed {
		return nil, errTooManyListed
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, errors.New("the zip file is damaged or cut short")
	}
	var list lister
	files := map[string]*zip.File{}
	for _, file := range reader.File {
		name := file.Name
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // The format's default, in which every byte is a character.
		}
		name = archivedPath(name)
		if err := list.add(Item{name, int64(file.UncompressedSize64), file.Mode().Type()}); err != nil { //nolint:gosec // add refuses a negative size.
			return nil, err
		}
		files[name] = file
	}
	return zipTree{list.index(), files}, nil
}

func (t zipTree) Read(files []Item) (Set, error) {
	c := newCollector()
	for _, file := range files {
		if err := c.addItem(file, func() (io.ReadCloser, error) { return t.open(file.Path) }); err != nil {
			return nil, err
		}
	}
	return c.set, nil
}

func (t zipTree) open(name string) (io.ReadCloser, error) {
	const encrypted = 1
	if t.files[name].Flags&encrypted != 0 {
		return nil, errors.New("the zip file has a password; make one without")
	}
	content, err := t.files[name].Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("%.300q is compressed in an unusual way; make the zip file with the method Deflate", name)
	}
	return content, err
}

// A tarTree decompresses its archive once to list it, and once for each Read.
type tarTree struct {
	index
	archive []byte
}

func (t tarTree) walk(visit func(Item, io.Reader) error) error {
	limit := max(maxStreamBytes, maxExpansion*int64(len(t.archive)))
	return walkTar(t.archive, limit, func(header *tar.Header, content io.Reader) error {
		file := Item{archivedPath(header.Name), header.Size, fs.ModeIrregular}
		switch header.Typeflag {
		case tar.TypeReg:
			file.Type = 0
		case tar.TypeDir, tar.TypeXGlobalHeader:
			file.Type = fs.ModeDir
		}
		return visit(file, content)
	})
}

func openTar(archive []byte) (Tree, error) {
	var list lister
	err := tarTree{archive: archive}.walk(func(file Item, _ io.Reader) error { return list.add(file) })
	if errors.Is(err, tar.ErrHeader) {
		err = errors.New("this is not a .tar.gz, or it is damaged")
	}
	return tarTree{list.index(), archive}, err
}

func (t tarTree) Read(files []Item) (Set, error) {
	wanted := map[Item]bool{}
	for _, file := range files {
		wanted[file] = true
	}
	c := newCollector()
	return c.set, t.walk(func(file Item, content io.Reader) error {
		if !wanted[file] {
			return nil
		}
		return c.addItem(file, func() (io.ReadCloser, error) { return io.NopCloser(content), nil })
	})
}
