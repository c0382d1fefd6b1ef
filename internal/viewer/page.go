package viewer

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"net/http"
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
		Replay:    dataURL("application/gzip", compress(s.Replay)),
		Component: dataURL("application/gzip", compress(s.Component)),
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
	must(0, pageTemplate.Execute(&page, map[string]any{
		"Title": s.Title, "Policy": policy, "Script": template.JS(EmbedScript()), "Links": links,
		"Options": string(encode(map[string]any{"game": s.Game, "autoplay": true, "anyEngine": s.AnyEngine})),
	}))
	return page.Bytes()
}

func dataURL(kind string, data []byte) string {
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(data))
	must(0, w.Close())
	return packed.Bytes()
}
