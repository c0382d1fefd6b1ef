package wire

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/throttle"
)

const (
	// burstSeconds of the rate may be spent at once.
	burstSeconds = 6
	// maxOpen bounds an address's requests in progress, of which each socket is one.
	maxOpen = 256
)

// ServeHTTP bounds how often an address may ask, and how much it may hold open.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client := throttle.Network(s.proxies.Client(r))
	defer s.open.add(client, -1)
	if s.open.add(client, 1) > maxOpen {
		s.Refuse(w, r, refusal.TooMany.Until(time.Now(), "too_many_open", "over %d requests and sockets are open", maxOpen))
		return
	}
	if err := s.Limit(client, s.rate); err != nil {
		s.Refuse(w, r, err)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	s.Server.ServeHTTP(w, r.WithContext(ctx))
}

type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(key string, n int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts[key] += n; t.counts[key] == 0 {
		delete(t.counts, key)
	}
	return t.counts[key]
}
