package route_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/internal/throttle"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type plainError struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

type terseError struct {
	Causes int `json:"causes"`
}

type order struct {
	Count int      `json:"count,omitempty" minimum:"1"`
	Names []string `json:"names,omitempty"`
}

// A fixture is a server with two protocols. The second, under /terse, is open to other origins and refuses with 418.
type fixture struct {
	*route.Server
	plain, terse *route.API
	log          bytes.Buffer
}

func newFixture(config route.Config) *fixture {
	f := &fixture{}
	config.Log = slog.New(slog.NewTextHandler(&f.log, nil))
	f.Server = route.NewServer(config)
	f.plain = route.NewAPI(f.Server, route.Protocol{MaxBytes: 100}, func(_ http.Header, failure *route.Failure) (int, plainError) {
		return failure.Status, plainError{failure.Code, failure.Detail}
	})
	open := route.Protocol{Prefix: "/terse", Origins: http.Header{"Access-Control-Allow-Origin": {"*"}}}
	f.terse = route.NewAPI(f.Server, open, func(_ http.Header, failure *route.Failure) (int, terseError) {
		return http.StatusTeapot, terseError{len(failure.Causes)}
	})
	for _, api := range []*route.API{f.plain, f.terse} {
		route.Add(api, route.Op{Pattern: "POST /typed"}, func(_ context.Context, in *route.JSON[order]) (*route.JSON[order], error) { return in, nil })
		route.AddCall(api, route.Op{Pattern: "POST /call"}, func(_ context.Context, _ *route.Call, in order) (order, error) { return in, nil })
		f.Handle(api.Prefix+"/", 0, http.HandlerFunc(f.NoRoute))
	}
	return f
}

func (f *fixture) failWith(path string, fail func() error) {
	route.Add(f.plain, route.Op{Pattern: "GET " + path}, func(context.Context, *route.None) (*route.None, error) { return nil, fail() })
}

func (f *fixture) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	f.ServeHTTP(w, r)
	return w
}

func (f *fixture) send(method, path, body string) *httptest.ResponseRecorder {
	return f.serve(httptest.NewRequest(method, path, strings.NewReader(body)))
}

