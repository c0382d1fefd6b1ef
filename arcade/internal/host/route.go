package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httputil"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/soma/storage"
)

// An Op describes a route.
type Op struct {
	// Pattern is a method and a path under the prefix.
	Pattern, Summary string
	// Scope is what the caller's token needs, AnyScope, or "" if anyone may call.
	Scope string
	// Status defaults to 200.
	Status int
	// Header is one that the route needs, and Query lists its parameters.
	Header string
	Query  []string
	// Stores says that what the route makes counts toward the caller's storage quota.
	Stores bool
}

// AnyScope asks only that the caller be someone.
const AnyScope = "*"

// None is the body of a request that has none, or an empty object.
type None struct{}

// A Call is a request to a route.
type Call struct {
	*http.Request
	// Actor's ID is "" for a caller with no token.
	Actor arcade.Actor
	// Status and Answer, the answer's headers, may be changed.
	Status int
	Answer http.Header
}

// Route adds a JSON route, with its place in the OpenAPI document. The body is
// checked against In's schema. A handler that fails with a [*live.Elsewhere] has
// its request passed to that node.
func Route[In, Out any](s *Server, op Op, handle func(context.Context, *Call, In) (Out, error)) {
	op.Status = cmp.Or(op.Status, http.StatusOK)
	schema := s.describeRoute(op, reflect.TypeFor[In](), reflect.TypeFor[Out]())
	method, path, _ := strings.Cut(op.Pattern, " ")
	s.mux.HandleFunc(method+" "+Prefix+path, func(w http.ResponseWriter, r *http.Request) {
		call := &Call{Request: r, Status: op.Status, Answer: w.Header()}
		var in In
		var out Out
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, arcade.MaxFrameBytes))
		if err != nil && !errors.As(err, new(*http.MaxBytesError)) {
			err = arcade.Refuse(400, "INVALID_REQUEST", "The body did not arrive whole.")
		}
		if err == nil {
			call.Actor, err = s.Authorize(r, op.Scope)
		}
		if text := bytes.TrimSpace(userfile.Text(body)); err == nil && method != http.MethodGet {
			if len(text) == 0 {
				text = []byte("{}")
			}
			err = s.parse(text, schema, &in)
		}
		if err == nil && op.Stores {
			err = storage.Check(r.Context(), s.api.DB, call.Actor.ID, len(body))
		}
		if err == nil {
			out, err = handle(r.Context(), call, in)
		}
		if elsewhere, ok := errors.AsType[*live.Elsewhere](err); ok {
			s.forward(w, r, body, elsewhere.URL)
		} else if err != nil {
			s.refuse(w, r, err)
		} else {
			answer(w, call.Status, arcade.NewID("req"), out)
		}
	})
}

func answer(w http.ResponseWriter, status int, requestID string, body any) {
	w.Header().Set("X-Request-Id", requestID)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

// refuse words any error as a Problem.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	var problem arcade.Problem
	if own, ok := errors.AsType[*arcade.Problem](err); ok {
		problem = *own
	} else {
		general := s.api.Refusal(r.Context(), err)
		codes := map[int]string{
			401: "AUTHENTICATION_REQUIRED", 403: "AUTHORIZATION_DENIED", 404: "NOT_FOUND", 409: "CONFLICT",
			429: "RATE_LIMITED", 500: "INTERNAL_ERROR", 503: "SERVICE_UNAVAILABLE", 507: "SERVICE_UNAVAILABLE",
		}
		problem = *arcade.Refuse(general.Status, cmp.Or(codes[general.Status], "INVALID_REQUEST"), "%s", cmp.Or(general.Detail, general.Code))
		if general.RetryAt != nil {
			problem.RetryAfterSeconds = max(1, int(math.Ceil(time.Until(*general.RetryAt).Seconds())))
		}
	}
	problem.RequestID = arcade.NewID("req")
	allowOrigins(w.Header())
	if problem.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(problem.RetryAfterSeconds))
	}
	answer(w, problem.Status, problem.RequestID, problem)
}

func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	s.refuse(w, r, arcade.Refuse(404, "NOT_FOUND", "There is no such route; %s/openapi.json lists them.", Prefix))
}

// forwardedHeader marks a request that one node has passed to another, which will not pass it on.
const forwardedHeader = "Rung-Forwarded"

func forwarded(r *http.Request) bool { return r.Header.Get(forwardedHeader) != "" }

func errOwnerAway() error {
	return arcade.Refuse(503, "SERVICE_UNAVAILABLE", "The node that owns this match cannot be reached. Another will take over; try again.")
}

type pageCookie struct{}

// ForPage returns a page's request, made so that the calls which it makes in
// process are still its user's when they are passed to another node.
func ForPage(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), pageCookie{}, r.Header.Get("Cookie")))
}

// forward passes a request to the node that owns its match, which checks the caller again.
func (s *Server) forward(w http.ResponseWriter, r *http.Request, body []byte, node string) {
	target, err := url.Parse(node)
	if err != nil || forwarded(r) {
		s.refuse(w, r, errOwnerAway())
		return
	}
	clear(w.Header())
	caller := auth.From(r.Context())
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(target)
			p.Out.Host, p.Out.Body, p.Out.ContentLength = r.Host, io.NopCloser(bytes.NewReader(body)), int64(len(body))
			p.Out.Header.Set(forwardedHeader, "1")
			if cookie, ok := r.Context().Value(pageCookie{}).(string); ok && caller.SignedIn() {
				p.Out.Header.Set("Cookie", cookie)
			}
			p.Out.Header.Set("X-Forwarded-For", caller.Addr.String())
			p.Out.Header.Set("X-Forwarded-Proto", strings.Split(caller.BaseURL, ":")[0])
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { s.refuse(w, r, errOwnerAway()) },
	}
	proxy.ServeHTTP(w, r)
}

func (c *Call) baseURL() string { return auth.From(c.Context()).BaseURL + Prefix }

// IdempotencyKey returns the header that a creating route needs.
func (c *Call) IdempotencyKey() (string, error) {
	key := c.Header.Get("Idempotency-Key")
	switch {
	case key == "":
		return "", arcade.Refuse(428, "IDEMPOTENCY_KEY_REQUIRED", "Send an Idempotency-Key header, so that a retry makes nothing twice.")
	case len(c.Actor.ID)+1+len(key) < 8 || len(key) > 200 || slices.ContainsFunc([]byte(key), func(b byte) bool { return b > '~' }):
		return "", arcade.Refuse(400, "INVALID_REQUEST", "An Idempotency-Key has 8 to 200 ASCII characters.")
	}
	return key, nil
}

// revision reads If-Match, bare or quoted.
func (c *Call) revision() (int, error) {
	revision, err := strconv.Atoi(strings.Trim(strings.TrimPrefix(c.Header.Get("If-Match"), "W/"), `"`))
	if err != nil {
		return 0, arcade.Refuse(428, "INVALID_REQUEST", "Send the project's revision number as If-Match.")
	}
	return revision, nil
}

// Number reads a whole number from 0 up, which is 0 if absent.
func Number(name, text string) (int, error) {
	n, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 31)
	if err != nil {
		return 0, arcade.Invalid(arcade.Violation{Field: name, Code: "invalid", Message: "must be a whole number from 0 up"})
	}
	return int(n), nil
}
