package intake

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// InMemory is the largest body that needs no file.
const InMemory = 64 << 10

// An Upload is one request's body. The zero Upload belongs to no [Desk] and
// keeps everything in memory, for a body that is there already.
type Upload struct {
	desk      *Desk
	sender    *sender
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
	if err := u.acquire(ctx, u.sender.work, min(size, limits.WorkEach)); err != nil {
		return err
	}
	if size <= Small {
		return u.acquire(ctx, u.desk.smallWork, min(size, limits.SmallWork))
	}
	return u.acquire(ctx, u.desk.work, min(size, limits.Work/2))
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
