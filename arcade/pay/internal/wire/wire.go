// Package wire is the payment service's dialect of [route]: its errors, its limits and its signed commands.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/internal/userfile"
)

// MaxBodyBytes bounds a request's body and a socket's message.
const MaxBodyBytes = 256 << 10

// A Server holds the service's routes.
type Server struct {
	*route.Server
	api *route.API

	life    context.Context
	proxies throttle.Proxies
	rate    throttle.Rate
	open    tally
}

// NewServer returns a server with no routes, which allows each address perSecond requests.
// Requests and sockets are cut short when life ends, since every one is safe to repeat.
func NewServer(life context.Context, proxies throttle.Proxies, perSecond int) *Server {
	s := &Server{
		Server: route.NewServer(route.Config{}), life: life, proxies: proxies,
		rate: throttle.Rate{PerSecond: float64(perSecond), Burst: burstSeconds * perSecond},
		open: tally{counts: map[string]int{}},
	}
	// Other sites' pages may call: requests carry signatures, and no cookie is read.
	anyOrigin := http.Header{}
	for _, name := range []string{"Allow-Origin", "Allow-Headers", "Allow-Methods", "Expose-Headers"} {
		anyOrigin.Set("Access-Control-"+name, "*")
	}
	s.api = route.NewAPI(s.Server, route.Protocol{MaxBytes: MaxBodyBytes, Origins: anyOrigin}, word)
	s.Handle("OPTIONS /", 0, http.HandlerFunc(s.NoRoute))
	return s
}

type refused struct {
	Error string `json:"error"`
}

// word makes every refusal a 400, and every failure that may pass a 429 or a 503.
func word(_ http.Header, f *route.Failure) (int, refused) {
	switch {
	case f.Status == http.StatusTooManyRequests:
		return f.Status, refused{f.Detail}
	case f.Status >= http.StatusInternalServerError || errors.Is(f.Err, context.Canceled):
		return http.StatusServiceUnavailable, refused{"the chain or the database did not answer; repeat the same request"}
	}
	return http.StatusBadRequest, refused{f.Detail}
}

// Tell returns what a caller is told of an error. A fault's own text may name a node's secret URL.
func (s *Server) Tell(ctx context.Context, err error) string {
	_, body := word(nil, s.Explain(ctx, err))
	return body.Error
}

// A Route answers with a value, which is spelt as by [chain.JSON] so that a replay
// keeps the bytes that were hashed. An [x402.Challenge] as its error is a 402.
type Route func(*route.Call) (any, error)

func (s *Server) Add(pattern string, handle Route) {
	route.AddCall(s.api, route.Op{Pattern: pattern}, func(_ context.Context, c *route.Call, _ route.Unchecked) ([]byte, error) {
		body, err := handle(c)
		if challenge, ok := errors.AsType[*x402.Challenge](err); ok {
			c.Answer.Set(x402.HeaderRequired, x402.Encode(challenge))
			c.Status, body = http.StatusPaymentRequired, challenge
		} else if err != nil {
			return nil, err
		}
		c.Answer.Set("Content-Type", "application/json")
		return chain.JSON(body), nil
	})
}

// Decode refuses keys that v does not have. No text is the same as {}.
func Decode(data json.RawMessage, v any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err := userfile.StrictJSON("body", data, v); err != nil {
		return refusal.Malformed.New("bad_body", "%.1000v", err)
	}
	return nil
}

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
