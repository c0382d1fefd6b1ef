package web

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/felixge/httpsnoop"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
)

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, route := a.mux.Handler(r)
	served := httpsnoop.CaptureMetricsFn(w, func(w http.ResponseWriter) {
		defer a.recoverPanic(w, r)
		h := w.Header()
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		// Most answers depend on who asks. A handler may allow more.
		h.Set("Cache-Control", "private, no-cache")

		caller, err := a.admit(r)
		if err != nil {
			a.WriteError(w, r, err)
			return
		}
		a.mux.ServeHTTP(w, r.WithContext(auth.As(r.Context(), caller)))
	})
	a.requests.WithLabelValues(route, strconv.Itoa(served.Code)).Observe(served.Duration.Seconds())
}

// admit finds out who calls, and whether they may call now.
func (a *API) admit(r *http.Request) (auth.Caller, error) {
	addr, base := a.config.TrustedProxies.Client(r), a.base(r)
	visit := auth.Caller{Addr: addr, BaseURL: base, UserAgent: r.UserAgent()}

	secret, from := credential(r)
	// A browser adds a cookie by itself, but never a Bearer token.
	if from != auth.InHeader && a.origins.Check(asWrite(r)) != nil {
		if !slices.ContainsFunc(a.crossOrigin, func(prefix string) bool { return strings.HasPrefix(r.URL.Path, prefix) }) {
			return visit, refusal.Forbidden.New("cross_origin", "a page of another origin may not write here")
		}
		from = auth.Nowhere
	}
	caller, err := a.authenticate(auth.As(r.Context(), visit), secret, from)
	if err != nil {
		return caller, err
	}
	return caller, a.charge(caller, r.Method)
}

// asWrite makes the opening of a socket, which is a GET, count as a write.
func asWrite(r *http.Request) *http.Request {
	if r.Header.Get("Upgrade") == "" {
		return r
	}
	write := *r
	write.Method = http.MethodPost
	return &write
}

func (a *API) recoverPanic(w http.ResponseWriter, r *http.Request) {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		a.WriteError(w, r, fmt.Errorf("panic in %s %q: %v\n%s", r.Method, r.URL.Path, cause, debug.Stack()))
	}
}
