package web

import (
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Stream returns a body for a route's output that is sent as it is read. A client
// that stops taking it is cut off. If reading fails, the answer ends short.
func Stream(body io.Reader) func(huma.Context) {
	return func(hc huma.Context) {
		_, w := humago.Unwrap(hc)
		_, _ = io.Copy(pacedWriter{w}, body)
	}
}

type pacedWriter struct{ answer http.ResponseWriter }

func (w pacedWriter) Write(p []byte) (int, error) {
	// A request made in process has no connection to set it on.
	_ = http.NewResponseController(w.answer).SetWriteDeadline(time.Now().Add(stallTimeout))
	return w.answer.Write(p)
}
