package web

import (
	"context"
	"net/http"

	"github.com/rung-ladder/rung/soma/client"
)

// A dialect is another protocol's way of saying no.
type dialect struct {
	prefix string
	write  func(http.ResponseWriter, *http.Request, error)
}

// WordErrors has write answer for the frame's own refusals under a prefix.
func (a *API) WordErrors(prefix string, write func(http.ResponseWriter, *http.Request, error)) {
	a.dialects = append(a.dialects, dialect{prefix, write})
}

// Refusal returns what a caller may be told of err, and logs it if it is the server's fault.
func (a *API) Refusal(ctx context.Context, err error) *client.Error {
	return (*client.Error)(a.refusal(ctx, err))
}
