// Package web is the ladder's side of the route framework. It finds out who calls,
// refuses what they may not do or see, receives their uploads, and words errors as
// the ladder's API does. Package route does the rest.
//
// A request passes through: the cross-origin check, the caller, the rate limit,
// the route's [auth.Access], the season in its path, its body, and its handler.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/intake"
)

// An API holds the routes of one server. Add them all before it serves.
type API struct {
	*route.Server
	DB *pgxpool.Pool
	// Disk says whether there is room to store more.
	Disk *disk.Watch
	// Rates have their defaults filled in.
	Rates config.Rates

	// publicURL is where users reach the server. Empty means wherever a request was sent.
	publicURL string
	proxies   throttle.Proxies
	ladder    *route.API
	desk      *intake.Desk
	origins   *http.CrossOriginProtection
}

// New checks the settings, and returns an API with /openapi.json and /metrics. It does not use the database yet.
func New(pool *pgxpool.Pool, log *slog.Logger, settings config.Server) (_ *API, err error) {
	a := &API{DB: pool, origins: http.NewCrossOriginProtection()}
	if a.Rates, err = settings.Rates.Resolve(); err != nil {
		return nil, err
	}
	if a.proxies, err = throttle.ParseProxies(settings.TrustedProxies); err != nil {
		return nil, err
	}
	if err := errors.Join(a.setPublicURL(settings.PublicURL), a.openDesk(settings)); err != nil {
		return nil, err
	}
	a.Server = route.NewServer(route.Config{Log: log, Admit: a.admit, Receive: a.Receive, Explain: a.explain})
	a.ladder = route.NewAPI(a.Server, protocol(), word)
	a.serveOpenAPI()
	a.serveMetrics()
	a.Mux.HandleFunc("/v1/", a.NoRoute)
	return a, nil
}

func (a *API) setPublicURL(text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		return fmt.Errorf("public_url: %q should look like https://ladder.example, with no path", text)
	}
	a.publicURL = u.Scheme + "://" + u.Host
	return a.origins.AddTrustedOrigin(a.publicURL)
}

// openDesk makes the folder for uploads, and watches its disk and the database's.
func (a *API) openDesk(s config.Server) error {
	if s.DiskReserveBytes < 0 {
		return fmt.Errorf("disk_reserve_bytes is %d; it must be positive", s.DiskReserveBytes)
	}
	dir := cmp.Or(s.UploadDir, os.TempDir())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("upload_dir: %w", err)
	}
	a.Disk = disk.NewWatch(s.DiskReserveBytes, dir, cmp.Or(s.DatabaseDir, dir))
	a.desk = intake.New(dir, intake.DefaultLimits, a.Disk.Room)
	return nil
}

func protocol() route.Protocol {
	return route.Protocol{
		Info:       huma.Info{Title: "Rung", Version: "1", Description: "A ladder for game-playing models and bots."},
		SchemaName: schemaName,
		Security: map[string]*huma.SecurityScheme{
			"token":   {Type: "http", Scheme: "bearer", Description: "An API token, or a session's token."},
			"session": {Type: "apiKey", In: "cookie", Name: client.SessionCookie},
		},
	}
}

// schemaName keeps the client's names, and puts its package before any other.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, pkg := huma.DefaultSchemaNamer(t, hint), t.PkgPath()
	if pkg == "" || pkg == reflect.TypeFor[client.Error]().PkgPath() {
		return name
	}
	pkg = path.Base(pkg)
	return strings.ToUpper(pkg[:1]) + pkg[1:] + name
}

// OpenAPI is the description of the ladder's routes, which may be added to by hand.
func (a *API) OpenAPI() *huma.OpenAPI { return a.ladder.OpenAPI() }

func (a *API) serveOpenAPI() {
	document := sync.OnceValues(func() (json.RawMessage, error) { return json.Marshal(a.OpenAPI()) })
	Route(a, Op{Access: auth.Public, Op: route.Op{Pattern: http.MethodGet + " /openapi.json", ID: "get-openapi", Summary: "This description", Tag: "Operations"}},
		func(context.Context, *route.None) (json.RawMessage, error) { return document() })
}

func (a *API) serveMetrics() {
	a.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "rung_db_connections_in_use", Help: "Database connections that this process is using."},
			func() float64 { return float64(a.DB.Stat().AcquiredConns()) }),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "rung_db_wait_seconds_total", Help: "Time spent waiting for a free database connection."},
			func() float64 { return a.DB.Stat().EmptyAcquireWaitTime().Seconds() }))

	// When the database is away, the process's own figures matter most.
	metrics := promhttp.HandlerFor(a.Metrics, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError,
		ErrorLog:      slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
	})
	Custom(a, Op{Access: auth.Public, Op: route.Op{Pattern: "GET /metrics", ID: "get-metrics", Summary: "Metrics for Prometheus", Tag: "Operations", Produces: []string{"text/plain"}}},
		func(context.Context, *route.None) (*huma.StreamResponse, error) {
			return &huma.StreamResponse{Body: func(hc huma.Context) {
				r, w := humago.Unwrap(hc)
				metrics.ServeHTTP(w, r)
			}}, nil
		})
}