// expect checks an answer's status and its whole body.
func expect(t *testing.T, w *httptest.ResponseRecorder, want string) {
	t.Helper()
	if got := strings.TrimSpace(fmt.Sprint(w.Code, " ", w.Body)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func expectHeader(t *testing.T, w *httptest.ResponseRecorder, name, want string) {
	t.Helper()
	if got := w.Header().Get(name); got != want {
		t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func TestEachClassOfRefusalHasItsStatus(t *testing.T) {
	f := newFixture(route.Config{})
	for class, status := range []int{422, 400, 401, 403, 404, 409, 410, 413, 408, 429, 503, 507} {
		path := fmt.Sprint("/class", class)
		f.failWith(path, func() error { return fmt.Errorf("wrapped: %w", refusal.Class(class).New("no", "not now")) })
		w := f.send("GET", path, "")
		expect(t, w, fmt.Sprint(status, ` {"code":"no","detail":"not now"}`))
		expectHeader(t, w, "Content-Type", "application/json")
	}
	if f.log.Len() > 0 {
		t.Errorf("a refusal was logged: %s", &f.log)
	}
}

func TestAFaultIsLoggedAndNotTold(t *testing.T) {
	known := errors.New("a library's error")
	f := newFixture(route.Config{Explain: func(_ context.Context, err error) error {
		if errors.Is(err, known) {
			return refusal.Gone.New("gone", "explained")
		}
		return err
	}})
	f.failWith("/fault", func() error { return errors.New("secret one") })
	f.failWith("/panic", func() error { panic("secret two") })
	f.failWith("/known", func() error { return known })
	for path, secret := range map[string]string{"/fault": "secret one", "/panic": "secret two"} {
		expect(t, f.send("GET", path, ""), `500 {"code":"internal","detail":"the server's log has the cause"}`)
		if !strings.Contains(f.log.String(), secret) {
			t.Errorf("the log lacks %q", secret)
		}
	}
	expect(t, f.send("GET", "/known", ""), `410 {"code":"gone","detail":"explained"}`)

	f.log.Reset()
	gone, leave := context.WithCancel(t.Context())
	leave()
	expect(t, f.serve(httptest.NewRequestWithContext(gone, "GET", "/fault", nil)), `499 {"code":"cancelled","detail":""}`)
	if f.log.Len() > 0 {
		t.Errorf("a client that left was logged: %s", &f.log)
	}
}

func TestBodies(t *testing.T) {
	f := newFixture(route.Config{})
	const tooLarge = `413 {"code":"too_large","detail":"the body is over this route's limit of 100 bytes"}`
	for _, c := range []struct{ path, body, want string }{
		{"/typed", "\ufeff{\"count\": 2}", `200 {"count":2}`},
		{"/call", "\ufeff{\"count\": 2}", `200 {"count":2}`},
		{"/typed", "", `400 {"code":"invalid_request","detail":"request body is required"}`},
		{"/call", " ", `200 {}`},
		{"/typed", `{"count": 0}`, `422 {"code":"invalid_request","detail":"body.count: expected number \u003e= 1"}`},
		{"/call", `{"count": 0}`, `422 {"code":"invalid_request","detail":"count: expected number \u003e= 1"}`},
		{"/typed", `{"pasword": "hunter2"}`, `422 {"code":"invalid_request","detail":"body.pasword: unexpected property"}`},
		{"/call", `{"count": 1e30}`, `422 {"code":"invalid_request","detail":"count: cannot be this number 1e30"}`},
		{"/typed", `{`, `400 {"code":"invalid_request","detail":"body: unexpected end of JSON input"}`},
		{"/call", `{`, `422 {"code":"invalid_json","detail":"is not JSON in UTF-8"}`},
		{"/call", "{\"names\": [\"\xff\"]}", `422 {"code":"invalid_json","detail":"is not JSON in UTF-8"}`},
		{"/typed", strings.Repeat(" ", 98) + "{}", `200 {}`},
		{"/typed", strings.Repeat(" ", 99) + "{}", tooLarge},
		{"/call", strings.Repeat(" ", 99) + "{}", tooLarge},
	} {
		expect(t, f.send("POST", c.path, c.body), c.want)
	}
}

func TestABodyOfUnknownLength(t *testing.T) {
	f := newFixture(route.Config{})
	for _, path := range []string{"/typed", "/call"} {
		for want, body := range map[int]io.Reader{
			413: io.MultiReader(strings.NewReader(strings.Repeat(" ", 101))),
			400: iotest.ErrReader(io.ErrUnexpectedEOF),
		} {
			if w := f.serve(httptest.NewRequest("POST", path, body)); w.Code != want {
				t.Errorf("%s: got %d %s, want %d", path, w.Code, w.Body, want)
			}
		}
	}
}

func TestTheDetailHasFiveCausesAndADialectGetsAll(t *testing.T) {
	f := newFixture(route.Config{})
	const body = `{"names": [0, 1, 2, 3, 4, 5, 6]}`
	for _, path := range []string{"/typed", "/call"} {
		if told := f.send("POST", path, body).Body.String(); !strings.Contains(told, "names[4]") || strings.Contains(told, "names[5]") {
			t.Errorf("%s: %s", path, told)
		}
		expect(t, f.send("POST", "/terse"+path, body), `418 {"causes":7}`)
	}
}

func TestAGuardRunsBeforeTheBodyIsRead(t *testing.T) {
	f := newFixture(route.Config{})
	guard := func(*http.Request) (context.Context, error) { return nil, refusal.Forbidden.New("forbidden", "") }
	route.AddCall(f.plain, route.Op{Pattern: "POST /guarded", Guard: guard}, func(context.Context, *route.Call, order) (order, error) {
		t.Error("the handler ran")
		return order{}, nil
	})
	body := strings.NewReader(strings.Repeat("x", 200))
	expect(t, f.serve(httptest.NewRequest("POST", "/guarded", body)), `403 {"code":"forbidden","detail":""}`)
	if body.Len() != 200 {
		t.Error("the body was read")
	}
}

func TestAHandlerMayAnswerForItself(t *testing.T) {
	f := newFixture(route.Config{})
	f.failWith("/elsewhere", func() error {
		return route.Instead(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "pay first", http.StatusPaymentRequired) })
	})
	expect(t, f.send("GET", "/elsewhere", ""), "402 pay first")

	route.AddCall(f.plain, route.Op{Pattern: "PUT /things/{id}"}, func(_ context.Context, c *route.Call, _ json.RawMessage) ([]byte, error) {
		c.Status = http.StatusCreated
		c.Answer.Set("ETag", c.PathValue("id"))
		return c.Sent, nil
	})
	w := f.send("PUT", "/things/7", "[ 1 ]")
	expect(t, w, "201 [ 1 ]")
	expectHeader(t, w, "ETag", "7")
}

func TestAProtocolHoldsUnderItsPrefixAlone(t *testing.T) {
	f := newFixture(route.Config{})
	for _, c := range []struct{ method, path, want, origins string }{
		{"POST", "/terse/call", `200 {}`, "*"},
		{"GET", "/terse/nothing", `418 {"causes":0}`, "*"},
		{"OPTIONS", "/terse/call", `204`, "*"},
		{"POST", "/call", `200 {}`, ""},
		{"GET", "/tersely", `404 {"code":"not_found","detail":"no such route; /openapi.json lists them"}`, ""},
		{"OPTIONS", "/call", `405 {"code":"method_not_allowed","detail":"this route takes POST"}`, ""},
	} {
		w := f.send(c.method, c.path, "")
		expect(t, w, c.want)
		expectHeader(t, w, "Access-Control-Allow-Origin", c.origins)
	}
}

func TestARateLimitSaysWhenToComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f *fixture
		f = newFixture(route.Config{Admit: func(r *http.Request) (context.Context, error) {
			return r.Context(), f.Limit(r.URL.Path, throttle.Rate{PerSecond: 0.1, Burst: 1})
		}})
		expect(t, f.send("POST", "/call", ""), `200 {}`)
		w := f.send("POST", "/call", "")
		expect(t, w, `429 {"code":"rate_limited","detail":"over 0.1 requests a second, after a burst of 1"}`)
		expectHeader(t, w, "Retry-After", "10")

		expect(t, f.send("POST", "/terse/call", ""), `200 {}`)
		w = f.send("POST", "/terse/call", "")
		expect(t, w, `418 {"causes":0}`)
		expectHeader(t, w, "Access-Control-Allow-Origin", "*")

		time.Sleep(10 * time.Second)
		expect(t, f.send("POST", "/call", ""), `200 {}`)
	})
}

