// Package soma is the server of a ladder: its API, its site, and the clocks that
// pair, judge and rate. It plays no match; workers do, and meet it only in Postgres.
// Any number of servers may share one database.
package soma

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/internal/account"
	"github.com/rung-ladder/rung/soma/internal/arcade/host"
	arcadepages "github.com/rung-ladder/rung/soma/internal/arcade/pages"
	"github.com/rung-ladder/rung/soma/internal/ladderapi"
	"github.com/rung-ladder/rung/soma/internal/page"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/site"
	"github.com/rung-ladder/rung/soma/internal/studio"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// Config sets up a [Server].
type Config struct {
	// DB connects as the owner of the database.
	DB *pgxpool.Pool
	// Log defaults to [slog.Default].
	Log *slog.Logger
	// Sandbox runs cartridges, to decode frames. Default: one with the default ceilings.
	Sandbox *sandbox.Sandbox
	// Memory is the process's budget, on which live bots draw. Default: one of the default size.
	Memory *budget.Memory
	// ArcadeExamples has a folder for each JavaScript game to publish at the start. It may be nil.
	ArcadeExamples fs.FS
	Settings
}

// A Server answers HTTP requests and, while it runs, keeps the ladder's clocks.
type Server struct {
	api   *web.API
	loops []func(context.Context) error

	box     *sandbox.Sandbox
	seasons *season.Service
	ladder  *ladderapi.Routes

	arcade     *host.Server
	advertised string

	accounts *account.Service
}

// New migrates the database and returns a server that is yet to run.
func New(ctx context.Context, config Config) (*Server, error) {
	frame, err := config.web()
	if err != nil {
		return nil, err
	}
	if err := store.Migrate(ctx, config.DB); err != nil {
		return nil, err
	}
	frame.DB, frame.Log = config.DB, config.Log
	api, err := web.New(frame)
	if err != nil {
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
	if err := s.addArcade(ctx, config); err != nil {
		return nil, err
	}
	if err := s.addAgents(config.Model); err != nil {
		return nil, err
	}
	s.addStorage()

	pages := page.New(api, &s.seasons.Clock)
	site.Add(pages)
	arcadepages.Add(pages)
	studio.Add(pages)

	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.api.ServeHTTP(w, r) }

// drainTime is how long requests under way get to finish once a server stops.
const drainTime = 20 * time.Second

// Run keeps the clocks and serves on listener until ctx ends, then lets the
// requests under way finish. With a nil listener, serving is left to the caller.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, loop := range s.loops {
		group.Go(func() error { return loop(ctx) })
	}
	group.Go(func() error { return s.arcade.Run(ctx, s.nodeURL(listener)) })
	if listener != nil {
		server := &http.Server{
			Handler:           s,
			ReadHeaderTimeout: 10 * time.Second,
			IdleTimeout:       2 * time.Minute,
			MaxHeaderBytes:    64 << 10,
			ErrorLog:          slog.NewLogLogger(s.api.Log.Handler(), slog.LevelWarn),
		}
		group.Go(func() error { return server.Serve(listener) })
		group.Go(func() error {
			<-ctx.Done()
			drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
			defer cancel()
			if server.Shutdown(drain) != nil {
				return server.Close()
			}
			return nil
		})
	}
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
