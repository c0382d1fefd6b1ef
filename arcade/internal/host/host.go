// Package host serves the Common Arcade protocol under /arcade: its routes, its
// WebSocket, and the documents that describe them.
package host

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/kalam/shelf"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/account"
	"github.com/rung-ladder/rung/soma/web"
)

// Prefix is the path of the protocol's base URL.
const Prefix = "/arcade"

// Config sets up a [Server].
type Config struct {
	Tables live.Config
	// Sandbox runs the ladder's cartridges and entries.
	Sandbox *sandbox.Sandbox
	// Shelf is the ladder's own, which someone else keeps fresh.
	Shelf *shelf.Shelf
	// Accounts keeps the access keys, and knows which credentials have ended.
	Accounts *account.Service
	// Examples has a folder for each game to publish. It may be nil.
	Examples fs.FS
	// LocalActors accepts the token local:<actor>, which proves nothing.
	LocalActors bool
	// Issuer's JWTs are accepted if they are meant for Audience. Its keys are at
	// JWKS or, without that, where its OpenID discovery says.
	Issuer, Audience, JWKS string
}

// A Server is one node's Arcade host.
type Server struct {
	Catalog *catalog.Catalog
	Tables  *live.Host
	// MCP is the path of the MCP endpoint, for discovery. Set it before serving.
	MCP string

	config  Config
	api     *web.API
	log     *slog.Logger
	queries *db.Queries
	box     *sandbox.Sandbox
	mux     *http.ServeMux
	*description
	// verifying admits one replay at a time, since a long one takes a core for seconds.
	verifying chan struct{}

	verifierMu sync.Mutex
	verifier   *oidc.IDTokenVerifier
}

// New adds the host's routes to api.
func New(ctx context.Context, api *web.API, c Config) (_ *Server, err error) {
	if c.Issuer != "" && c.Audience == "" {
		return nil, errors.New("arcade.jwt_audience must be set with arcade.jwt_issuer")
	}
	s := &Server{config: c, api: api, log: api.Log, queries: db.New(api.DB), mux: http.NewServeMux(), description: newDescription()}
	s.verifying = make(chan struct{}, 1)
	// Projects get a sandbox with no disk cache, which every draft would add megabytes to.
	if s.box, err = sandbox.New(config.Sandbox{Limits: c.Sandbox.Config().Limits}); err != nil {
		return nil, err
	}
	if s.Catalog, err = catalog.New(ctx, api.DB, c.Shelf, c.Tables.Memory, c.Sandbox, s.box); err != nil {
		return nil, err
	}
	if c.Examples != nil {
		if err := s.Catalog.PublishExamples(ctx, c.Examples); err != nil {
			return nil, err
		}
	}
	lateness := prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "rung_live_tick_lateness_seconds", Help: "How long after its time each tick of a realtime match ended.",
		Buckets: []float64{.001, .002, .004, .008, .017, .033, .1, .3, 1},
	})
	c.Tables.Log, c.Tables.OnTick = api.Log, func(late time.Duration) { lateness.Observe(late.Seconds()) }
	c.Tables.Ended = c.Accounts.Ended
	if s.Tables, err = live.NewHost(ctx, api.DB, s.Catalog, c.Tables); err != nil {
		return nil, err
	}
	api.Metrics.MustRegister(lateness, prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "rung_live_matches", Help: "Unfinished live matches on this node."},
		func() float64 { return float64(s.Tables.Playing()) }))

	s.addDiscovery()
	s.addCatalog()
	s.addMatches()
	s.addStrategies()
	s.addProjects()
	s.addTestRuns()
	s.addPlaytests()
	s.addOpening()
	s.addKeys()
	s.mux.HandleFunc("GET "+Prefix+"/realtime", s.serveSocket)
	s.mux.HandleFunc(Prefix+"/", s.noRoute)

	api.AllowCrossOrigin(Prefix + "/")
	api.WordErrors(Prefix+"/", s.refuse)
	api.Handle(Prefix+"/", s)
	api.Handle("GET /.well-known/arcade.json", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.URL.Path = Prefix + r.URL.Path
		s.ServeHTTP(w, r)
	}))
	return s, nil
}

// Run keeps this node's tables until ctx ends. Other nodes reach this one at url.
func (s *Server) Run(ctx context.Context, url string) error {
	return errors.Join(s.Tables.Run(ctx, url), s.box.Close())
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	allowOrigins(w.Header())
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// allowOrigins lets any page call with a token. Cookies count only from our own.
func allowOrigins(h http.Header) {
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
	h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, If-Match")
	h.Set("Access-Control-Expose-Headers", "X-Request-Id, ETag")
	h.Set("Access-Control-Max-Age", "7200")
}
