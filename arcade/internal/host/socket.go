package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
)

const (
	handshakeTime = 5 * time.Second
	// Frames from a client, acks included, are read no faster than this.
	framesPerSecond, frameBurst = 1000, 2000
)

// A socket carries one link's frames.
type socket struct {
	*description
	conn  *websocket.Conn
	link  *live.Link
	match string
	// deltas and leaving are what the reader tells the writer.
	deltas, leaving atomic.Bool
}

// serveSocket lets in any origin, since a ticket and not a cookie opens a session.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer conn.CloseNow()
	conn.SetReadLimit(arcade.MaxFrameBytes)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()

	late := time.AfterFunc(handshakeTime, func() { hangUp(conn, "handshake-timeout") })
	_, first, err := conn.Read(ctx)
	if !late.Stop() || err != nil {
		return
	}
	link, match, err := s.shakeHands(ctx, first, r.URL.Query().Get("match"))
	if elsewhere, ok := errors.AsType[*live.Elsewhere](err); ok && !forwarded(r) {
		relay(ctx, conn, elsewhere.URL+r.URL.RequestURI(), first)
		return
	}
	if err != nil {
		hangUp(conn, reasonOf(err))
		return
	}

	sock := &socket{description: s.description, conn: conn, link: link, match: match}
	defer func() { link.Close(sock.leaving.Load()) }()
	go func() {
		defer cancel()
		sock.write(ctx)
	}()
	heartbeat := watch(ctx, conn)
	defer heartbeat.Stop()
	sock.read(ctx)
}

// watch closes a connection whose peer stops answering pings, as one that has stopped reading does.
func watch(ctx context.Context, conn *websocket.Conn) *time.Ticker {
	ticker := time.NewTicker(live.Heartbeat)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			patience, cancel := context.WithTimeout(ctx, live.Heartbeat)
			err := conn.Ping(patience)
			if cancel(); err != nil {
				_ = conn.CloseNow() // It is dead already.
				return
			}
		}
	}()
	return ticker
}

func reasonOf(err error) string {
	if closed, ok := errors.AsType[*live.Closed](err); ok {
		return closed.Reason
	}
	if refused, ok := refusal.As(err); ok {
		return strings.ToLower(refused.Code)
	}
	return "handshake-failed"
}

func hangUp(conn *websocket.Conn, reason string) {
	status := websocket.StatusPolicyViolation
	switch reason {
	case "client-request", "match-over":
		status = websocket.StatusNormalClosure
	case "server-shutdown", "owner-changed":
		status = websocket.StatusGoingAway
	}
	_ = conn.Close(status, reason) // The peer may have gone first.
}

// shakeHands opens the session that a first frame asks for. The match may be
// named in the address or the envelope, but the ticket says it anyway.
func (s *Server) shakeHands(ctx context.Context, first []byte, named string) (link *live.Link, match string, err error) {
	frame, ok := readFrame(first)
	var hello arcade.Hello
	var resume arcade.Resume
	reason := "handshake-failed"
	switch {
	case !ok || frame.Type != "hello" && frame.Type != "resume":
		return nil, "", &live.Closed{Reason: "invalid-handshake"}
	case frame.Type == "hello":
		if json.Unmarshal(frame.Payload, &hello) != nil || hello.Ticket == "" {
			return nil, "", &live.Closed{Reason: "ticket-required"}
		}
	case s.parse(frame.Payload, s.payloads["resume"], &resume) != nil:
		return nil, "", &live.Closed{Reason: "invalid-resume"}
	default:
		reason = "resume-unavailable"
	}
	match = live.MatchOf(hello.Ticket + resume.SessionID)
	if cmp.Or(named, match) != match || cmp.Or(frame.Match, match) != match {
		return nil, "", &live.Closed{Reason: reason}
	}
	table, err := s.Tables.Table(ctx, match)
	if refuse.Lasts(err) {
		err = &live.Closed{Reason: reason}
	} else if err == nil && frame.Type == "hello" {
		link, err = table.Hello(ctx, hello.Ticket)
	} else if err == nil {
		link, err = table.Resume(ctx, resume)
	}
	return link, match, err
}

func readFrame(text []byte) (frame arcade.Frame, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&frame)
	return frame, err == nil && !decoder.More() && frame.V == arcade.WireVersion && frame.Type != "" && frame.Seq >= 0 && !frame.SentAt.IsZero() && frame.Payload != nil
}

