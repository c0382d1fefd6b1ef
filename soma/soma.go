// Package soma is the server of a ladder: its API, its site, and the clocks that
// pair, judge and rate. It plays no match; workers do, and meet it only in Postgres.
// Any number of servers may share one database.
package soma

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/internal/account"
	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/ladderapi"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/site"
	"github.com/rung-ladder/rung/soma/internal/storage"
	"github.com/rung-ladder/rung/soma/internal/web"
	"github.com/rung-ladder/rung/soma/page"
)

// Config sets up a [Server].
type Config struct {
	// DB connects as the owner of the database.
	DB *pgxpool.Pool
	// Log defaults to [slog.Default].
	Log *slog.Logger
	// Sandbox runs cartridges, to decode frames. Default: one with the default ceilings.
	Sandbox *sandbox.Sandbox
	// Fetcher gets pinned outside files, which the server then keeps. Default: one with no settings and no cache folder.
	Fetcher *fetch.Fetcher
	// Settings are the operator's. The zero value suits one machine with no proxy.
	Settings config.Server
	// Parts are served beside the ladder, as live play is.
	Parts []Part
}

// A Server answers HTTP requests and, while it runs, keeps the ladder's clocks.
type Server struct {
	api   *web.API
	loops []func(context.Context) error
	parts []func(context.Context, net.Addr) error

	box     *sandbox.Sandbox
	fetcher *fetch.Fetcher
	seasons *season.Service
	ladder  *ladderapi.Routes

	accounts *account.Service
}

// New migrates the database and returns a server that is yet to run.
func New(ctx context.Context, config Config) (*Server, error) {
	api, err := web.New(config.DB, config.Log, config.Settings)
	if err != nil {
		return nil, err
	}
	if err := store.Migrate(ctx, config.DB); err != nil {
		return nil, err
	}
	s := &Server{api: api}

	// Each part adds its routes to api, and its background work to s.loops.
	if err := s.addLadder(ctx, config); err != nil {
		return nil, err
	}
	if err := s.addAccounts(config.Settings); err != nil {
		return nil, err
	}
	storage.Mount(api)
	s.every(0, storage.CollectEvery, "could not collect unused files", func(ctx context.Context) error { return storage.Collect(ctx, api.DB) })
	s.every(0, disk.ProbeEvery, "the database takes no more bytes", func(ctx context.Context) error { return api.Disk.Probe(ctx, api.DB) })
	s.addPinned(config.Fetcher)
	if err := s.addRuntimes(ctx); err != nil {
		return nil, err
	}

	pages := page.New(api, &s.seasons.Clock)
	site.Add(pages, api)
	for _, part := range config.Parts {
		run, err := part(ctx, s.frame(pages))
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, run)
	}
	return s, nil
}

// every has the running server do a chore after a first wait, and again after each pause. It logs a failure.
func (s *Server) every(first, pause time.Duration, failure string, chore func(context.Context) error) {
	s.loops = append(s.loops, func(ctx context.Context) error {
		for next := first; wait.Sleep(ctx, next); next = pause {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				s.api.Log.WarnContext(ctx, failure, "error", err)
			}
		}
		return nil
	})
}

// ServeHTTP answers for the API, the site and every part.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.api.ServeHTTP(w, r) }

// Run keeps the clocks and serves on listener until ctx ends, then lets the
// requests under way finish. With a nil listener, serving is left to the caller.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, loop := range s.loops {
		group.Go(func() error { return loop(ctx) })
	}
	var address net.Addr
	if listener != nil {
		address = listener.Addr()
		group.Go(func() error { return route.Serve(ctx, listener, s, s.api.Log) })
	}
	for _, run := range s.parts {
		group.Go(func() error { return run(ctx, address) })
	}
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
