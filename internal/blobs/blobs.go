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

// PutFile stores a file, or mends a damaged copy of it. The caller has an hour to
// name it in a row, or [Store.Collect] deletes it.
func (s *Store) PutFile(ctx context.Context, file File) error {
	intact, err := s.db.TouchArtifact(ctx, file.Digest)
	if errors.Is(err, pgx.ErrNoRows) {
		return s.copyIn(ctx, file)
	}
	if err != nil || intact {
		return err
	}
	body, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return err
	}
	return s.db.MendArtifact(ctx, file.Digest, body)
}

// Hold reports whether a file is stored whole, and keeps it for another hour.
func (s *Store) Hold(ctx context.Context, digest string) (bool, error) {
	intact, err := s.db.TouchArtifact(ctx, digest)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return intact, err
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
	body, err := s.db.Artifact(ctx, want)
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", want, err)
	}
	if len(body) >= largeFile {
		runtime.GC()
	}
	if digest.Of(body) != want {
		return nil, fmt.Errorf("the database's copy of %s is %w", want, ErrDamaged)
	}
	return body, nil
}

// Entry is [Store.Get] for each of an entry's files.
func (s *Store) Entry(ctx context.Context, digests entry.Digests) (files entry.Entry, err error) {
	if digests.ProgramHash != "" {
		wasm, err := s.Get(ctx, digests.ProgramHash)
		return entry.Program(wasm), err
	}
	graph, err := s.Get(ctx, digests.WeightsHash)
	if err != nil {
		return files, err
	}
	manifest, err := s.Get(ctx, digests.ManifestHash)
	return entry.Model(graph, manifest), err
}

// Collect deletes the files that no row names, but for the pinned digests. It takes
// a few at a time, to keep each transaction short.
func (s *Store) Collect(ctx context.Context, pinned []string) error {
	pinned = append([]string{}, pinned...) // A nil list would be NULL, and pin everything.
	for {
		if deleted, err := s.db.DeleteUnnamedArtifacts(ctx, pinned); err != nil || deleted == 0 {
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
