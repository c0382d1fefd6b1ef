package intake

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/wait"
)

// InMemory is the largest body that needs no file.
const InMemory = 64 << 10

// An Upload is one request's body. The zero Upload belongs to no [Desk] and
// keeps everything in memory, for a body that is there already.
type Upload struct {
	desk      *Desk
	sender    string
	interrupt func()
	cutOff    atomic.Bool
	closed    chan struct{}
	closing   sync.Once
	undo      []func()

	memory []byte
	file   *os.File
	size   int64
	// The desk's lock guards these.
	spooled  int64
	strideAt time.Time
}

// Write adds to the body.
func (u *Upload) Write(p []byte) (int, error) {
	if u.desk == nil || u.file == nil && len(u.memory)+len(p) <= InMemory {
		u.memory, u.size = append(u.memory, p...), u.size+int64(len(p))
		return len(p), nil
	}
	for u.spooled < u.size+int64(len(p)) {
		if err := u.desk.reserve(u); err != nil {
			return 0, err
		}
	}
	if u.file == nil {
		if err := u.moveToDisk(); err != nil {
			return 0, err
		}
	}
	n, err := u.file.Write(p)
	u.size += int64(n)
	return n, err
}

func (u *Upload) moveToDisk() (err error) {
	if u.file, err = os.CreateTemp(u.desk.dir, filePattern); err != nil {
		return err
	}
	os.Remove(u.file.Name())
	u.onClose(func() {
		u.file.Close()
		os.Remove(u.file.Name()) // Windows deletes no file that is open.
	})
	_, err = u.file.Write(u.memory)
	u.memory = nil
	return err
}

// ReadAt reads what has been written.
func (u *Upload) ReadAt(p []byte, offset int64) (int, error) {
	if u.file != nil {
		return u.file.ReadAt(p, offset)
	}
	return bytes.NewReader(u.memory).ReadAt(p, offset)
}

// Body returns all that has been written.
func (u *Upload) Body() *io.SectionReader { return io.NewSectionReader(u, 0, u.size) }

// CutOff reports whether the desk has interrupted the upload for being slow.
func (u *Upload) CutOff() bool { return u.cutOff.Load() }

// AwaitTurn says that the body is whole, and waits until it may be handled.
// It then counts as at least least bytes, and at most as half of all the work.
func (u *Upload) AwaitTurn(ctx context.Context, least int64) error {
	u.desk.arrived(u)
	limits, size := u.desk.limits, max(u.size, least)
	if err := u.enter(ctx, u.desk.workEach, min(size, limits.WorkEach)); err != nil {
		return err
	}
	if size <= Small {
		return u.acquire(ctx, u.desk.smallWork, min(size, limits.SmallWork))
	}
	return u.acquire(ctx, u.desk.work, min(size, limits.Work/2))
}

func (u *Upload) enter(ctx context.Context, lanes *wait.Lanes, bytes int64) error {
	leave, err := lanes.Enter(ctx, u.sender, bytes)
	if err == nil {
		u.onClose(leave)
	}
	return err
}

func (u *Upload) acquire(ctx context.Context, from *semaphore.Weighted, bytes int64) error {
	err := from.Acquire(ctx, bytes)
	if err == nil {
		u.onClose(func() { from.Release(bytes) })
	}
	return err
}

func (u *Upload) onClose(undo func()) { u.undo = append(u.undo, undo) }

// Close deletes the body and gives up its places. It may be called again.
func (u *Upload) Close() {
	u.closing.Do(func() {
		for _, undo := range slices.Backward(u.undo) {
			undo()
		}
	})
}

// A form may hold a whole folder's files, but only short text.
const (
	maxParts     = fileset.MaxFiles + 100
	maxTextBytes = 2 << 20
)

// A File is one of a form's, inside its [Upload].
type File struct {
	// Field is the name of the form's input, and Name that of the file.
	Field, Name string
	// Path is the name as it was sent, with any folders. Nothing has checked it.
	Path string
	// Digest is "sha256:" and the hash of the bytes.
	Digest string
	*io.SectionReader
}

// Bytes reads the whole file into memory.
func (f File) Bytes() ([]byte, error) {
	data := make([]byte, f.Size())
	_, err := io.ReadFull(io.NewSectionReader(f, 0, f.Size()), data)
	return data, err
}

// ReadForm writes the files of a form to the upload, hashing them as they come, and returns its text.
func (u *Upload) ReadForm(parts *multipart.Reader) (text url.Values, files []File, err error) {
	// Text is spooled too, so that a form which never ends holds little memory.
	var fields []File
	textBytes := 0
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that breaks off gives an error that wraps it.
			break
		}
		if err != nil {
			return nil, nil, err
		}
		file, err := u.readPart(part)
		switch {
		case err != nil:
			return nil, nil, err
		case file.Name != "":
			files = append(files, file)
		default:
			fields, textBytes = append(fields, file), textBytes+int(file.Size())
		}
		if textBytes += len(file.Field) + len(file.Path); textBytes > maxTextBytes || len(files)+len(fields) > maxParts {
			return nil, nil, fmt.Errorf("a form has at most %d parts, and %d bytes of text", maxParts, maxTextBytes)
		}
	}
	text = url.Values{}
	for _, field := range fields {
		value, failure := field.Bytes()
		if err = errors.Join(err, failure); field.Field != "" {
			text.Add(field.Field, string(value))
		}
	}
	return text, files, err
}

func (u *Upload) readPart(part *multipart.Part) (File, error) {
	start, hash := u.size, sha256.New()
	size, err := io.Copy(io.MultiWriter(u, hash), part)
	_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition")) // Without one, the part has no name either.
	return File{part.FormName(), part.FileName(), disposition["filename"], fmt.Sprintf("sha256:%x", hash.Sum(nil)), io.NewSectionReader(u, start, size)}, err
}
