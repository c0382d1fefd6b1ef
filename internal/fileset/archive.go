package fileset

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// maxEntries also counts folders and litter, which macOS adds for every file.
	maxEntries = 4 * MaxFiles
	// maxStreamBytes bounds what is decompressed, kept or not.
	maxStreamBytes = MaxBytes + maxEntries*2048
)

// Unarchive reads a .tar.gz of plain files and folders. If everything lies in
// one top folder, that folder is the set.
func Unarchive(archive []byte) (Set, error) {
	if bytes.HasPrefix(archive, []byte("PK")) {
		return nil, errors.New("this is a zip file; a bundle is a folder or a .tar.gz")
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, errors.New("this is not a .tar.gz")
	}
	stream := &io.LimitedReader{R: unzipped, N: maxStreamBytes}
	set, err := readTar(stream)
	if err == nil {
		_, err = io.Copy(io.Discard, stream) // gzip tests its checksum at the end.
	}
	switch {
	case stream.N == 0:
		return nil, fmt.Errorf("the archive expands to more than %d MiB", MaxBytes>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the archive is cut short")
	case err != nil:
		return nil, err
	}
	return withoutTopFolder(set), nil
}

func readTar(stream io.Reader) (Set, error) {
	c := newCollector()
	entries := tar.NewReader(stream)
	for range maxEntries {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return c.set, nil
		}
		if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(header.Name, "./")
		switch {
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader || isLitter(name):
		case header.Typeflag != tar.TypeReg:
			return nil, fmt.Errorf("%.300q is a link or a device; a bundle holds only plain files and folders", name)
		default:
			if err := c.add(name, header.Size, entries); err != nil {
				return nil, err
			}
		}
	}
	return nil, fmt.Errorf("the archive has more than %d entries", maxEntries)
}

func withoutTopFolder(set Set) Set {
	inner := Set{}
	top := ""
	for name, data := range set {
		first, rest, nested := strings.Cut(name, "/")
		if !nested || (top != "" && first != top) {
			return set
		}
		top, inner[rest] = first, data
	}
	if top == "" {
		return set
	}
	return withoutTopFolder(inner)
}

// Archive returns the set as a .tar.gz that depends on nothing but the files.
func (s Set) Archive() ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	entries := tar.NewWriter(zipped)
	for _, name := range s.Names() {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(s[name])), ModTime: time.Unix(0, 0)}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(s[name]); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// A compressor's tables cost more to make than a short match does to play.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Gzip compresses one file.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	zip.Reset(&out)
	_, _ = zip.Write(data) // A buffer takes everything.
	_ = zip.Close()
	return out.Bytes()
}
