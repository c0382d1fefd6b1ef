package page

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/intake"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// A Request is an HTTP request whose form has been read.
type Request struct {
	*http.Request // as it came, with its form parsed
	// API calls the routes in process as the caller, given the request's context.
	API *client.Client
	// Caller is whoever asks for the page.
	Caller auth.Caller

	site   *Site
	header http.Header
}

// Field returns a value of the form or the query, without the space around it.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// Checked reports whether a checkbox was ticked, or a button sent "true".
func (r *Request) Checked(name string) bool {
	return r.Field(name) == "on" || r.Field(name) == "true"
}

// Sent returns the files of one input, unread, and an error if there are none.
func (r *Request) Sent(name string) ([]intake.File, error) {
	files := slices.DeleteFunc(slices.Clone(web.FilesOf(r.Request)), func(file intake.File) bool { return file.Field != name })
	if len(files) == 0 {
		return nil, refusal.Invalid.New("no_file", "choose a file first")
	}
	return files, nil
}

// Sending returns a client like API, which adds files to each form that it sends. They are not copied.
func (r *Request) Sending(files ...intake.File) *client.Client {
	return r.site.api.ClientFor(r.Request, files...)
}

// Holding returns a context in which API calls as whoever holds a token.
func (r *Request) Holding(token string) (context.Context, error) {
	caller, err := r.site.api.Authenticate(r.Context(), token)
	return auth.As(r.Context(), caller), err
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
		return refusal.TooLarge.New("too_large", "this form takes at most %s", byteSize(big.Limit))
	}
	return err
}

// scripted reports whether forms.js sent the request, and so will show the answer itself.
func (r *Request) scripted() bool { return r.Header.Get("Rung-Form") != "" }
