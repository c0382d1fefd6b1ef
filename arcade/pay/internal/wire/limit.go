package wire

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/rung-ladder/rung/internal/throttle"
)

const (
	bodyTime = 30 * time.Second
	// burstSeconds of the rate may be spent at once.
	burstSeconds = 6
	// maxOpen bounds an address's requests in progress, of which each socket is one.
	maxOpen = 256
)

// Limit bounds how often an address may ask, how much it may hold open, and how long a body may take to arrive.
func Limit(next http.Handler, proxies throttle.Proxies, perSecond int) http.Handler {
	buckets := throttle.NewBuckets()
	open := tally{counts: map[string]int{}}
	rate := throttle.Rate{PerSecond: float64(perSecond), Burst: burstSeconds * perSecond}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			// The server lifts it once the body is read, so a request may then wait for the chain.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTime))
		}
		client := throttle.Network(proxies.Client(r))
		defer open.add(client, -1)
		if open.add(client, 1) > maxOpen {
			postpone(w, 0, fmt.Sprintf("over %d requests and sockets are open", maxOpen))
		} else if wait, ok := buckets.Take(client, rate); !ok {
			postpone(w, wait, fmt.Sprint("over ", rate))
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func postpone(w http.ResponseWriter, wait time.Duration, cause string) {
	w.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
	answer(w, http.StatusTooManyRequests, map[string]string{"error": cause})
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
