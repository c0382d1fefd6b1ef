// Package web is the frame around every HTTP route of the server. It finds out
// who calls, refuses what they may not do, bounds what they send, words every
// error alike, and describes the API.
//
// A request passes through: metrics and recovery, the caller, the cross-origin
// check, the rate limit, the route's [Access], its body limit, and its handler.
package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/intake"
)

// Config sets up an [API].
type Config struct {
	DB  *pgxpool.Pool
	Log *slog.Logger
	// PublicURL is where users reach the server. Nil means wherever a request was sent.
	PublicURL      *url.URL
	TrustedProxies throttle.Proxies
	Rates          Rates
	// UploadDir is where bodies are spooled.
	UploadDir string
	// Disk may be nil.
	Disk *disk.Watch
}

// An API holds the routes of one server. Add them all before it serves.
type API struct {
	DB  *pgxpool.Pool
	Log *slog.Logger
	// Metrics is what /metrics shows. Each part registers its own collectors.
	Metrics *prometheus.Registry
	// Disk says whether there is room to store more.
	Disk *disk.Watch

	config      Config
	desk        *intake.Desk
	mux         *http.ServeMux
	huma        huma.API
	origins     *http.CrossOriginProtection
	crossOrigin []string
	dialects    []dialect
	buckets     throttle.Buckets
	requests    *prometheus.HistogramVec
}

// New returns an API with /openapi.json and /metrics.
func New(config Config) (*API, error) {
	a := &API{
		DB:      config.DB,
		Log:     cmp.Or(config.Log, slog.Default()),
		Metrics: prometheus.NewRegistry(),
		Disk:    config.Disk,
		config:  config,
		desk:    intake.New(config.UploadDir, intake.DefaultLimits, config.Disk.Room),
		mux:     http.NewServeMux(),
		origins: http.NewCrossOriginProtection(),
		buckets: throttle.NewBuckets(),
	}
	if u := config.PublicURL; u != nil {
		if err := a.origins.AddTrustedOrigin(u.Scheme + "://" + u.Host); err != nil {
			return nil, err
		}
	}
	a.huma = humago.New(a.mux, humaConfig())
	a.serveOpenAPI()
	a.serveMetrics()
	a.mux.HandleFunc("/v1/", a.noRoute)
	return a, nil
}

// Handle adds a handler that is not part of the JSON API, such as a page or a
// socket. It sees the caller through [From], decides for itself who may come in,
// and can read [DefaultMaxBytes] of a body.
//
// A catch-all must be "/", with no method: "GET /" would clash with "/v1/".
func (a *API) Handle(pattern string, handler http.Handler) {
	a.HandleUpload(pattern, DefaultMaxBytes, handler)
}

// HandleUpload is [API.Handle] with another limit on the body.
func (a *API) HandleUpload(pattern string, maxBytes int64, handler http.Handler) {
	a.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := a.Receive(w, r, maxBytes, handler.ServeHTTP); err != nil {
			a.WriteError(w, r, err)
		}
	})
}

// HandleUnread is [API.Handle] for a handler that calls [API.Receive] itself.
func (a *API) HandleUnread(pattern string, handler http.Handler) { a.mux.Handle(pattern, handler) }

// AllowCrossOrigin lets pages of other origins write to the paths under a
// prefix. Their requests never count as signed in by a cookie.
func (a *API) AllowCrossOrigin(prefix string) {
	a.crossOrigin = append(a.crossOrigin, prefix)
}

// OpenAPI is the description of the routes, to which a part may add by hand.
func (a *API) OpenAPI() *huma.OpenAPI { return a.huma.OpenAPI() }
