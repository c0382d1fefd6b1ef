package fileset

import (
	"archive/tar"
	"archive/zip"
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
	if !isGzip(archive) {
		return nil, errors.New("this is not a .tar.gz")
	}
	c, count := newCollector(), 0
	err := walkTar(archive, maxStreamBytes, func(header *tar.Header, content io.Reader) error {
		name := strings.TrimPrefix(header.Name, "./")
		switch count++; {
		case count > maxEntries:
			return fmt.Errorf("the archive has more than %d entries", maxEntries)
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader || IsLitter(name):
			return nil
		case header.Typeflag != tar.TypeReg:
			return fmt.Errorf("%.300q is a link or a device; a bundle holds only plain files and folders", name)
		}
		return c.add(name, header.Size, content)
	})
	if err != nil {
		return nil, err
	}
	return withoutTopFolder(c.set), nil
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// walkTar visits each entry of a tar archive, gzipped or not, of at most limit bytes.
func walkTar(archive []byte, limit int64, visit func(*tar.Header, io.Reader) error) (err error) {
	stream := &io.LimitedReader{R: bytes.NewReader(archive), N: limit}
	if isGzip(archive) {
		if stream.R, err = gzip.NewReader(stream.R); err != nil {
			return errors.New("this is not a .tar.gz")
		}
	}
	for entries := tar.NewReader(stream); err == nil; {
		var header *tar.Header
		if header, err = entries.Next(); err == nil {
			err = visit(header, entries)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, stream) // gzip tests its checksum at the end.
	}
	switch {
	case stream.N == 0:
		return fmt.Errorf("the archive expands to more than %d MiB", limit>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the archive is cut short")
	}
	return err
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

// Zip returns the set as a .zip that depends on nothing but the files.
func (s Set) Zip() ([]byte, error) {
	var out bytes.Buffer
	entries := zip.NewWriter(&out)
	for _, name := range s.Names() {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		file, err := entries.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(s[name]); err != nil {
			return nil, err
		}
	}
	err := entries.Close()
	return out.Bytes(), err
}

// A compressor's tables cost more to make than a short match does to play.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Gzip compresses one file.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	zipped := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zipped)
	zipped.Reset(&out)
	_, _ = zipped.Write(data) // A buffer takes everything.
	_ = zipped.Close()
	return out.Bytes()
}