func (s *socket) read(ctx context.Context) {
	pace := rate.NewLimiter(framesPerSecond, frameBurst)
	for pace.Wait(ctx) == nil {
		kind, text, err := s.conn.Read(context.WithoutCancel(ctx)) // Closing the connection ends the read.
		if err != nil {
			return
		}
		frame, ok := readFrame(text)
		switch {
		case !ok || kind != websocket.MessageText:
			s.complain("INVALID_ENVELOPE", "A frame is JSON text with v, type, seq, sentAt and payload, and no unknown key.")
		case cmp.Or(frame.Session, s.link.SessionID()) != s.link.SessionID() || cmp.Or(frame.Match, s.match) != s.match:
			s.complain("SESSION_MISMATCH", "The frame names another session or match.")
		default:
			s.handle(ctx, frame)
		}
	}
}

func (s *socket) complain(code, detail string) {
	s.link.Send("error", arcade.FrameError{Code: code, Detail: detail})
}

// maxPingBytes bounds what a peer that does not read can make the server hold.
const maxPingBytes = 4 << 10

func (s *socket) handle(ctx context.Context, frame arcade.Frame) {
	switch frame.Type {
	case "ack":
	case "action.submit":
		var action arcade.Action
		if problem, ok := errors.AsType[*arcade.Problem](s.parse(frame.Payload, s.payloads[frame.Type], &action)); ok {
			s.complain("INVALID_SCHEMA", problem.Detail)
		} else {
			s.link.Submit(ctx, action)
		}
	case "ping":
		if len(frame.Payload) > maxPingBytes {
			s.complain("INVALID_SCHEMA", "A ping carries at most 4 KiB.")
		} else {
			s.link.Send("pong", frame.Payload)
		}
	case "flow.preference":
		var wish struct{ Deltas bool }
		_ = json.Unmarshal(frame.Payload, &wish) // Any payload is allowed.
		s.deltas.Store(wish.Deltas)
		s.link.Send("flow.notice", arcade.Flow{Compression: "none", SpectatorRate: "event-driven", Deltas: wish.Deltas})
	case "session.close":
		s.leaving.Store(true)
		s.link.Close(true)
		s.link.Send("goodbye", arcade.Notice{Reason: "client-request"})
	default:
		s.complain("UNSUPPORTED_MESSAGE", "This host takes no such frame here.")
	}
}

func (s *socket) write(ctx context.Context) {
	defer s.conn.CloseNow()
	head := `{"v":"` + arcade.WireVersion + `","session":"` + s.link.SessionID() + `","match":"` + s.match + `","type":"`
	var frame []byte
	var shown json.RawMessage
	for {
		messages, err := s.link.Next(ctx)
		if closed, ok := errors.AsType[*live.Closed](err); ok {
			hangUp(s.conn, closed.Reason)
		}
		if err != nil {
			return
		}
		sentAt := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
		for _, m := range messages {
			if m.Type == "observation.full" {
				m, shown = s.shorten(m, shown), m.Payload
			}
			frame = append(append(append(frame[:0], head...), m.Type...), `","seq":`...)
			frame = append(append(strconv.AppendInt(frame, int64(m.Seq), 10), `,"sentAt":"`...), sentAt...)
			frame = append(append(append(frame, `","payload":`...), m.Payload...), '}')
			if s.conn.Write(context.WithoutCancel(ctx), websocket.MessageText, frame) != nil {
				return
			}
			if m.Type == "goodbye" {
				hangUp(s.conn, "client-request")
				return
			}
		}
	}
}

// shorten turns an observation into a delta from the last one shown, if the client wants that and it is shorter.
func (s *socket) shorten(full live.Message, shown json.RawMessage) live.Message {
	if shown == nil || !s.deltas.Load() {
		return full
	}
	delta, err := arcade.NewDelta(shown, full.Payload)
	if text, _ := json.Marshal(delta); err == nil && len(text) < len(full.Payload) {
		return live.Message{Type: "observation.delta", Payload: text, Seq: full.Seq}
	}
	return full
}

// relay joins a client to the node that owns its match.
func relay(ctx context.Context, client *websocket.Conn, url string, first []byte) {
	dialing, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	owner, _, err := websocket.Dial(dialing, url, &websocket.DialOptions{HTTPHeader: http.Header{forwardedHeader: {"1"}}}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		hangUp(client, "owner-changed")
		return
	}
	defer owner.CloseNow()
	owner.SetReadLimit(-1)
	defer watch(ctx, client).Stop()
	defer watch(ctx, owner).Stop()
	if owner.Write(ctx, websocket.MessageText, first) == nil {
		go pipe(ctx, owner, client)
		pipe(ctx, client, owner)
	}
}

// pipe copies frames, and then the reason why they stopped.
func pipe(ctx context.Context, from, to *websocket.Conn) {
	for {
		kind, text, err := from.Read(ctx)
		if err == nil {
			err = to.Write(ctx, kind, text)
		}
		if closed, ok := errors.AsType[websocket.CloseError](err); ok {
			_ = to.Close(closed.Code, closed.Reason) // The peer may have gone first.
			return
		}
		if err != nil {
			hangUp(to, "owner-changed")
			return
		}
	}
}
