package web

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/intake"
)

// leastFormBytes is what even a small form with files counts as, which bounds how many are at the database at once.
const leastFormBytes = intake.Small

// Receive bounds a request's body and calls next, or returns why not. A large
// body or a form with files is first received whole; see package intake.
func (a *API) Receive(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error {
	sent, inProcess := r.Body.(localBody)
	if err := route.Bound(w, r, maxBytes); err != nil {
		return err
	}
	_, notForm := r.WithContext(r.Context()).MultipartReader()
	switch small := r.ContentLength >= 0 && r.ContentLength <= intake.InMemory; {
	case notForm != nil && (small || inProcess):
	case inProcess: // A form that a page or a tool sends counts as part of their request.
		if err := readBody(r, new(intake.Upload), sent.files...); err != nil {
			return brokenBody(err)
		}
	default:
		return a.receive(w, r, maxBytes, next)
	}
	next(w, r)
	return nil
}

func (a *API) receive(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error {
	ctx, size := r.Context(), maxBytes
	if r.ContentLength >= 0 {
		size = r.ContentLength
	}
	body := &pacedBody{ReadCloser: r.Body, conn: http.NewResponseController(w)}
	upload, err := a.desk.Admit(ctx, senderOf(auth.From(ctx)), size, body.interrupt)
	body.begin(route.BodyTimeout(maxBytes))
	if err != nil {
		body.discard(r)
		return brokenBody(err)
	}
	defer upload.Close()
	if auth.From(ctx).SignedIn() && maxBytes > route.DefaultMaxBytes {
		end, err := a.announce(ctx)
		if err != nil {
			return err
		}
		defer end()
	}

	r = r.WithContext(ctx)
	if err := spool(r, body, upload); err != nil {
		return brokenBody(err)
	}
	whole := arrival{at: time.Now(), release: upload.Close}
	if err := upload.AwaitTurn(ctx, int64(min(len(FilesOf(r)), 1))*leastFormBytes); err != nil {
		return err
	}
	if err := a.Disk.Room(2 * upload.Body().Size()); err != nil { // Postgres writes it to its log and to a table.
		return err
	}
	next(releasing(w, upload.Close), r.WithContext(context.WithValue(ctx, arrivalKey{}, whole)))
	return nil
}

func senderOf(caller auth.Caller) string {
	if caller.SignedIn() {
		return caller.UserID.String()
	}
	return "address " + caller.Network()
}

// spool receives a body whole, or else closes its upload.
func spool(r *http.Request, body *pacedBody, upload *intake.Upload) error {
	r.Body = body
	err := readBody(r, upload)
	if err == nil {
		body.end()
		return nil
	}
	upload.Close()
	if upload.CutOff() {
		return intake.ErrSlow
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		body.discard(r)
	}
	return err
}

// brokenBody words why a body was not received.
func brokenBody(err error) error {
	_, big := errors.AsType[*http.MaxBytesError](err)
	_, ours := errors.AsType[*fs.PathError](err)
	_, full := disk.FullIn(err)
	switch soon := time.Now().Add(5 * time.Second); {
	case big, ours, full:
		return err
	case errors.Is(err, intake.ErrTooMany), errors.Is(err, intake.ErrBusy), errors.Is(err, intake.ErrSlow):
		return refusal.TooMany.Until(soon, "busy", "%v", err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refusal.TooSlow.New("upload_too_slow", "the upload stalled or took too long; send it again")
	}
	return refusal.Malformed.New("invalid_request", "the body cannot be read: %v", err)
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

// An arrival says when a request's body came whole, and gives up its turn. Like the
// caller, it also holds for the calls that the request makes in process.
type arrival struct {
	at      time.Time
	release func()
}

type arrivalKey struct{}

func arrivalOf(ctx context.Context) (arrival, bool) {
	a, ok := ctx.Value(arrivalKey{}).(arrival)
	return a, ok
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
