package tables

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/internal/refusal"
)

const (
	ticketTime  = 30 * time.Second
	controlTime = 30 * time.Minute
)

// A control is a seat's ticket, and the connection that plays it.
type control struct {
	ticket    string
	expiresAt time.Time
	holder    *session
}

// issueTicket needs mu held. A seat has one ticket at a time.
func (t *table) issueTicket(seat int) (any, error) {
	if !t.running() {
		return nil, errNotPlaying
	}
	if t.controls == nil {
		t.controls = make([]control, t.Seats)
	}
	c := &t.controls[seat]
	c.ticket, c.expiresAt = rand.Text(), time.Now().Add(ticketTime)
	return map[string]any{"token": c.ticket, "expiresAt": c.expiresAt.UnixMilli()}, nil
}

// A session is one socket at a table. It is sent the newest state, and never a backlog.
type session struct {
	server *wire.Server
	t      *table
	out    *socket.Queue
	// seat is -1 for a spectator. The table's mu guards it, and until.
	seat  int
	until time.Time
}

func (s *Service) sockets(server *wire.Server) http.HandlerFunc {
	limits := socket.Limits{FrameBytes: wire.MaxBodyBytes, PerSecond: 60, Burst: 60, Strict: true}
	return func(w http.ResponseWriter, r *http.Request) {
		socket.Accept(w, r, limits, func(ctx context.Context, conn *socket.Conn) {
			t, err := s.table(ctx, r.URL.Query().Get("matchId"))
			if err != nil {
				conn.HangUp("no such table")
				return
			}
			k := &session{server: server, t: t, out: socket.NewQueue(0), seat: -1}
			go k.follow(ctx)
			defer k.leave(ctx)
			conn.Serve(ctx, k.out, k)
		})
	}
}

// AppendFrame adds no envelope, since this protocol has none.
func (*session) AppendFrame(frame []byte, m socket.Message) []byte {
	return append(frame, m.Payload...)
}

// Receive answers under the table's lock, so that an answer comes before the change that it brings.
func (k *session) Receive(ctx context.Context, frame []byte, _ bool) {
	var c command
	var reply map[string]any
	err := wire.Decode(frame, &c)
	k.t.mu.Lock()
	defer k.t.mu.Unlock()
	if err == nil {
		reply, err = k.obey(ctx, c)
	}
	if err != nil {
		reply = map[string]any{"type": "error", "message": k.server.Tell(ctx, err)}
	}
	k.out.Push([]socket.Message{{Payload: chain.JSON(reply)}}, nil)
}

func (k *session) inControl() bool {
	return k.seat >= 0 && k.t.controls[k.seat].holder == k && time.Now().Before(k.until)
}

// follow sends the table at each change, and to a player their observation after it.
func (k *session) follow(ctx context.Context) {
	for t := k.t; ; {
		t.mu.Lock()
		views, changed, ousted := []any{t.view()}, t.changed, k.seat >= 0 && !k.inControl()
		if k.inControl() {
			if seen, err := t.observe(ctx, k.seat); err == nil {
				views = append(views, map[string]any{"type": "observation", "observation": seen})
			}
		}
		t.mu.Unlock()
		if ousted {
			k.out.Push(nil, &socket.Closed{Reason: "control has ended"})
			return
		}
		messages := lo.Map(views, func(view any, _ int) socket.Message { return socket.Message{Payload: chain.JSON(view), View: true} })
		k.out.Push(messages, nil)
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

type command struct {
	Type  string `json:"type"`
	Token string `json:"token"`
	Body  Move   `json:"body"`
}

// obey needs the table's mu held.
func (k *session) obey(ctx context.Context, command command) (map[string]any, error) {
	t := k.t
	if command.Type == "action" && k.inControl() {
		return map[string]any{"type": "ack", "actionId": command.Body.ActionID}, t.move(ctx, k.seat, command.Body)
	}
	for seat, c := range t.controls {
		if command.Type == "authenticate" && k.seat < 0 && c.ticket == command.Token && time.Now().Before(c.expiresAt) {
			t.release(ctx, seat)
			t.controls[seat], k.seat, k.until = control{holder: k}, seat, time.Now().Add(controlTime)
			t.announce()
			return map[string]any{"type": "authenticated"}, nil
		}
	}
	return nil, refusal.Unauthenticated.New("unauthenticated", "send authenticate with a fresh token, and then actions")
}

func (k *session) leave(ctx context.Context) {
	k.t.mu.Lock()
	defer k.t.mu.Unlock()
	if k.seat >= 0 && k.t.controls[k.seat].holder == k {
		k.t.release(ctx, k.seat)
	}
}
