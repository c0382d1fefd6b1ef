package blobs

import (
	"context"
	"io"

	"github.com/google/uuid"
)

// partBytes is how much of a download is in memory at once.
const partBytes = 256 << 10

// A Download reads stored bytes a part at a time, and holds no connection to the database between parts.
type Download struct {
	// Size is that of the whole.
	Size int64

	fetch   func(offset int) (size int64, part []byte, err error)
	fetched int
	unread  []byte
}

// Open begins the download of a file. Unlike [Store.Get], it leaves checking the digest to the reader.
func (s *Store) Open(ctx context.Context, digest string) (*Download, error) {
	return open(func(offset int) (int64, []byte, error) {
		row, err := s.db.ArtifactPart(ctx, offset, partBytes, digest)
		return row.Size, row.Part, err
	})
}

// OpenReplay begins the download of a match's replay, which is gzipped.
func (s *Store) OpenReplay(ctx context.Context, match uuid.UUID) (*Download, error) {
	return open(func(offset int) (int64, []byte, error) {
		row, err := s.db.ReplayPart(ctx, offset, partBytes, match)
		return row.Size, row.Part, err
	})
}

func open(fetch func(offset int) (int64, []byte, error)) (*Download, error) {
	size, first, err := fetch(0)
	return &Download{Size: size, fetch: fetch, fetched: len(first), unread: first}, err
}

func (d *Download) Read(p []byte) (int, error) {
	if len(d.unread) == 0 {
		if err := d.fetchNext(); err != nil {
			return 0, err
		}
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *Download) fetchNext() error {
	if int64(d.fetched) == d.Size {
		return io.EOF
	}
	size, part, err := d.fetch(d.fetched)
	if err == nil && size != d.Size {
		err = io.ErrUnexpectedEOF // The row was replaced meanwhile.
	}
	if err == nil {
		d.unread, d.fetched = part, d.fetched+len(part)
	}
	return err
}
