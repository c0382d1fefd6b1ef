package web

import (
	"context"
	"net/http"
	"time"

	"github.com/rung-ladder/rung/soma/client"
)

type health struct {
	Status int
	Body   client.Health
}

// ServeHealth adds /healthz. It answers 503 only without the database: a server
// that has a cartridge in quarantine still serves the others.
func (a *API) ServeHealth(quarantined func() []client.Quarantine) {
	Route(a, Op{Pattern: "GET /healthz", ID: "get-health", Summary: "Whether this server can serve", Tag: "Operations",
		Access: Public, Also: []int{http.StatusServiceUnavailable}},
		func(ctx context.Context, _ *None) (*health, error) {
			ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
			defer cancel()
			out := &health{http.StatusOK, client.Health{Status: "ok", Quarantined: append([]client.Quarantine{}, quarantined()...)}}
			switch {
			case a.DB.Ping(ctx) != nil:
				out.Status, out.Body.Status, out.Body.Detail = http.StatusServiceUnavailable, "down", "the database does not answer"
			case len(out.Body.Quarantined) > 0:
				out.Body.Status, out.Body.Detail = "degraded", "a cartridge is in quarantine"
			}
			return out, nil
		})
}
