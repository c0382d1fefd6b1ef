package page

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"github.com/rung-ladder/rung/internal/route"
)

// Static serves the files in the folder static of fsys under /static/, where
// scripts can import one another by name. Names are shared by all packages.
func (s *Site) Static(fsys fs.FS) {
	names, _ := fs.Glob(fsys, "static/*") // It fails only for a bad pattern.
	for _, name := range names {
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			panic(err)
		}
		s.addAsset(path.Base(name), data)
	}
}

// addAsset serves a file. Under the address that pages use, which holds its
// hash, a browser may keep it for good.
func (s *Site) addAsset(name string, data []byte) {
	version := fmt.Sprintf("%.6x", sha256.Sum256(data))
	s.assets[name] = "/static/" + name + "?v=" + version
	s.api.Handle("GET /static/"+name, route.DefaultMaxBytes, gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("v") == version {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		w.Header().Set("ETag", strconv.Quote(version))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	})))
}

func (s *Site) asset(name string) (string, error) {
	address, ok := s.assets[name]
	if !ok {
		return "", fmt.Errorf("there is no static file %q", name)
	}
	return address, nil
}
