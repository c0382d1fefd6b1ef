package wire_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/throttle"
)

// echo answers a body after a wait, as a route that writes to a chain does.
func echo(t *testing.T, perSecond int, trusted ...string) *wire.Server {
	proxies, err := throttle.ParseProxies(trusted)
	if err != nil {
		t.Fatal(err)
	}
	server := wire.NewServer(t.Context(), proxies, perSecond)
	server.Add("POST /", func(c *route.Call) (body any, err error) {
		if err = wire.Decode(c.Sent, &body); body != nil {
			time.Sleep(time.Minute)
		}
		return body, cmp.Or(err, c.Context().Err())
	})
	return server
}

func TestTheDialect(t *testing.T) {
	server := echo(t, 100)
	for path, err := range map[string]error{
		"/forbidden": refusal.Forbidden.New("forbidden", "only the host may"),
		"/fault":     errors.New("https://node.invalid/secret is down"),
		"/busy":      refusal.Unavailable.New("busy", "the sandbox is busy"),
		"/priced":    x402.Ask("url", "a seat", x402.Price{}, "pay first"),
		"/exact":     nil,
	} {
		server.Add("POST "+path, func(*route.Call) (any, error) { return json.RawMessage(`{"b":"<","a":1}`), err })
	}
	for _, c := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"POST", "/exact", "", 200, `{"b":"<","a":1}`},
		{"POST", "/forbidden", "", 400, `{"error":"only the host may"}`},
		{"POST", "/", "{\n \"a\": ?}", 400, `{"error":"body:2:7: not JSON`},
		{"POST", "/exact", "ignored, as settle's is", 200, `{"b":"<","a":1}`},
		{"POST", "/exact", strings.Repeat(" ", wire.MaxBodyBytes+1), 400, `{"error":"the body is over`},
		{"POST", "/fault", "", 503, `{"error":"the chain or the database did not answer`},
		{"POST", "/busy", "", 503, `{"error":"the chain or the database did not answer`},
		{"POST", "/priced", "", 402, `{"x402Version":2,"error":"pay first"`},
		{"OPTIONS", "/exact", "", 204, ""},
	} {
		w := httptest.NewRecorder()
		server.ServeHTTP(w, httptest.NewRequest(c.method, c.path, strings.NewReader(c.body)))
		asksPayment := w.Header().Get(x402.HeaderRequired) != ""
		if w.Code != c.status || !strings.HasPrefix(w.Body.String(), c.want) || w.Header().Get("Access-Control-Allow-Origin") != "*" || asksPayment != (c.status == 402) {
			t.Errorf("%s %s: %d %v %s, want %d %s", c.method, c.path, w.Code, w.Header(), w.Body, c.status, c.want)
		}
	}
}

func TestEachAddressHasARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := echo(t, 1, "127.0.0.1")
		ask := func(peer, forwarded string, want int) {
			t.Helper()
			r, w := httptest.NewRequest("POST", "/", nil), httptest.NewRecorder()
			r.RemoteAddr = peer + ":1234"
			r.Header.Set("X-Forwarded-For", forwarded)
			if handler.ServeHTTP(w, r); w.Code != want || (w.Header().Get("Retry-After") != "") != (want == 429) {
				t.Errorf("%s for %s: %d %v %s, want %d", peer, forwarded, w.Code, w.Header(), w.Body, want)
			}
		}
		for range 6 {
			ask("127.0.0.1", "192.0.2.1", 200)
		}
		ask("127.0.0.1", "192.0.2.1", 429)
		ask("192.0.2.1", "192.0.2.9", 429) // Only a proxy is believed.
		ask("127.0.0.1", "192.0.2.2", 200)
		time.Sleep(time.Second)
		ask("127.0.0.1", "192.0.2.1", 200)
	})
}

func TestAnAddressHoldsOnlySoMuchOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := echo(t, 1000)
		ask := func() int {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, httptest.NewRequest("POST", "/", strings.NewReader("1")))
			return w.Code
		}
		for range 256 {
			go ask()
		}
		synctest.Wait()
		if code := ask(); code != 429 {
			t.Errorf("with 256 open: %d, want 429", code)
		}
		time.Sleep(2 * time.Minute)
		if code := ask(); code != 200 {
			t.Errorf("with none open: %d, want 200", code)
		}
	})
}

// pipes is a listener in memory, whose deadlines follow the test's clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestOnlyTheBodyHasADeadline(t *testing.T) {
	for body, want := range map[string]string{"[1,": "did not arrive whole", "[1,2]": "[1,2]"} {
		synctest.Test(t, func(t *testing.T) {
			listener, server := make(pipes), &http.Server{Handler: echo(t, 1)}
			defer server.Close()
			go func() { _ = server.Serve(listener) }()
			near, far := net.Pipe()
			defer near.Close()
			listener <- far
			fmt.Fprint(near, "POST / HTTP/1.1\r\nHost: pay\r\nContent-Length: 5\r\n\r\n", body)
			resp, err := http.ReadResponse(bufio.NewReader(near), nil)
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			if got, _ := io.ReadAll(resp.Body); !strings.Contains(string(got), want) {
				t.Errorf("%s was answered %s, want %s", body, got, want)
			}
		})
	}
}
