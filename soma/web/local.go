package web

import (
	"context"
	"net/http"
	"net/http/httptest"

	"github.com/rung-ladder/rung/soma/client"
)

// Client returns a client that calls the routes in process, as the caller in
// each call's context. A page that is built from it can show no more than the
// API would. Its calls are not charged to the rate limit again.
func (a *API) Client() *client.Client { return a.ClientWithToken("") }

// ClientWithToken also sends the caller's token, for the routes that read it themselves.
func (a *API) ClientWithToken(token string) *client.Client {
	return client.New("http://rung.invalid", client.Options{Token: token, HTTP: &http.Client{Transport: local{a.mux}}})
}

type local struct{ routes http.Handler }

// localKey marks the context of a call in process.
type localKey struct{}

func (l local) RoundTrip(r *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	r = r.Clone(context.WithValue(r.Context(), localKey{}, true))
	if r.Body == nil {
		r.Body = http.NoBody
	}
	l.routes.ServeHTTP(answer, r)
	return answer.Result(), nil
}
