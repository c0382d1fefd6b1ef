package web

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// stallTimeout is the longest that a body may pause.
const stallTimeout = 30 * time.Second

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

// endBy brings the deadline forward, also for a read that is under way.
func (b *pacedBody) endBy(deadline time.Time) {
	b.mu.Lock()
	if deadline.Before(b.deadline) {
		b.deadline = deadline
	}
	b.mu.Unlock()
	b.limit(deadline)
}

func (b *pacedBody) interrupt() { b.endBy(time.Now()) }

// begin gives the body so long to arrive.
func (b *pacedBody) begin(timeout time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.deadline = time.Now().Add(timeout)
}

// end lifts the deadline, which would otherwise cancel the request while it waits for its turn.
func (b *pacedBody) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended = true
	_ = b.conn.SetReadDeadline(time.Time{})
}

// discard reads the rest of a body that was refused, for a while. Many clients,
// browsers among them, read no answer before they have sent it all.
func (b *pacedBody) discard(r *http.Request) {
	if r.Header.Get("Expect") != "" {
		return // Such a client listens while it sends.
	}
	b.endBy(time.Now().Add(stallTimeout))
	_, _ = io.Copy(io.Discard, b)
}

// Stream returns a body for a route's output that is sent as it is read. A client
// that stops taking it is cut off. If reading fails, the answer ends short.
func Stream(body io.Reader) func(huma.Context) {
	return StreamFrom(func(w io.Writer) error {
		_, err := io.Copy(w, body)
		return err
	})
}

// StreamFrom is [Stream] for a body that is sent as it is written.
func StreamFrom(write func(io.Writer) error) func(huma.Context) {
	return func(hc huma.Context) {
		_, w := humago.Unwrap(hc)
		_ = write(pacedWriter{w})
	}
}

type pacedWriter struct{ answer http.ResponseWriter }

func (w pacedWriter) Write(p []byte) (int, error) {
	// A request made in process has no connection to set it on.
	_ = http.NewResponseController(w.answer).SetWriteDeadline(time.Now().Add(stallTimeout))
	return w.answer.Write(p)
}
