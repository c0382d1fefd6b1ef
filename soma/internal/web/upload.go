package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/intake"
	"github.com/rung-ladder/rung/soma/internal/web/db"
)

const (
	// stallTimeout is the longest that a body may pause.
	stallTimeout = 30 * time.Second
	// leastFormBytes is what even a small form counts as, which bounds how many are at the database at once.
	leastFormBytes = 8 << 20
)

// An arrival is a body that has come whole.
type arrival struct {
	at      time.Time
	files   []intake.File
	release func()
}

type arrivalKey struct{}

func arrivalOf(ctx context.Context) (arrival, bool) {
	a, ok := ctx.Value(arrivalKey{}).(arrival)
	return a, ok
}

// Files returns the files of the request's form. They can be read until the
// handler begins its answer or calls [Release].
func Files(ctx context.Context) []intake.File {
	a, _ := arrivalOf(ctx)
	return a.files
}

// WithFiles makes files part of any form that a page sends on to a route in process.
func WithFiles(ctx context.Context, files ...intake.File) context.Context {
	a, _ := arrivalOf(ctx)
	a.files = files
	return context.WithValue(ctx, arrivalKey{}, a)
}

// Waited returns how long ago the request's body arrived whole.
func Waited(ctx context.Context) time.Duration {
	if a, ok := arrivalOf(ctx); ok {
		return time.Since(a.at)
	}
	return 0
}

// Release lets the next upload have its turn, once a handler is through with the body.
func Release(ctx context.Context) {
	if a, ok := arrivalOf(ctx); ok {
		a.release()
	}
}

