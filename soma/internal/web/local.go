package web

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/intake"
)

// Client returns a client that calls the routes in process, as the caller in each call's
// context. What is built from it can show no more than the API would. Its calls are not
// charged to the rate limit again. The token is for routes that read it themselves, and may be "".
func (a *API) Client(token string) *client.Client { return local{routes: a.Mux}.client(token) }

// ClientFor is [API.Client] for the page that r asks for. The files become part of any form that it sends.
func (a *API) ClientFor(r *http.Request, files ...intake.File) *client.Client {
	l := local{routes: a.Mux, files: files}
	if auth.From(r.Context()).SignedIn() {
		l.cookie = r.Header.Get("Cookie")
	}
	return l.client("")
}

// A local is the transport of calls in process.
type local struct {
	routes http.Handler
	// cookie keeps a call its user's when a route passes it to another node.
	cookie string
	files  []intake.File
}

// A localBody is that of a call in process, with the files that go beside it.
type localBody struct {
	io.ReadCloser
	files []intake.File
}

func (l local) client(token string) *client.Client {
	return client.New("http://rung.invalid", client.Options{Token: token, HTTP: &http.Client{Transport: l}})
}

func (l local) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Body = localBody{cmp.Or[io.ReadCloser](r.Body, http.NoBody), l.files}
	if l.cookie != "" {
		r.Header.Set("Cookie", l.cookie)
	}
	answer := httptest.NewRecorder()
	l.routes.ServeHTTP(answer, r)
	return answer.Result(), nil
}
