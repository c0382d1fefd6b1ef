package account_test

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// must returns v, and ends the test with a trace that names the line if err is not nil.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type answer struct {
	status int
	header http.Header
	body   string
}

// request sends one request with a Bearer token, if there is one, and follows no redirect.
func request(t *testing.T, method, url, token, body string, headers ...string) answer {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Add(headers[i], headers[i+1])
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return answer{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t *testing.T, err error, code string) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Code != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

func failure[T any](_ T, err error) error { return err }

// startEmpty starts a server with no game and no worker.
func startEmpty(t *testing.T, configure func(*config.File)) *somatest.Ladder {
	return somatest.Start(t, somatest.Options{NoWorker: true, Configure: configure})
}

func signUp(t *testing.T, l *somatest.Ladder, handle string) client.SignedIn {
	return must(l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: handle, Password: somatest.Password}}))
}

func holding(l *somatest.Ladder, token string) *client.Client {
	return client.New(l.URL, client.Options{Token: token})
}

func tokenIn(link string) string { return must(url.Parse(link)).Query().Get("token") }