// Receive bounds a request's body and calls next, or returns why not. A large
// body or a form with files is first received whole; see package intake.
func (a *API) Receive(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error {
	if err := boundBody(w, r, maxBytes); err != nil {
		return err
	}
	_, notForm := r.WithContext(r.Context()).MultipartReader()
	_, inProcess := r.Context().Value(localKey{}).(bool)
	switch small := r.ContentLength >= 0 && r.ContentLength <= intake.InMemory; {
	case notForm != nil && (small || inProcess):
		next(w, r)
		return nil
	case inProcess:
		return passOn(w, r, next)
	}
	return a.receive(w, r, maxBytes, next)
}

// passOn reads a form that a page or a tool has sent in process. It counts as part of their request.
func passOn(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) error {
	outer, ok := arrivalOf(r.Context())
	if !ok {
		outer = arrival{at: time.Now(), release: func() {}}
	}
	r = r.WithContext(r.Context())
	files, err := readBody(r, new(intake.Upload))
	if err != nil {
		return brokenBody(err)
	}
	outer.files = append(files, outer.files...)
	next(w, r.WithContext(context.WithValue(r.Context(), arrivalKey{}, outer)))
	return nil
}

func (a *API) receive(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error {
	ctx, caller, size := r.Context(), From(r.Context()), maxBytes
	if r.ContentLength >= 0 {
		size = r.ContentLength
	}
	sender := "address " + caller.Network()
	if caller.SignedIn() {
		sender = caller.UserID.String()
	}
	body := &pacedBody{ReadCloser: r.Body, conn: http.NewResponseController(w)}
	upload, err := a.desk.Admit(ctx, sender, size, body.interrupt)
	if err != nil {
		return brokenBody(err)
	}
	defer upload.Close()
	if caller.SignedIn() && maxBytes > DefaultMaxBytes {
		end, err := a.announce(ctx)
		if err != nil {
			return err
		}
		defer end()
	}

	r = r.WithContext(ctx)
	body.deadline, r.Body = time.Now().Add(bodyTimeout(maxBytes)), body
	files, err := readBody(r, upload)
	if err != nil && upload.CutOff() {
		err = intake.ErrSlow
	}
	if err != nil {
		return brokenBody(err)
	}
	body.end()
	whole := arrival{at: time.Now(), files: files, release: upload.Close}
	if err := upload.AwaitTurn(ctx, int64(min(len(files), 1))*leastFormBytes); err != nil {
		return err
	}
	if err := a.Disk.Room(2 * upload.Body().Size()); err != nil { // Postgres writes it to its log and to a table.
		return err
	}
	next(releasing(w, upload.Close), r.WithContext(context.WithValue(ctx, arrivalKey{}, whole)))
	return nil
}

// readBody moves a request's body into an upload. The text of a form goes where net/http would put it.
func readBody(r *http.Request, upload *intake.Upload) ([]intake.File, error) {
	parts, notForm := r.MultipartReader()
	if notForm != nil {
		_, err := io.Copy(upload, r.Body)
		r.Body, r.MultipartForm = io.NopCloser(upload.Body()), nil
		return nil, err
	}
	text, files, err := upload.ReadForm(parts)
	if err == nil {
		_, err = io.Copy(io.Discard, r.Body)
	}
	r.Body, r.MultipartForm = http.NoBody, &multipart.Form{Value: text}
	return files, err
}

// brokenBody words why a body was not received.
func brokenBody(err error) error {
	_, big := errors.AsType[*http.MaxBytesError](err)
	_, ours := errors.AsType[*fs.PathError](err)
	_, full := disk.FullIn(err)
	switch soon := time.Now().Add(5 * time.Second); {
	case big, ours, full:
		return err
	case errors.Is(err, intake.ErrTooMany):
		return RefuseUntil(soon, http.StatusTooManyRequests, "too_many_uploads", "%v; send it again when they are done", err)
	case errors.Is(err, intake.ErrBusy):
		return RefuseUntil(soon, http.StatusServiceUnavailable, "unavailable", "%v; send it again", err)
	case errors.Is(err, intake.ErrSlow):
		return Refuse(http.StatusRequestTimeout, "upload_too_slow", "%v; send it again", err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return Refuse(http.StatusRequestTimeout, "upload_too_slow", "the upload stalled or took too long; send it again")
	}
	return Refuse(http.StatusBadRequest, "invalid_request", "the body cannot be read: %v", err)
}

// releasing calls release when an answer begins, so that a slow reader of it holds no turn.
func releasing(w http.ResponseWriter, release func()) http.ResponseWriter {
	return httpsnoop.Wrap(w, httpsnoop.Hooks{
		WriteHeader: func(write httpsnoop.WriteHeaderFunc) httpsnoop.WriteHeaderFunc {
			return func(status int) { release(); write(status) }
		},
		Write: func(write httpsnoop.WriteFunc) httpsnoop.WriteFunc {
			return func(p []byte) (int, error) { release(); return write(p) }
		},
	})
}

// announce tells every server that an upload is under way, until end is called.
// It may come whole before a deadline and reach its season well after it.
func (a *API) announce(ctx context.Context) (end func(), err error) {
	const renewEvery = 5 * time.Second
	id, queries := uuid.New(), db.New(a.DB)
	if err := queries.AnnounceUpload(ctx, id); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		// If one of these writes fails, the row is renewed next time or lapses by itself.
		for {
			select {
			case <-time.After(renewEvery):
				_ = queries.AnnounceUpload(ctx, id)
			case <-ended:
				ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
				defer cancel()
				_ = queries.EndUpload(ctx, id)
				return
			}
		}
	}()
	return func() { close(ended) }, nil
}

// A pacedBody fails once it stalls, passes its deadline or is interrupted.
type pacedBody struct {
	io.ReadCloser
	conn *http.ResponseController

	mu       sync.Mutex
	deadline time.Time
	ended    bool
}

func (b *pacedBody) Read(p []byte) (int, error) {
	b.limit(time.Now().Add(stallTimeout))
	return b.ReadCloser.Read(p)
}

// limit ignores the error of a writer with no connection, which cannot stall.
func (b *pacedBody) limit(until time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.deadline.Before(until) {
		until = b.deadline
	}
	if !b.ended {
		_ = b.conn.SetReadDeadline(until)
	}
}

func (b *pacedBody) interrupt() {
	b.mu.Lock()
	b.deadline = time.Now()
	b.mu.Unlock()
	b.limit(time.Now())
}

// end lifts the deadline, which would otherwise cancel the request while it waits for its turn.
func (b *pacedBody) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended = true
	_ = b.conn.SetReadDeadline(time.Time{})
}

func (c Config) newDesk() *intake.Desk {
	return intake.New(cmp.Or(c.UploadDir, os.TempDir()), intake.DefaultLimits, c.Disk.Room)
}
