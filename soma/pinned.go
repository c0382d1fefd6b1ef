package soma

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
)

// addPinned serves the outside files that the binary pins and the runtimes that seasons do, so that competitors need no registry.
func (s *Server) addPinned(fetcher *fetch.Fetcher) {
	s.fetcher = cmp.Or(fetcher, fetch.New(fetch.Options{})).Keeping(blobs.New(s.api.DB), s.api.Log)
	// All who download a file at once share one copy of it.
	var kept sync.Map
	for _, pin := range fetch.All() {
		s.api.Handle("GET "+fetch.ServerPath+pin.Digest, 0, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			data, ok := kept.Load(pin.Digest)
			if !ok {
				fetched, err := s.fetcher.Get(r.Context(), pin)
				if err != nil {
					s.api.Refuse(w, r, err)
					return
				}
				data, _ = kept.LoadOrStore(pin.Digest, fetched)
			}
			markPinned(w.Header())
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data.([]byte)))
		}))
	}
	s.api.Handle("GET "+fetch.ServerPath+"{digest}", 0, http.HandlerFunc(s.serveRuntime))
}

// serveRuntime serves a build that the binary does not pin: an admin's, or an earlier release's.
func (s *Server) serveRuntime(w http.ResponseWriter, r *http.Request) {
	body, err := s.openRuntime(r.Context(), r.PathValue("digest"))
	if err != nil {
		s.api.Refuse(w, r, err)
		return
	}
	markPinned(w.Header())
	w.Header().Set("Content-Length", strconv.FormatInt(body.Size, 10))
	_, _ = io.Copy(w, body) // The client sees that it is cut short.
}

func (s *Server) openRuntime(ctx context.Context, build string) (*blobs.Download, error) {
	if !digest.Valid(build) {
		return nil, refusal.Unknown("file")
	}
	row, err := s.seasons.DB.Runtime(ctx, build)
	if err != nil || row.Status != lifecycle.Accepted {
		return nil, store.OrUnknown(cmp.Or(err, refusal.Unknown("file")), "file")
	}
	body, err := s.seasons.Blobs.Open(ctx, build)
	return body, store.OrUnknown(err, "file")
}

func markPinned(header http.Header) {
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Cache-Control", "public, max-age=31536000, immutable")
}
