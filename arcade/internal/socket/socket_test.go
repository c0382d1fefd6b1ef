package socket_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var roomy = socket.Limits{FrameBytes: 100, PerSecond: 1000, Burst: 1000}

// pipes is a listener in memory. It has no buffer, and follows a test's own clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// connect returns a peer of serve, and a channel that closes when serve has returned.
func connect(t *testing.T, limits socket.Limits, serve func(context.Context, *socket.Conn)) (*websocket.Conn, <-chan struct{}) {
	listener, ended := make(pipes), make(chan struct{})
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(ended)
		socket.Accept(w, r, limits, serve)
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	near, far := net.Pipe()
	listener <- far
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
	peer, _, err := websocket.Dial(t.Context(), "ws://table.invalid", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = peer.CloseNow()
		<-ended
	})
	return peer, ended
}

// echo is a protocol that sends each frame back, in brackets.
type echo struct{ *socket.Queue }

func newEcho() echo { return echo{socket.NewQueue(0)} }

func (e echo) serve(ctx context.Context, conn *socket.Conn) { conn.Serve(ctx, e.Queue, e) }

func (e echo) Receive(_ context.Context, frame []byte, _ bool) {
	e.Push([]socket.Message{{Payload: frame}}, nil)
}

func (echo) AppendFrame(frame []byte, m socket.Message) []byte {
	return fmt.Appendf(frame, "[%s]", m.Payload)
}

func say(t *testing.T, peer *websocket.Conn, text string) {
	t.Helper()
	if err := peer.Write(t.Context(), websocket.MessageText, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

// expect reads frames. A close frame is spelt as its status and reason.
func expect(t *testing.T, peer *websocket.Conn, frames ...string) {
	t.Helper()
	for _, want := range frames {
		_, got, err := peer.Read(t.Context())
		if closed, ok := errors.AsType[websocket.CloseError](err); ok {
			got = fmt.Appendf(nil, "%d %s", closed.Code, closed.Reason)
		}
		if !strings.HasPrefix(string(got), want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}

func message(text string, view bool) []socket.Message {
	return []socket.Message{{Payload: []byte(text), View: view}}
}

func TestAQueueClosesAfterItsLastMessageWithItsReasonsStatus(t *testing.T) {
	for reason, status := range map[string]string{socket.MatchOver: "1000", socket.ServerShutdown: "1001", "control has ended": "1008"} {
		synctest.Test(t, func(t *testing.T) {
			e := newEcho()
			peer, ended := connect(t, roomy, e.serve)
			say(t, peer, "hello")
			expect(t, peer, "[hello]")
			e.Push(message("last", false), &socket.Closed{Reason: reason})
			e.Push(message("too late", false), nil)
			expect(t, peer, "[last]", status+" "+reason)
			<-ended
		})
	}
}

func TestASlowPeerMissesOnlyStaleViews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEcho()
		peer, _ := connect(t, roomy, e.serve)
		e.Push(message("under way", true), nil)
		synctest.Wait()
		e.Push(message("stale", true), nil)
		e.Push(message("result", false), nil)
		e.Push(message("fresh", true), nil)
		expect(t, peer, "[under way]", "[result]", "[fresh]")
	})
}

func TestViewsAreKeptUpToTheBacklog(t *testing.T) {
	for pushed, want := range map[int]int{3: 3, 4: 1} {
		q := socket.NewQueue(3)
		for range pushed {
			q.Push(message("view", true), nil)
		}
		if got, err := q.Next(t.Context()); len(got) != want {
			t.Errorf("of %d views %d wait, want %d: %v", pushed, len(got), want, err)
		}
	}
}

func TestAPeerThatFallsTooFarBehindIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEcho()
		for range 2048 {
			e.Push(message("result", false), nil)
		}
		peer, _ := connect(t, roomy, e.serve)
		expect(t, peer, "1008 slow-consumer")
	})
}

func TestOnlyAPeerThatAnswersPingsStays(t *testing.T) {
	for _, reads := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			peer, ended := connect(t, roomy, newEcho().serve)
			if reads {
				peer.CloseRead(t.Context())
			}
			select {
			case <-ended:
				if reads {
					t.Error("a peer that answers was dropped")
				}
			case <-time.After(2*socket.Heartbeat + time.Second):
				if !reads {
					t.Error("a silent peer was kept")
				}
			}
		})
	}
}

func TestAFastPeerWaitsOrIsClosed(t *testing.T) {
	for strict, third := range map[bool]string{false: "[3]", true: "1008 over 2 messages a second"} {
		synctest.Test(t, func(t *testing.T) {
			peer, _ := connect(t, socket.Limits{FrameBytes: 100, PerSecond: 2, Burst: 2, Strict: strict}, newEcho().serve)
			began := time.Now()
			for i, want := range []string{"[1]", "[2]", third} {
				say(t, peer, fmt.Sprint(i+1))
				expect(t, peer, want)
			}
			if waited := time.Since(began); !strict && waited != time.Second/2 {
				t.Errorf("the third frame waited %v", waited)
			}
		})
	}
}

func TestALargeFrameCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer, _ := connect(t, roomy, newEcho().serve)
		say(t, peer, strings.Repeat("x", 101))
		expect(t, peer, "1009")
	})
}

func TestAGreetingHasFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer, _ := connect(t, roomy, func(ctx context.Context, conn *socket.Conn) {
			if frame, ok := conn.Greeting(ctx); ok {
				t.Errorf("a silent peer said %q", frame)
			}
		})
		began := time.Now()
		expect(t, peer, "1008 handshake-timeout")
		if waited := time.Since(began); waited != 5*time.Second {
			t.Errorf("it had %v", waited)
		}
	})
}

func TestServingEndsWithItsContextEvenInMidWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		life, stop := context.WithCancel(t.Context())
		e := newEcho()
		_, ended := connect(t, roomy, func(_ context.Context, conn *socket.Conn) { e.serve(life, conn) })
		e.Push(message("never read", false), nil)
		synctest.Wait()
		stop()
		select {
		case <-ended:
		case <-time.After(time.Second):
			t.Error("it still serves")
		}
	})
}

func TestARelayCarriesFramesAndTheReasonForClosing(t *testing.T) {
	e := newEcho()
	owner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.Push(message(r.Header.Get("Via"), false), nil)
		socket.Accept(w, r, roomy, e.serve)
	}))
	defer owner.Close()
	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	relayTo := func(url string) *websocket.Conn {
		peer, _ := connect(t, roomy, func(ctx context.Context, conn *socket.Conn) {
			greeting, _ := conn.Greeting(ctx)
			conn.Relay(ctx, url, http.Header{"Via": {"relay"}}, greeting)
		})
		say(t, peer, "hello")
		return peer
	}

	peer := relayTo(owner.URL)
	expect(t, peer, "[relay]", "[hello]")
	say(t, peer, "move")
	expect(t, peer, "[move]")
	e.Push(nil, &socket.Closed{Reason: socket.MatchOver})
	expect(t, peer, "1000 match-over")
	expect(t, relayTo(gone.URL), "1001 owner-changed")
}
