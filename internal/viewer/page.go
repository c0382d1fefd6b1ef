package viewer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"mime"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/fileset"
)

//go:embed page.html
var pageHTML string

var pageTemplate = template.Must(template.New("").Parse(pageHTML))

// A Show is one match to be watched with no ladder: the browser decodes it.
type Show struct {
	Title string
	// Game is the slug, and Component the engine that decodes the match.
	Game      string
	Component []byte
	// File returns a file of the game's bundle by its path, and whether there is one.
	File func(name string) ([]byte, bool)
	// Replay is the envelope's text.
	Replay []byte
	// AnyEngine lets the bundle decode a match that another engine recorded.
	AnyEngine bool
}

// Handler serves the match's page at /.
func (s Show) Handler() http.Handler {
	module := "/generic.js"
	if _, ok := s.File(ModuleFile); ok {
		module = "/bundle/" + ModuleFile
	}
	page := s.page(policy("'self'", EmbedScript())+"; frame-src 'self'", links{
		Page: "/frame", Module: module, Replay: "/replay.json", Component: "/component.wasm",
	})

	mux := http.NewServeMux()
	file := func(path, kind string, data []byte) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { serve(w, r, kind, data) })
	}
	file("/{$}", "text/html; charset=utf-8", page)
	file("/replay.json", "application/json", s.Replay)
	file("/component.wasm", "application/wasm", s.Component)
	mux.HandleFunc("GET /frame", ServeFrame)
	mux.HandleFunc("GET /generic.js", func(w http.ResponseWriter, r *http.Request) { ServeFile(w, r, "generic.js", Generic()) })
	mux.HandleFunc("GET /bundle/viz/{name...}", func(w http.ResponseWriter, r *http.Request) {
		name := "viz/" + r.PathValue("name")
		if data, ok := s.File(name); ok {
			ServeFile(w, r, name, data)
		} else {
			http.NotFound(w, r)
		}
	})
	return mux
}

// HTML returns the match as one page that needs no other file. A viewer that
// [Build] did not make may need others, so the generic one takes its place.
func (s Show) HTML() []byte {
	module := Generic()
	if s.SelfContained() {
		module, _ = s.File(ModuleFile)
	}
	return s.page(policy("data:", EmbedScript(), frameScript()), links{
		Document:  string(frameDocument()),
		Module:    dataURL("text/javascript", module),
		Replay:    dataURL("application/gzip", fileset.Gzip(s.Replay)),
		Component: dataURL("application/gzip", fileset.Gzip(s.Component)),
	})
}

// SelfContained reports whether the bundle's viewer is one that [Build] made.
func (s Show) SelfContained() bool {
	var engine Engine
	data, _ := s.File(EngineFile)
	_, ok := s.File(ModuleFile)
	return ok && json.Unmarshal(data, &engine) == nil && engine.Component != ""
}

// links are the attributes of a <rung-viewer>.
type links struct{ Page, Document, Module, Replay, Component string }

func (s Show) page(policy string, links links) []byte {
	var page bytes.Buffer
	lo.Must(0, pageTemplate.Execute(&page, map[string]any{
		"Title": s.Title, "Policy": policy, "Script": template.JS(EmbedScript()), "Links": links,
		"Options": string(encode(map[string]any{"game": s.Game, "autoplay": true, "anyEngine": s.AnyEngine})),
	}))
	return page.Bytes()
}

func dataURL(kind string, data []byte) string {
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// EmbedScript returns the script that defines the <rung-viewer> element.
var EmbedScript = sync.OnceValue(func() []byte { return lo.Must(bundle("embed.js", api.FormatIIFE, nil)) })

var frameScript = sync.OnceValue(func() []byte { return lo.Must(bundle("frame.js", api.FormatIIFE, nil)) })

//go:embed frame.html
var frameHTML string

var frameDocument = sync.OnceValue(func() []byte {
	var page bytes.Buffer
	lo.Must(0, template.Must(template.New("").Parse(frameHTML)).Execute(&page, template.JS(frameScript())))
	return page.Bytes()
})

// policy lets a viewer load from source and from blobs, and from nowhere else.
func policy(source string, scripts ...[]byte) string {
	hashes := ""
	for _, script := range scripts {
		hashes += " 'sha256-" + hashOf(script) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; worker-src blob:" +
		"; script-src " + source + " 'wasm-unsafe-eval'" + hashes +
		"; connect-src " + source + " blob:; img-src " + source + " data: blob:"
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// ServeFrame serves the page inside which a viewer runs. It has no origin, even
// if it is opened by itself.
func ServeFrame(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts; frame-ancestors 'self'; "+policy("'self'", frameScript()))
	w.Header().Del("X-Frame-Options")
	serve(w, r, "text/html; charset=utf-8", frameDocument())
}

// ServeFile serves a file of a bundle so that a frame with no origin can load
// it, and so that it can do nothing if it is opened as a page.
func ServeFile(w http.ResponseWriter, r *http.Request, name string, data []byte) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	serve(w, r, cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"), data)
}

func serve(w http.ResponseWriter, r *http.Request, kind string, data []byte) {
	w.Header().Set("Content-Type", kind)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", strconv.Quote(hashOf(data)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
