// Package pages is the payment service's site: lobbies, and a page for each table.
package pages

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/rung-ladder/rung/internal/route"
)

//go:embed static
var static embed.FS

// Mount serves the site at the root.
func Mount(server *route.Server) {
	files, _ := fs.Sub(static, "static") // The folder is embedded.
	serve := http.FileServerFS(files)
	server.Handle("GET /", 0, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		serve.ServeHTTP(w, r)
	}))
}
