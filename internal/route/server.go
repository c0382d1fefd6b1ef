// Package route is the one way in which Rung answers HTTP. It bounds what a caller
// sends, checks it against a schema, describes the routes in OpenAPI, counts requests,
// and turns every error into a status. It knows no account, season or database.
//
// A [Server] serves one or more [API]s, each of which words errors as its protocol does.
// A request passes through: metrics and recovery, [Config.Admit], the route's
// [Op.Guard], its body limit, its schema, and its handler.
package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/throttle"
)

// Config sets up a [Server]. Every field may be nil.
type Config struct {
	// Log is told of the server's own faults. Default [slog.Default].
	Log *slog.Logger
	// Admit sees each request before it is routed. It refuses it, or returns its context from then on.
	Admit func(*http.Request) (context.Context, error)
	// Receive takes a body in, and calls next or returns why not. By default it only applies [Bound].
	Receive func(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error
	// Explain sees each error that is no refusal. It returns a refusal or a
	// [*Failure] if the caller may be told the cause, and else err.
	Explain func(ctx context.Context, err error) error
}

// A Server holds the routes of one process. Add them all before it serves.
type Server struct {
	// Log is [Config.Log].
	Log *slog.Logger
	// Metrics has the time that each route takes. Others may register their own collectors.
	Metrics *prometheus.Registry
	// Mux has the routes. A request that is given to it directly is neither admitted nor counted.
	Mux *http.ServeMux

	config   Config
	apis     []*API
	buckets  throttle.Buckets
	requests *prometheus.HistogramVec
}

// NewServer returns a server with no routes. It needs an API with no prefix, to word its errors.
func NewServer(config Config) *Server {
	if config.Admit == nil {
		config.Admit = func(r *http.Request) (context.Context, error) { return r.Context(), nil }
	}
	if config.Receive == nil {
		config.Receive = receiveBounded
	}
	s := &Server{
		Log:     cmp.Or(config.Log, slog.Default()),
		Metrics: prometheus.NewRegistry(),
		Mux:     http.NewServeMux(),
		config:  config,
		buckets: throttle.NewBuckets(),
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "rung_http_request_duration_seconds",
			Help:    "Time to answer a request, by the route's pattern and the status.",
			Buckets: []float64{.005, .025, .1, .5, 2.5, 10},
		}, []string{"route", "code"}),
	}
	s.Metrics.MustRegister(s.requests)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, pattern := s.Mux.Handler(r)
	served := httpsnoop.CaptureMetricsFn(w, func(w http.ResponseWriter) {
		defer s.recoverPanic(w, r)
		h := w.Header()
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		// Most answers depend on who asks. A handler may allow more.
		h.Set("Cache-Control", "private, no-cache")

		ctx, err := s.config.Admit(r)
		if err != nil {
			s.Refuse(w, r, err)
			return
		}
		s.Mux.ServeHTTP(w, r.WithContext(ctx))
	})
	s.requests.WithLabelValues(pattern, strconv.Itoa(served.Code)).Observe(served.Duration.Seconds())
}

func (s *Server) recoverPanic(w http.ResponseWriter, r *http.Request) {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		s.Refuse(w, r, fmt.Errorf("panic in %s %q: %v\n%s", r.Method, r.URL.Path, cause, debug.Stack()))
	}
}

// Handle adds a handler that no API describes, such as a file or a socket. It
// decides for itself who may come in, and can read maxBytes of a body.
func (s *Server) Handle(pattern string, maxBytes int64, handler http.Handler) {
	s.Mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if s.APIOf(r).allowOrigins(w) && r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
		} else if err := s.config.Receive(w, r, maxBytes, handler.ServeHTTP); err != nil {
			s.Refuse(w, r, err)
		}
	})
}

// Limit charges one request to a key's bucket, and refuses it if that is empty. Each process keeps its own buckets.
func (s *Server) Limit(key string, rate throttle.Rate) error {
	if wait, ok := s.buckets.Take(key, rate); !ok {
		return refusal.TooMany.Until(time.Now().Add(wait), "rate_limited", "over %v", rate)
	}
	return nil
}

// drainTime is how long requests under way get to finish once a server stops.
const drainTime = 20 * time.Second

// goodbyeTime is how long sockets then get to tell their peers why they close.
const goodbyeTime = 2 * time.Second

// Serve answers on listener until ctx ends, and then lets the requests under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	// net/http neither ends nor waits for a handler that has taken over its connection.
	var handlers sync.WaitGroup
	requests, endRequests := context.WithCancel(context.Background())
	defer endRequests()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handlers.Add(1)
			defer handlers.Done()
			handler.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	defer func() { <-ended }()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close()
	}
	defer time.AfterFunc(goodbyeTime, endRequests).Stop()
	handlers.Wait()
	return nil
}
