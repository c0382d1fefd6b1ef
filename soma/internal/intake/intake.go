// Package intake receives large request bodies. A body arrives in a file with no
// name, which the system deletes however the process ends. Only when it is whole
// does it wait for a turn at the memory and the database, so a slow sender holds neither.
package intake

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/internal/wait"
)

// Limits bound the uploads of one process, in bytes unless said otherwise.
type Limits struct {
	// Spool bounds all bodies on disk, by the bytes that have come.
	Spool int64
	// SpoolEach bounds one sender's, by the sizes that they announce. Further uploads wait, unread.
	SpoolEach int64
	// UploadsEach is how many uploads one sender may have at once, waiting or not.
	UploadsEach int
	// Work bounds the large bodies that are being handled, SmallWork the others,
	// and WorkEach one sender's. So a small body never waits behind large ones.
	Work, SmallWork, WorkEach int64
	// Slow is how long an upload may take over a stride before it has to give way to others.
	Slow time.Duration
}

// DefaultLimits have room for 250 senders of the largest entry, and handle two of those at a time.
var DefaultLimits = Limits{
	Spool: 16 << 30, SpoolEach: 256 << 20, UploadsEach: 64,
	Work: 132 << 20, SmallWork: 32 << 20, WorkEach: 16 << 20,
	Slow: 2 * time.Second,
}

const (
	// stride is how much room on disk an upload takes at a time.
	stride = 256 << 10
	// Small is the largest body that counts as small.
	Small = 8 << 20
)

// Why an upload is turned away. Each may succeed later.
var (
	ErrTooMany = errors.New("too many of your uploads are under way")
	ErrBusy    = errors.New("the server is receiving as many uploads as it can hold")
	ErrSlow    = errors.New("the upload came too slowly while others needed its room")
)

// A Desk receives the uploads of one process.
type Desk struct {
	dir             string
	limits          Limits
	room            func(bytes int64) error
	work, smallWork *semaphore.Weighted
	// These are by sender.
	uploadsEach, spoolEach, workEach *wait.Lanes

	mu sync.Mutex
	// arriving are the uploads that have bytes on disk and are not yet whole.
	arriving map[*Upload]bool
	spooled  int64
}

const filePattern = "rung-upload-*"

// New returns a desk that spools in dir. Room says whether the disk can take so many more bytes.
func New(dir string, limits Limits, room func(bytes int64) error) *Desk {
	// A process that was killed between making a file and unlinking it has left it, empty.
	left, _ := os.ReadDir(dir)
	for _, file := range left {
		if ours, _ := filepath.Match(filePattern, file.Name()); ours {
			os.Remove(filepath.Join(dir, file.Name()))
		}
	}
	return &Desk{
		dir: dir, limits: limits, room: room,
		work: semaphore.NewWeighted(limits.Work), smallWork: semaphore.NewWeighted(limits.SmallWork),
		uploadsEach: wait.NewLanes(int64(limits.UploadsEach)), spoolEach: wait.NewLanes(limits.SpoolEach), workEach: wait.NewLanes(limits.WorkEach),
		arriving: map[*Upload]bool{},
	}
}

// Admit waits until a sender may send a body of at most size bytes. Interrupt
// must make a read of that body fail at once. The caller closes the upload.
func (d *Desk) Admit(ctx context.Context, name string, size int64, interrupt func()) (*Upload, error) {
	leave, ok := d.uploadsEach.TryEnter(name)
	if !ok {
		return nil, ErrTooMany
	}
	u := &Upload{desk: d, sender: name, interrupt: interrupt, closed: make(chan struct{})}
	u.onClose(leave)
	u.onClose(func() { d.leave(u) })
	if err := u.enter(ctx, d.spoolEach, min(size, d.limits.SpoolEach)); err != nil {
		u.Close()
		return nil, err
	}
	return u, nil
}

func (d *Desk) leave(u *Upload) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.spooled -= u.spooled
	delete(d.arriving, u)
	close(u.closed)
}

// reserve finds room on disk for another stride of an upload, if need be by cutting off slow ones.
func (d *Desk) reserve(u *Upload) error {
	for {
		slow, err := d.tryReserve(u)
		if slow == nil {
			return err
		}
		slow.interrupt()
		select {
		case <-slow.closed:
		case <-time.After(d.limits.Slow): // It may be waiting here too.
		}
	}
}

// tryReserve returns the upload that must go first, if there is no room and one is slow.
func (d *Desk) tryReserve(u *Upload) (slow *Upload, err error) {
	err = d.room(stride)
	d.mu.Lock()
	defer d.mu.Unlock()
	u.strideAt = time.Now()
	if err == nil && d.spooled+stride > d.limits.Spool {
		err = ErrBusy
	}
	if err == nil {
		d.spooled, u.spooled, d.arriving[u] = d.spooled+stride, u.spooled+stride, true
		return nil, nil
	}
	for other := range d.arriving {
		if other != u && !other.cutOff.Load() && time.Since(other.strideAt) > d.limits.Slow && (slow == nil || other.spooled > slow.spooled) {
			slow = other
		}
	}
	if slow != nil {
		slow.cutOff.Store(true)
	}
	return slow, err
}

func (d *Desk) arrived(u *Upload) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.arriving, u)
}
