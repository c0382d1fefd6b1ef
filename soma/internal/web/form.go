package web

import (
	"io"
	"mime/multipart"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rung-ladder/rung/soma/internal/intake"
)

// A formBody is what is left of a request's body once its form has been received.
type formBody struct {
	io.ReadCloser
	files []intake.File
}

// FilesOf returns the files of a request's form. They can be read until the
// handler begins its answer or calls [Release].
func FilesOf(r *http.Request) []intake.File {
	form, _ := r.Body.(formBody)
	return form.files
}

// Upload is embedded in the input of a route whose form has files.
type Upload struct{ files []intake.File }

// Files returns what [FilesOf] does.
func (u *Upload) Files() []intake.File { return u.files }

// Resolve is how huma fills it in.
func (u *Upload) Resolve(hc huma.Context) []error {
	r, _ := humago.Unwrap(hc)
	u.files = FilesOf(r)
	return nil
}

// readBody moves a request's body into an upload. The text of a form goes where net/http
// would put it. Its files, and any more, are kept for [FilesOf].
func readBody(r *http.Request, upload *intake.Upload, more ...intake.File) error {
	parts, notForm := r.MultipartReader()
	if notForm != nil {
		_, err := io.Copy(upload, r.Body)
		r.Body, r.MultipartForm = io.NopCloser(upload.Body()), nil
		return err
	}
	text, files, err := upload.ReadForm(parts)
	if err == nil {
		_, err = io.Copy(io.Discard, r.Body)
	}
	r.Body, r.MultipartForm = formBody{http.NoBody, append(files, more...)}, &multipart.Form{Value: text}
	return err
}
