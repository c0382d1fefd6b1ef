package socket

import (
	"context"
	"errors"
	"net/http"

	"github.com/coder/websocket"
)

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
