package soma

import (
	"bytes"
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/fetch"
)

// addPinned serves the outside files that the binary pins, so that competitors and workers need no registry.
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
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data.([]byte)))
		}))
	}
}
