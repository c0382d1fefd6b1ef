// Package socket is the session server of live play, free and paid. It accepts a
// WebSocket, limits what comes in, queues what goes out, pings and closes. A
// protocol gives it only the meaning and the spelling of its frames.
package socket

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/rung-ladder/rung/internal/wait"
)

const (
	// Heartbeat is how often a peer is pinged, and how long it has to answer.
	Heartbeat    = 15 * time.Second
	greetingTime = 5 * time.Second
)

// Closed is why a session was ended or refused. The peer gets the reason in the close frame.
type Closed struct{ Reason string }

func (c *Closed) Error() string { return c.Reason }

// The reasons that this package gives or knows. Any other closes with status 1008, as a breach of the protocol does.
const (
	ClientRequest    = "client-request"
	MatchOver        = "match-over"
	ServerShutdown   = "server-shutdown"
	OwnerChanged     = "owner-changed"
	SlowConsumer     = "slow-consumer"
	HandshakeTimeout = "handshake-timeout"
)

// Limits bound what a peer sends.
type Limits struct {
	// FrameBytes is the largest frame. A larger one closes the connection.
	FrameBytes int64
	// PerSecond frames are read, after a Burst.
	PerSecond, Burst int
	// Strict closes the connection of a faster peer, which otherwise only has to wait.
	Strict bool
}

// A Session is one protocol's side of one connection. Its two methods run on two goroutines.
type Session interface {
	// Receive handles a frame. The next is not read until it returns.
	Receive(ctx context.Context, frame []byte, isText bool)
	// AppendFrame spells a message, just before it is sent.
	AppendFrame(frame []byte, m Message) []byte
}

// A Conn is an open WebSocket.
type Conn struct {
	ws     *websocket.Conn
	limits Limits
}

// Accept upgrades a request, and calls serve with the connection, which is closed
// when serve returns or the request's context ends. It lets in any origin, so a
// protocol must never trust a cookie.
func Accept(w http.ResponseWriter, r *http.Request, limits Limits, serve func(context.Context, *Conn)) {
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // It has been answered.
	}
	defer ws.CloseNow()
	ws.SetReadLimit(limits.FrameBytes)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	serve(ctx, &Conn{ws, limits})
}

// HangUp closes the connection, and tells the peer why.
func (c *Conn) HangUp(reason string) {
	status := websocket.StatusPolicyViolation
	switch reason {
	case ClientRequest, MatchOver:
		status = websocket.StatusNormalClosure
	case ServerShutdown, OwnerChanged:
		status = websocket.StatusGoingAway
	}
	_ = c.ws.Close(status, reason) // The peer may have gone first.
}

// Greeting returns the peer's first frame. It hangs up on one that sends none in five seconds.
func (c *Conn) Greeting(ctx context.Context) (frame []byte, ok bool) {
	late := time.AfterFunc(greetingTime, func() { c.HangUp(HandshakeTimeout) })
	_, frame, err := c.ws.Read(ctx)
	return frame, late.Stop() && err == nil
}

// Serve gives the peer's frames to a session and sends it those of a queue, until
// the peer goes, the queue closes or ctx ends. It leaves nothing running.
func (c *Conn) Serve(ctx context.Context, out *Queue, session Session) {
	together(ctx,
		func(ctx context.Context) { c.read(ctx, session) },
		func(ctx context.Context) { c.write(ctx, out, session) },
		c.watch)
}

// together runs jobs until one returns, and then stops the others and waits for them.
func together(ctx context.Context, jobs ...func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	for _, job := range jobs[1:] {
		running.Go(func() {
			defer stop()
			job(ctx)
		})
	}
	jobs[0](ctx)
	stop()
	running.Wait()
}

// watch drops the connection when ctx ends, or when the peer stops answering pings,
// as one that has stopped reading does. That ends any read or write, so those need no context.
func (c *Conn) watch(ctx context.Context) {
	defer c.ws.CloseNow()
	for wait.Sleep(ctx, Heartbeat) {
		patience, cancel := context.WithTimeout(ctx, Heartbeat)
		err := c.ws.Ping(patience)
		cancel()
		if err != nil {
			return
		}
	}
}

func (c *Conn) read(ctx context.Context, session Session) {
	pace := rate.NewLimiter(rate.Limit(c.limits.PerSecond), c.limits.Burst)
	for {
		kind, frame, err := c.ws.Read(context.WithoutCancel(ctx))
		if err != nil {
			return
		}
		if c.limits.Strict && pace.Tokens() < 1 {
			c.HangUp(fmt.Sprintf("over %d messages a second", c.limits.PerSecond))
			return
		}
		if pace.Wait(ctx) != nil {
			return
		}
		session.Receive(ctx, frame, kind == websocket.MessageText)
	}
}

func (c *Conn) write(ctx context.Context, out *Queue, session Session) {
	var frame []byte
	for {
		messages, err := out.Next(ctx)
		if closed, ok := errors.AsType[*Closed](err); ok {
			c.HangUp(closed.Reason)
		}
		if err != nil {
			return
		}
		for _, m := range messages {
			frame = session.AppendFrame(frame[:0], m)
			if c.ws.Write(context.WithoutCancel(ctx), websocket.MessageText, frame) != nil {
				return
			}
		}
	}
}

// Relay joins the peer to the server at url, which gets its greeting first. It returns when either has gone.
func (c *Conn) Relay(ctx context.Context, url string, header http.Header, greeting []byte) {
	dialing, cancel := context.WithTimeout(ctx, greetingTime)
	defer cancel()
	ws, _, err := websocket.Dial(dialing, url, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		c.HangUp(OwnerChanged)
		return
	}
	ws.SetReadLimit(-1)
	_ = ws.Write(dialing, websocket.MessageText, greeting) // The first read fails too.
	owner := &Conn{ws: ws}
	together(ctx,
		func(ctx context.Context) { pipe(ctx, c, owner) },
		func(ctx context.Context) { pipe(ctx, owner, c) },
		c.watch, owner.watch)
}

// pipe copies frames, and then the reason why they stopped.
func pipe(ctx context.Context, from, to *Conn) {
	for {
		kind, frame, err := from.ws.Read(ctx)
		if closed, ok := errors.AsType[websocket.CloseError](err); ok {
			_ = to.ws.Close(closed.Code, closed.Reason) // The peer may have gone first.
			return
		}
		if err != nil {
			to.HangUp(OwnerChanged)
			return
		}
		if to.ws.Write(ctx, kind, frame) != nil {
			from.HangUp(OwnerChanged)
			return
		}
	}
}
