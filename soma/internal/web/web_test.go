package web_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/intake"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A frame is an API with no ladder behind it, and the callers of testdata/callers.sql.
type frame struct {
	*web.API
	t *testing.T
}

func newFrame(t *testing.T, settings config.Server) frame {
	t.Parallel()
	pool := storetest.New(t).Pool
	must(pool.Exec(t.Context(), string(must(os.ReadFile("testdata/callers.sql")))))
	settings.UploadDir, settings.Rates.Off = t.TempDir(), settings.Rates == config.Rates{}
	return frame{must(web.New(pool, slog.New(slog.DiscardHandler), settings)), t}
}

// add adds a route that answers with the caller's handle, or with err.
func (f frame) add(pattern string, access auth.Access, err error) {
	web.Route(f.API, web.Op{Access: access, Op: route.Op{Pattern: pattern}}, func(ctx context.Context, _ *route.None) (string, error) {
		return auth.From(ctx).Handle, err
	})
}

func (f frame) send(method, path string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, path, body), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	f.ServeHTTP(w, r)
	return w
}

// expect checks how an answer's status and body start.
func (f frame) expect(what string, w *httptest.ResponseRecorder, want string) {
	f.t.Helper()
	if got := fmt.Sprint(w.Code, " ", w.Body); !strings.HasPrefix(got, want) {
		f.t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func bearer(secret string) []string { return []string{"Authorization", "Bearer " + secret} }
func cookie(secret string) []string { return []string{"Cookie", client.SessionCookie + "=" + secret} }

func TestEachAccessAsEachCaller(t *testing.T) {
	f := newFrame(t, config.Server{})
	levels := []auth.Access{auth.Public, auth.Reader, auth.Submitter, auth.InPerson, auth.SeasonAdmin, auth.Admin}
	for _, access := range levels {
		f.add("GET /v1/"+string(access), access, nil)
	}
	for _, c := range []struct {
		headers []string
		want    string
	}{
		{nil, "[200 401 401 401 401 401]"},
		{[]string{"Authorization", "Basic a-proxy's-own"}, "[200 401 401 401 401 401]"},
		{cookie("expired"), "[200 401 401 401 401 401]"},
		{bearer("expired"), "[401 401 401 401 401 401]"},
		{bearer("suspended"), "[401 401 401 401 401 401]"},
		{bearer("reset link"), "[401 401 401 401 401 401]"},
		{bearer("access key"), "[401 401 401 401 401 401]"},
		{bearer("read token"), "[200 200 403 403 403 403]"},
		{bearer("admin's submit token"), "[200 200 200 403 403 403]"},
		{bearer("admin token"), "[200 200 403 403 200 200]"},
		{cookie("student"), "[200 200 200 200 403 403]"},
		{cookie("teacher"), "[200 200 200 200 200 403]"},
		{cookie("admin"), "[200 200 200 200 200 200]"},
	} {
		var got []int
		for _, access := range levels {
			w := f.send("GET", "/v1/"+string(access), nil, c.headers...)
			got = append(got, w.Code)
			if challenged := w.Header().Get("WWW-Authenticate") == "Bearer"; challenged != (w.Code == 401) {
				t.Errorf("%v: %d has the challenge: %v", c.headers, w.Code, challenged)
			}
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%v: got %v, want %s", c.headers, got, c.want)
		}
	}
}

func TestAnAccessKeySignsNobodyIn(t *testing.T) {
	f := newFrame(t, config.Server{})
	for secret, actor := range map[string]string{"access key": "hers", "outsider's key": "jwt:someone"} {
		if c := must(f.Authenticate(t.Context(), secret)); c.SignedIn() || c.Key == nil || c.Key.Actor != actor {
			t.Errorf("%s: %+v", secret, c)
		}
	}
	if c := must(f.Authenticate(t.Context(), "suspended key")); c.Key != nil {
		t.Errorf("the key of a suspended account: %+v", c.Key)
	}
}

func TestAPrivateSeasonDoesNotExistForOutsiders(t *testing.T) {
	f := newFrame(t, config.Server{})
	f.add("GET "+web.SeasonPath, auth.Public, nil)
	f.add("PUT "+web.SeasonPath, auth.SeasonAdmin, nil)
	const unknown = `404 {"error":"unknown_season"`
	for _, c := range []struct{ method, slug, who, want string }{
		{"GET", "open", "", `200 ""`},
		{"GET", "course", "", unknown},
		{"GET", "nothing", "admin", unknown},
		{"GET", "course", "student", `200 "student"`},
		{"GET", "secret", "teacher", unknown},
		{"PUT", "course", "student", `403`},
		{"PUT", "course", "teacher", `200 "teacher"`},
		{"PUT", "open", "teacher", `403 {"error":"forbidden","detail":"only an admin of this season`},
		{"PUT", "secret", "admin", `200 "admin"`},
	} {
		f.expect(fmt.Sprint(c), f.send(c.method, "/v1/games/go/seasons/"+c.slug, nil, cookie(c.who)...), c.want)
	}
}

func TestOtherOriginsCannotWriteWithACookie(t *testing.T) {
	f := newFrame(t, config.Server{})
	f.add("POST /v1/write", auth.Public, nil)
	f.add("GET /v1/read", auth.Public, nil)
	open := route.NewAPI(f.Server, route.Protocol{Prefix: "/open", Origins: http.Header{}}, func(http.Header, *route.Failure) (int, string) { return 400, "" })
	route.AddCall(open, route.Op{Pattern: "POST /write"}, func(ctx context.Context, _ *route.Call, _ route.None) (string, error) {
		return auth.From(ctx).Handle, nil
	})
	const in, out = `200 "student"`, `403 {"error":"cross_origin"`
	for _, c := range []struct {
		method, path string
		headers      []string
		want         string
	}{
		{"POST", "/v1/write", []string{"Sec-Fetch-Site", "same-origin"}, in},
		{"POST", "/v1/write", []string{"Origin", "http://example.com"}, in},
		{"POST", "/v1/write", []string{"Sec-Fetch-Site", "cross-site"}, out},
		{"POST", "/v1/write", []string{"Sec-Fetch-Site", "same-site"}, out},
		{"POST", "/v1/write", []string{"Origin", "https://elsewhere.invalid"}, out},
		{"POST", "/v1/write", []string{"Origin", "null"}, out},
		{"POST", "/v1/write", append(bearer("student"), "Sec-Fetch-Site", "cross-site"), in},
		{"GET", "/v1/read", []string{"Sec-Fetch-Site", "cross-site"}, in},
		{"GET", "/v1/read", []string{"Sec-Fetch-Site", "cross-site", "Upgrade", "websocket"}, out},
		{"POST", "/open/write", []string{"Sec-Fetch-Site", "same-origin"}, in},
		{"POST", "/open/write", []string{"Sec-Fetch-Site", "cross-site"}, `200 ""`},
	} {
		f.expect(fmt.Sprint(c), f.send(c.method, c.path, nil, append(c.headers, cookie("student")...)...), c.want)
	}
	f.expect("a visitor", f.send("POST", "/v1/write", nil, "Sec-Fetch-Site", "cross-site"), out)
}

func TestRatesAreByAddressOrByAccount(t *testing.T) {
	once := throttle.Rate{PerSecond: 0.001, Burst: 1}
	f := newFrame(t, config.Server{
		Rates:          config.Rates{Anonymous: once, Reads: once, Writes: once},
		TrustedProxies: []string{"192.0.2.1"}, // httptest's peer
	})
	f.add("GET /v1/it", auth.Public, nil)
	f.add("POST /v1/it", auth.Public, nil)
	for _, c := range []struct{ method, from, who, want string }{
		{"GET", "198.51.100.1", "", "200"}, {"POST", "198.51.100.1", "", "429"}, {"GET", "198.51.100.2", "", "200"},
		{"GET", "2001:db8::1", "", "200"}, {"GET", "2001:db8::2", "", "429"},
		{"GET", "198.51.100.1", "student", "200"}, {"GET", "198.51.100.3", "student", "429"},
		{"POST", "198.51.100.1", "student", "200"}, {"POST", "198.51.100.1", "student", "429"},
		{"GET", "198.51.100.1", "teacher", "200"},
		{"GET", "198.51.100.1", "admin", "200"}, {"GET", "198.51.100.1", "admin", "200"},
	} {
		w := f.send(c.method, "/v1/it", nil, append(cookie(c.who), "X-Forwarded-For", c.from)...)
		f.expect(fmt.Sprint(c), w, c.want)
		if saysWhen := strings.Contains(w.Body.String(), "retry_at"); saysWhen != (w.Code == 429) {
			t.Errorf("%v: %s", c, w.Body)
		}
	}
}

func TestWhatACallerIsToldOfAnError(t *testing.T) {
	f := newFrame(t, config.Server{})
	for i, c := range []struct {
		err  error
		want string
	}{
		{pgx.ErrNoRows, `404 {"error":"not_found"}`},
		{&pgconn.PgError{SeverityUnlocalized: "ERROR", Code: "22021"}, `422 {"error":"invalid_request","detail":"text must be UTF-8`},
		{&pgconn.PgError{SeverityUnlocalized: "ERROR", Code: "57P01"}, `503 {"error":"unavailable","detail":"the database is away or busy; try again","retry_at":`},
		{&pgconn.PgError{SeverityUnlocalized: "ERROR", Code: "42601", Message: "our own mistake"}, `500 {"error":"internal","detail":"the server's log has the cause"}`},
		{fmt.Errorf("/secret/path: %w", syscall.ENOSPC), `507 {"error":"disk_full","detail":"the server's disk is full, so`},
		{&client.Error{Status: 409, Code: "taken", Detail: "passed on"}, `409 {"error":"taken","detail":"passed on"}`},
		{arcade.Refuse(428, "NEEDS_KEY", "passed on"), `428 {"error":"needs_key","detail":"passed on"}`},
	} {
		path := fmt.Sprint("/v1/error", i)
		f.add("GET "+path, auth.Public, c.err)
		f.expect(c.err.Error(), f.send("GET", path, nil), c.want)
	}
	f.expect("no route", f.send("GET", "/v1/nothing", nil), `404 {"error":"not_found"`)
	f.expect("no such method", f.send("PUT", "/v1/error0", nil), `405 {"error":"method_not_allowed"`)
}

// A page that was sent files hands one on to a route, in process. No other call gets any.
func TestFilesGoWhereTheyAreHanded(t *testing.T) {
	f := newFrame(t, config.Server{})
	web.Route(f.API, web.Op{Access: auth.Reader, Op: route.Op{Pattern: "POST /v1/submissions"}}, func(_ context.Context, in *struct {
		web.Upload
		RawBody multipart.Form
	}) (client.Version, error) {
		var got client.Version
		for _, file := range in.Files() {
			got.Note += string(must(file.Bytes()))
		}
		return got, nil
	})
	f.Handle("POST /page", 1000, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, files := range [][]intake.File{web.FilesOf(r)[1:], nil} {
			fmt.Fprintf(w, "(%s)", must(f.ClientFor(r, files...).Submit(r.Context(), client.Submission{})).Note)
		}
	}))
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, name := range []string{"first", "second"} {
		must(io.WriteString(must(form.CreateFormFile("files", name)), name))
	}
	must(0, form.Close())
	headers := append(cookie("student"), "Content-Type", form.FormDataContentType())
	f.expect("through a page", f.send("POST", "/page", bytes.NewReader(body.Bytes()), headers...), "200 (second)()")
	if w := f.send("POST", "/v1/submissions", &body, headers...); !strings.Contains(w.Body.String(), `"firstsecond"`) {
		t.Errorf("directly: %s", w.Body)
	}
}

func TestAPagesCallsCarryItsCookieOnlyIfThatSignedItIn(t *testing.T) {
	f := newFrame(t, config.Server{})
	f.Handle("GET /v1/me", 0, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"handle": %q}`, r.Header.Get("Cookie"))
	}))
	f.Handle("GET /page", 0, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "(%s)", must(f.ClientFor(r).Me(r.Context())).Handle)
	}))
	f.expect("signed in", f.send("GET", "/page", nil, cookie("student")...), "200 ("+client.SessionCookie+"=student)")
	f.expect("signed out", f.send("GET", "/page", nil, cookie("expired")...), "200 ()")
}
