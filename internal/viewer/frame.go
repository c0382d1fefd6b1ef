package viewer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"mime"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/evanw/esbuild/pkg/api"
)

// EmbedScript returns the script that defines the <rung-viewer> element.
var EmbedScript = sync.OnceValue(func() []byte { return must(bundle("embed.js", api.FormatIIFE, nil)) })

var frameScript = sync.OnceValue(func() []byte { return must(bundle("frame.js", api.FormatIIFE, nil)) })

//go:embed frame.html
var frameHTML string

var frameDocument = sync.OnceValue(func() []byte {
	var page bytes.Buffer
	must(0, template.Must(template.New("").Parse(frameHTML)).Execute(&page, template.JS(frameScript())))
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
