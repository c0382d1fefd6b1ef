package page

import (
	"errors"
	"net/http"
	"strings"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
)

// A Request is an HTTP request whose form has been read.
type Request struct {
	*http.Request // as it came, with its form parsed
	// API calls the routes in process as the caller, given the request's context.
	API *client.Client
	// Caller is whoever asks for the page.
	Caller auth.Caller

	header http.Header
}

// Field returns a value of the form or the query, without the space around it.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// Checked reports whether a checkbox was ticked, or a button sent "true".
func (r *Request) Checked(name string) bool {
	return r.Field(name) == "on" || r.Field(name) == "true"
}

// SetCookie adds a cookie to the answer.
func (r *Request) SetCookie(cookie *http.Cookie) { r.header.Add("Set-Cookie", cookie.String()) }

func (r *Request) parseForm() error {
	if err := r.ParseForm(); err != nil {
		return refusal.Malformed.New("invalid_request", "the form or the address cannot be read: %v", err)
	}
	if r.MultipartForm != nil {
		for name, values := range r.MultipartForm.Value {
			r.Form[name], r.PostForm[name] = append(r.Form[name], values...), values
		}
	}
	return nil
}

// formTooLarge words the limit on a body for people, and leaves any other error as it is.
func formTooLarge(err error) error {
	if big, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refusal.TooLarge.New("too_large", "this form takes at most %s", pagetext.ByteSize(big.Limit))
	}
	return err
}

// scripted reports whether forms.js sent the request, and so will show the answer itself.
func (r *Request) scripted() bool { return r.Header.Get("Rung-Form") != "" }
