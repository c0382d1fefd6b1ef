package web

import (
	"context"
	"log/slog"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
)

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
	Route(a, Op{Access: auth.Public, Op: route.Op{Pattern: "GET /metrics", ID: "get-metrics", Summary: "Metrics for Prometheus", Tag: "Operations", Produces: []string{"text/plain"}}},
		func(context.Context, *route.None) (*huma.StreamResponse, error) {
			return &huma.StreamResponse{Body: func(hc huma.Context) {
				r, w := humago.Unwrap(hc)
				metrics.ServeHTTP(w, r)
			}}, nil
		})
}
