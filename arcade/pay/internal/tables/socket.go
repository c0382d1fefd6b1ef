package tables

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/internal/refusal"
)

const (
	ticketTime  = 30 * time.Second
	controlTime = 30 * time.Minute
	sendTime    = 10 * time.Second
)

// A control is a seat's ticket, and the connection that plays it.
type control struct {
	ticket    string
	expiresAt time.Time
	holder    *socket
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

// A socket sends the newest state and never a backlog, so a slow peer costs nothing.
type socket struct {
	*websocket.Conn
	t *table
	// seat is -1 for a spectator. The table's mu guards it, and until.
	seat  int
	until time.Time
}

func (s *Service) serveSocket(w http.ResponseWriter, r *http.Request) {
	// Any origin may connect: no cookie is ever read.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer conn.CloseNow()
	conn.SetReadLimit(wire.MaxBodyBytes)
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	t, err := s.table(ctx, r.URL.Query().Get("matchId"))
	if err != nil {
		conn.Close(websocket.StatusPolicyViolation, "no such table")
		return
	}
	k := &socket{Conn: conn, t: t, seat: -1}
	go k.follow(ctx)
	defer k.leave(ctx)
	for allowed := rate.NewLimiter(60, 60); ; {
		_, data, err := conn.Read(ctx)
		if err != nil {
			return
		}
		if !allowed.Allow() {
			conn.Close(websocket.StatusPolicyViolation, "over 60 messages a second")
			return
		}
		reply, err := k.obey(ctx, data)
		if err != nil {
			_, message := wire.Explain(err)
			reply = map[string]any{"type": "error", "message": message}
		}
		k.send(ctx, reply)
	}
}

func (k *socket) send(ctx context.Context, message any) bool {
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	return k.Write(ctx, websocket.MessageText, chain.JSON(message)) == nil
}

func (k *socket) inControl() bool {
	return k.seat >= 0 && k.t.controls[k.seat].holder == k && time.Now().Before(k.until)
}

// follow sends the table at each change, and to a player their observation after it.
func (k *socket) follow(ctx context.Context) {
	for t := k.t; ; {
		t.mu.Lock()
		messages, changed, ousted := []any{t.view()}, t.changed, k.seat >= 0 && !k.inControl()
		if k.inControl() {
			if seen, err := t.observe(ctx, k.seat); err == nil {
				messages = append(messages, map[string]any{"type": "observation", "observation": seen})
			}
		}
		t.mu.Unlock()
		if ousted {
			k.Close(websocket.StatusPolicyViolation, "control has ended")
			return
		}
		for _, message := range messages {
			if !k.send(ctx, message) {
				return
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (k *socket) obey(ctx context.Context, data json.RawMessage) (map[string]any, error) {
	var command struct {
		Type  string `json:"type"`
		Token string `json:"token"`
		Body  Move   `json:"body"`
	}
	if err := wire.Decode(data, &command); err != nil {
		return nil, err
	}
	t := k.t
	t.mu.Lock()
	defer t.mu.Unlock()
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

func (k *socket) leave(ctx context.Context) {
	k.t.mu.Lock()
	defer k.t.mu.Unlock()
	if k.seat >= 0 && k.t.controls[k.seat].holder == k {
		k.t.release(ctx, k.seat)
	}
}
