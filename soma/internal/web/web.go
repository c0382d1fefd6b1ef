// Package web is the ladder's side of the route framework. It finds out who calls,
// refuses what they may not do or see, receives their uploads, and words errors as
// the ladder's API does. Package route does the rest.
//
// A request passes through: the cross-origin check, the caller, the rate limit,
// the route's [auth.Access], the season in its path, its body, and its handler.
package web

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/client"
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
	*route.Server
	DB *pgxpool.Pool
	// Disk says whether there is room to store more.
	Disk *disk.Watch

	config  Config
	ladder  *route.API
	desk    *intake.Desk
	origins *http.CrossOriginProtection
}

// New returns an API with /openapi.json and /metrics.
func New(config Config) (*API, error) {
	a := &API{
		DB:      config.DB,
		Disk:    config.Disk,
		config:  config,
		desk:    intake.New(config.UploadDir, intake.DefaultLimits, config.Disk.Room),
		origins: http.NewCrossOriginProtection(),
	}
	if u := config.PublicURL; u != nil {
		if err := a.origins.AddTrustedOrigin(u.Scheme + "://" + u.Host); err != nil {
			return nil, err
		}
	}
	a.Server = route.NewServer(route.Config{Log: config.Log, Admit: a.admit, Receive: a.Receive, Explain: a.explain})
	a.ladder = route.NewAPI(a.Server, protocol(), word)
	a.serveOpenAPI()
	a.serveMetrics()
	a.Mux.HandleFunc("/v1/", a.NoRoute)
	return a, nil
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
		func(context.Context, *route.None) (*route.JSON[json.RawMessage], error) {
			return route.Reply(document())
		})
}
