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
	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma"
)

// Prefix is the path of the protocol's base URL.
const Prefix = "/arcade"

// MCPPath is where the tools for agents are served.
const MCPPath = "/mcp"

// A Server is one node's Arcade host.
type Server struct {
	Catalog *catalog.Catalog
	Tables  *live.Host

	config  config.Arcade
	frame   soma.Frame
	log     *slog.Logger
	queries *db.Queries
	box     *sandbox.Sandbox
	*description
	// verifying admits one replay at a time, since a long one takes a core for seconds.
	verifying *semaphore.Weighted

	verifierMu sync.Mutex
	verifier   *oidc.IDTokenVerifier
}

// New adds the host's routes to a server. Its bots draw on memory. Examples has
// a folder for each game to publish, and may be nil.
func New(ctx context.Context, frame soma.Frame, c config.Arcade, memory *budget.Memory, examples fs.FS) (_ *Server, err error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if c.JWTIssuer != "" && c.JWTAudience == "" {
		return nil, errors.New("arcade.jwt_audience must be set with arcade.jwt_issuer")
	}
	s := &Server{config: c, frame: frame, log: frame.Routes.Log, queries: db.New(frame.DB), description: newDescription(frame.Routes)}
	s.verifying = semaphore.NewWeighted(1)
	// Projects get a sandbox with no disk cache, which every draft would add megabytes to.
	if s.box, err = sandbox.New(config.Sandbox{Limits: frame.Sandbox.Config().Limits}); err != nil {
		return nil, err
	}
	if s.Catalog, err = catalog.New(ctx, frame, memory, s.box); err != nil {
		return nil, err
	}
	if examples != nil {
		if err := s.Catalog.PublishExamples(ctx, examples); err != nil {
			return nil, err
		}
	}
	lateness := prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "rung_live_tick_lateness_seconds", Help: "How long after its time each tick of a realtime match ended.",
		Buckets: []float64{.001, .002, .004, .008, .017, .033, .1, .3, 1},
	})
	s.Tables, err = live.NewHost(ctx, frame.DB, s.Catalog, live.Config{
		MaxTables: c.MaxMatches, MaxRealtime: c.MaxRealtimeMatches, MaxOwned: c.MaxMatchesPerOwner,
		Lease: time.Duration(c.LeaseMS) * time.Millisecond, Memory: memory, Ended: frame.Keys.Ended, Log: s.log,
		OnTick: func(late time.Duration) { lateness.Observe(late.Seconds()) },
	})
	if err != nil {
		return nil, err
	}
	frame.Routes.Metrics.MustRegister(lateness, prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "rung_live_matches", Help: "Unfinished live matches on this node."},
		func() float64 { return float64(s.Tables.Playing()) }))

	s.addDiscovery()
	s.addCatalog()
	s.addMatches()
	s.addStrategies()
	s.addProjects()
	s.addTestRuns()
	s.addPlaytests()
	s.addKeys()
	s.handle("GET "+Prefix+"/realtime", s.serveSocket)
	s.handle(Prefix+"/", func(w http.ResponseWriter, r *http.Request) {
		frame.Routes.Refuse(w, r, arcade.Refuse(404, "NOT_FOUND", "There is no such route; %s/openapi.json lists them.", Prefix))
	})
	s.handle("GET /.well-known/arcade.json", func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.URL.Path = Prefix + r.URL.Path
		frame.Routes.Mux.ServeHTTP(w, r)
	})
	return s, nil
}

// Run keeps this node's tables until ctx ends. Other nodes reach this one at url.
func (s *Server) Run(ctx context.Context, url string) error {
	defer s.Catalog.Close()
	return errors.Join(s.Tables.Run(ctx, url), s.box.Close())
}

// handle adds a handler that the OpenAPI document leaves out.
func (s *Server) handle(pattern string, handler http.HandlerFunc) {
	s.frame.Routes.Handle(pattern, arcade.MaxFrameBytes, handler)
}
