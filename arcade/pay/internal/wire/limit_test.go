package wire_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/internal/throttle"
)

// echo answers after a wait, as a route that writes to a chain does.
var echo = wire.Route(func(_ http.ResponseWriter, r *http.Request) (body any, err error) {
	if err = wire.Read(r, &body); err != nil {
		return nil, err
	}
	if body != nil {
		time.Sleep(time.Minute)
	}
	return body, r.Context().Err()
})

func TestEachAddressHasARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := wire.Limit(echo, throttle.Proxies{netip.MustParsePrefix("127.0.0.1/32")}, 1)
		ask := func(peer, forwarded string, want int) {
			t.Helper()
			r, w := httptest.NewRequest("GET", "/", nil), httptest.NewRecorder()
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
		handler := wire.Limit(echo, nil, 1000)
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
	for body, want := range map[string]string{"[1,": "took over 30s", "[1,2]": "[1,2]"} {
		synctest.Test(t, func(t *testing.T) {
			listener, server := make(pipes), &http.Server{Handler: wire.Limit(echo, nil, 1)}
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
