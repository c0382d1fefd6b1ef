package page

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// A Request is an HTTP request whose form has been read.
type Request struct {
	*http.Request
	// API calls the routes in process as the caller, given the request's context.
	API    *client.Client
	Caller web.Caller

	site   *Site
	header http.Header
}

// A File is one that was sent with a form.
type File struct {
	Name string
	Data []byte
}

// Field returns a value of the form or the query, without the space around it.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// Checked reports whether a checkbox was ticked, or a button sent "true".
func (r *Request) Checked(name string) bool {
	return r.Field(name) == "on" || r.Field(name) == "true"
}

// Files returns the files of one input, and an error if there are none.
func (r *Request) Files(name string) ([]File, error) {
	if r.MultipartForm == nil || len(r.MultipartForm.File[name]) == 0 {
		return nil, web.Invalid("no_file", "choose a file first")
	}
	var files []File
	for _, header := range r.MultipartForm.File[name] {
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		files = append(files, File{header.Filename, data})
	}
	return files, nil
}

// Holding returns a context in which API calls as whoever holds a token.
func (r *Request) Holding(token string) (context.Context, error) {
	caller, err := r.site.api.Authenticate(r.Context(), token)
	return web.As(r.Context(), caller), err
}

// SetCookie adds a cookie to the answer.
func (r *Request) SetCookie(cookie *http.Cookie) { r.header.Add("Set-Cookie", cookie.String()) }

func (r *Request) parseForm() error {
	const inMemory = 8 << 20
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(inMemory)
	}
	if err == nil || errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	if big, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return web.Refuse(http.StatusRequestEntityTooLarge, "too_large", "this form takes at most %s", byteSize(big.Limit))
	}
	return web.Refuse(http.StatusBadRequest, "invalid_request", "the form or the address cannot be read: %v", err)
}

func (r *Request) discardFiles() {
	if r.MultipartForm != nil {
		_ = r.MultipartForm.RemoveAll() // Only temporary files are at stake.
	}
}

// scripted reports whether forms.js sent the request, and so will show the answer itself.
func (r *Request) scripted() bool { return r.Header.Get("Rung-Form") != "" }