func TestRequestsAreCountedByPattern(t *testing.T) {
	f := newFixture(route.Config{})
	f.failWith("/things/{id}", func() error { return refusal.Unknown("thing") })
	f.Handle("GET /metrics", 0, promhttp.HandlerFor(f.Metrics, promhttp.HandlerOpts{}))
	f.send("GET", "/things/1", "")
	f.send("GET", "/things/2", "")
	if got := f.send("GET", "/metrics", "").Body.String(); !strings.Contains(got, `_count{code="404",route="GET /things/{id}"} 2`) {
		t.Error(got)
	}
}

func TestTheDescriptionHasTheProtocolsOwnError(t *testing.T) {
	f := newFixture(route.Config{})
	route.AddCall(f.terse, route.Op{Pattern: "DELETE /things/{id}", Also: []int{202}}, func(context.Context, *route.Call, route.None) (order, error) { return order{}, nil })
	document := f.terse.OpenAPI()
	if _, listed := document.Components.Schemas.Map()["ErrorModel"]; listed {
		t.Error("huma's error is described")
	}
	remove, call := document.Paths["/things/{id}"].Delete, document.Paths["/call"].Post
	schemaOf := func(content map[string]*huma.MediaType) string {
		return strings.TrimPrefix(content["application/json"].Schema.Ref, route.SchemaPrefix)
	}
	got := fmt.Sprintln(remove.Parameters[0].Name, remove.RequestBody, schemaOf(remove.Responses["202"].Content),
		schemaOf(remove.Responses["default"].Content), schemaOf(call.RequestBody.Content))
	if want := "id <nil> Order TerseError Order\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestServeLetsARequestFinish(t *testing.T) {
	server := httptest.NewUnstartedServer(nil) // for its listener
	ctx, stop := context.WithCancel(t.Context())
	listener := &closeSignal{server.Listener, make(chan struct{})}
	ended := make(chan error)
	go func() {
		ended <- route.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			stop()
			<-listener.closed
			w.WriteHeader(http.StatusAccepted)
		}), slog.Default())
	}()
	answer, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	answer.Body.Close()
	if err := <-ended; err != nil || answer.StatusCode != http.StatusAccepted {
		t.Errorf("got %s and %v", answer.Status, err)
	}
}

// A closeSignal says when a server has begun to stop.
type closeSignal struct {
	net.Listener
	closed chan struct{}
}

func (l *closeSignal) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestServeEndsItsSocketsAndWaitsForThem(t *testing.T) {
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	peer := lo.Must(net.Dial("tcp", listener.Addr().String()))
	defer peer.Close()
	fmt.Fprint(peer, "GET / HTTP/1.1\r\nHost: here\r\n\r\n")
	var ended atomic.Bool
	err := route.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _ := lo.Must2(http.NewResponseController(w).Hijack())
		defer conn.Close()
		stop()
		<-r.Context().Done()
		ended.Store(true)
	}), slog.Default())
	if err != nil || !ended.Load() {
		t.Errorf("it returned %v with a socket open", err)
	}
}
