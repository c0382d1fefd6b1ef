// Package blobs keeps bytes under their digest: entries' files, bundles and
// fetched runtimes. They are rows of Postgres, and no other package reads or
// writes their bodies.
package blobs

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
)

// ErrDamaged means that the stored bytes do not have their digest. Putting the file again mends them.
var ErrDamaged = errors.New("damaged")

// A Store may be shared by goroutines. Asked for a file that it lacks, it gives an error that is [pgx.ErrNoRows].
type Store struct {
	pool *pgxpool.Pool
	db   *db.Queries
}

// New returns the store of a database.
func New(pool *pgxpool.Pool) *Store { return &Store{pool, db.New(pool)} }

// In returns the store for reading inside a transaction. One that took a second
// connection could wait for ever, if all the others wait for its locks.
func (s *Store) In(tx pgx.Tx) *Store { return &Store{s.pool, s.db.WithTx(tx)} }

// A File is bytes that are yet to be stored, with their digest.
type File struct {
	Digest string
	*io.SectionReader
}

// FileOf hashes bytes that are in memory.
func FileOf(data []byte) File {
	return File{digest.Of(data), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// Put is [Store.PutFile] for bytes that are in memory.
func (s *Store) Put(ctx context.Context, data []byte) error { return s.PutFile(ctx, FileOf(data)) }

// batchBytes bounds the small files that one statement stores. Any larger file is streamed.
const batchBytes = 1 << 20

// PutFile stores files, or mends damaged copies of them. The caller has an hour to
// name them in a row, or [Store.Collect] deletes them.
func (s *Store) PutFile(ctx context.Context, files ...File) error {
	files = lo.UniqBy(files, func(file File) string { return file.Digest })
	intact, err := s.touch(ctx, lo.Map(files, func(file File, _ int) string { return file.Digest }))
	if err != nil {
		return err
	}
	var small []File
	for _, file := range files {
		switch whole, stored := intact[file.Digest]; {
		case whole:
		case stored:
			err = s.mend(ctx, file)
		case file.Size() > batchBytes:
			err = s.copyIn(ctx, file)
		default:
			small = append(small, file)
		}
		if err != nil {
			return err
		}
	}
	return s.insert(ctx, small)
}

// Hold reports whether files are all stored whole, and keeps them for another hour.
func (s *Store) Hold(ctx context.Context, digests ...string) (bool, error) {
	intact, err := s.touch(ctx, digests)
	return lo.EveryBy(digests, func(digest string) bool { return intact[digest] }), err
}

// touch holds off the collector. For each file that is stored, it tells whether it is intact.
func (s *Store) touch(ctx context.Context, digests []string) (map[string]bool, error) {
	rows, err := s.db.TouchArtifacts(ctx, digests)
	return lo.SliceToMap(rows, func(row db.TouchArtifactsRow) (string, bool) { return row.Digest, row.Intact }), err
}

func (f File) bytes() ([]byte, error) { return io.ReadAll(io.NewSectionReader(f, 0, f.Size())) }

func (s *Store) mend(ctx context.Context, file File) error {
	body, err := file.bytes()
	if err != nil {
		return err
	}
	return s.db.MendArtifact(ctx, file.Digest, body)
}

// insert stores small files, many to a statement.
func (s *Store) insert(ctx context.Context, files []File) error {
	for len(files) > 0 {
		var digests []string
		var bodies [][]byte
		for size := 0; len(files) > 0 && size < batchBytes; files = files[1:] {
			body, err := files[0].bytes()
			if err != nil {
				return err
			}
			digests, bodies, size = append(digests, files[0].Digest), append(bodies, body), size+len(body)
		}
		if err := s.db.InsertArtifacts(ctx, digests, bodies); err != nil {
			return err
		}
	}
	return nil
}

// copyIn streams a file as one row of COPY's binary format, since a parameter
// of a statement would have to be whole in memory.
func (s *Store) copyIn(ctx context.Context, file File) error {
	const signature, flagsAndExtension, columns, trailer = "PGCOPY\n\xff\r\n\x00", 0, 2, "\xff\xff"
	head := binary.BigEndian.AppendUint64([]byte(signature), flagsAndExtension)
	head = binary.BigEndian.AppendUint16(head, columns)
	head = append(binary.BigEndian.AppendUint32(head, uint32(len(file.Digest))), file.Digest...)
	head = binary.BigEndian.AppendUint32(head, uint32(file.Size()))
	row := io.MultiReader(bytes.NewReader(head), io.NewSectionReader(file, 0, file.Size()), bytes.NewReader([]byte(trailer)))

	err := s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		_, err := conn.Conn().PgConn().CopyFrom(ctx, row, "COPY artifacts (digest, body) FROM STDIN (FORMAT binary)")
		return err
	})
	if store.Violates(err, "artifacts_pkey") {
		return nil // Another upload has just stored the same bytes.
	}
	return err
}

// largeFile is the size from which the driver's copy of a file is collected at
// once. Left to itself, the heap grows to twice what all such copies take.
const largeFile = 16 << 20

// Get returns the bytes that have a digest. It checks them, and gives [ErrDamaged] in place of any others.
func (s *Store) Get(ctx context.Context, want string) ([]byte, error) {
	bodies, err := s.getAll(ctx, []string{want})
	return bodies[want], err
}

// Entry is [Store.Get] for each of an entry's files.
func (s *Store) Entry(ctx context.Context, listing entry.Listing) (entry.Entry, error) {
	bodies, err := s.getAll(ctx, lo.Values(listing.Files))
	if err != nil {
		return entry.Entry{}, err
	}
	return entry.Entry{Kind: listing.Kind, Files: lo.MapValues(listing.Files, func(digest, _ string) []byte { return bodies[digest] })}, nil
}

// getAll returns files by their digests, in one query.
func (s *Store) getAll(ctx context.Context, wanted []string) (map[string][]byte, error) {
	rows, err := s.db.Artifacts(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("fetching files: %w", err)
	}
	bodies := make(map[string][]byte, len(rows))
	for _, row := range rows {
		if len(row.Body) >= largeFile {
			runtime.GC()
		}
		if digest.Of(row.Body) != row.Digest {
			return nil, fmt.Errorf("the database's copy of %s is %w", row.Digest, ErrDamaged)
		}
		bodies[row.Digest] = row.Body
	}
	for _, want := range wanted {
		if _, found := bodies[want]; !found {
			return nil, fmt.Errorf("fetching %s: %w", want, pgx.ErrNoRows)
		}
	}
	return bodies, nil
}

// Collect deletes the files that no row names, but for the pinned digests. It takes
// a few at a time, to keep each transaction short, and passes over the table once.
func (s *Store) Collect(ctx context.Context, pinned []string) (err error) {
	pinned = append([]string{}, pinned...) // A nil list would be NULL, and pin everything.
	for last := ""; ; {
		if last, err = s.db.DeleteUnnamedArtifacts(ctx, last, pinned); err != nil || last == "" {
			return err
		}
	}
}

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
		if int64(d.fetched) == d.Size {
			return 0, io.EOF
		}
		size, part, err := d.fetch(d.fetched)
		if err != nil {
			return 0, err
		}
		if size != d.Size {
			return 0, io.ErrUnexpectedEOF // The row was replaced meanwhile.
		}
		d.unread, d.fetched = part, d.fetched+len(part)
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}
