// Package page is the frame around every page of the site: the layout, the
// styles, forms, live regions and errors. docs/site.md shows how to add a page.
package page

import (
	"embed"
	"net/http"

	"github.com/klauspost/compress/gzhttp"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/internal/web"
)

//go:embed static templates
var files embed.FS

// A Site holds the pages of one server. Add them all before it serves.
type Site struct {
	api    *web.API
	clock  *store.Clock
	nav    []link
	assets map[string]string // From a file's name to its address.
	own    *Templates
}

// A link is an item of the navigation.
type link struct{ Label, Path string }

// New adds the shared styles and scripts to api, and the page for an unknown address.
func New(api *web.API, clock *store.Clock) *Site {
	s := &Site{api: api, clock: clock, assets: map[string]string{}}
	s.Static(files)
	s.addAsset("viewer.js", viewer.EmbedScript())
	s.own = s.Templates(files, nil)
	api.Handle("GET /viewer/frame", route.DefaultMaxBytes, http.HandlerFunc(viewer.ServeFrame))
	s.Handle("/", func(*Request) (Answer, error) { return nil, refusal.Unknown("page") })
	return s
}

// Nav adds an item to the navigation at the top of every page.
func (s *Site) Nav(label, path string) { s.nav = append(s.nav, link{label, path}) }

// A Handler answers a request for a page, or a form. An error is shown as the
// API would word it: beside the form if there is one, and else as a page.
type Handler func(*Request) (Answer, error)

// An Answer is a [View], a [Redirect] or a [Raw].
type Answer interface {
	write(s *Site, w http.ResponseWriter, r *Request) error
}

// Raw is an answer that is no page, such as a file.
type Raw func(http.ResponseWriter, *http.Request)

func (raw Raw) write(_ *Site, w http.ResponseWriter, r *Request) error {
	raw(w, r.Request)
	return nil
}

// Handle adds a page or a form's action, by a pattern of [http.ServeMux].
func (s *Site) Handle(pattern string, handler Handler) {
	s.HandleUpload(pattern, route.DefaultMaxBytes, handler)
}

// HandleUpload is [Site.Handle] for a form with files. Only someone who is
// signed in may send more than [route.DefaultMaxBytes].
func (s *Site) HandleUpload(pattern string, maxBytes int64, handler Handler) {
	s.api.Mux.Handle(pattern, gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var err error
		if maxBytes > route.DefaultMaxBytes {
			err = auth.From(r.Context()).Require(auth.Reader)
		}
		if err == nil {
			err = s.api.Receive(w, r, maxBytes, func(w http.ResponseWriter, r *http.Request) { s.serve(w, s.request(w, r), handler) })
		}
		if err != nil {
			r.Form = r.URL.Query() // The error's page must not read the body.
			s.writeError(w, s.request(w, r), formTooLarge(err))
		}
	})))
}

func (s *Site) request(w http.ResponseWriter, r *http.Request) *Request {
	return &Request{Request: r, API: s.api.ClientFor(r), Caller: auth.From(r.Context()), header: w.Header()}
}

func (s *Site) serve(w http.ResponseWriter, r *Request, handler Handler) {
	var answer Answer
	err := r.parseForm()
	if err == nil {
		answer, err = handler(r)
	}
	if err == nil {
		err = answer.write(s, w, r)
	}
	if err != nil {
		s.writeError(w, r, err)
	}
}
