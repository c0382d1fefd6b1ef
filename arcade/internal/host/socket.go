package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/live"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
)

// A session speaks the Arcade's realtime protocol over one link.
type session struct {
	*Server
	link  *live.Link
	match string
	// deltas is whether the client wants them, and shown the observation that the next would start from.
	deltas atomic.Bool
	shown  json.RawMessage
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	limits := socket.Limits{FrameBytes: arcade.MaxFrameBytes, PerSecond: 1000, Burst: 2000} // Acks count too.
	socket.Accept(w, r, limits, func(ctx context.Context, conn *socket.Conn) {
		greeting, ok := conn.Greeting(ctx)
		if !ok {
			return
		}
		link, match, err := s.shakeHands(ctx, greeting, r.URL.Query().Get("match"))
		if elsewhere, ok := errors.AsType[*live.Elsewhere](err); ok && !forwarded(r) {
			conn.Relay(ctx, elsewhere.URL+r.URL.RequestURI(), http.Header{forwardedHeader: {"1"}}, greeting)
			return
		}
		if err != nil {
			conn.HangUp(reasonOf(err))
			return
		}
		defer link.Close(false)
		conn.Serve(ctx, link.Queue, &session{Server: s, link: link, match: match})
	})
}

func reasonOf(err error) string {
	if closed, ok := errors.AsType[*socket.Closed](err); ok {
		return closed.Reason
	}
	if refused, ok := refusal.As(err); ok {
		return strings.ToLower(refused.Code)
	}
	return "handshake-failed"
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
		return nil, "", &socket.Closed{Reason: "invalid-handshake"}
	case frame.Type == "hello":
		if json.Unmarshal(frame.Payload, &hello) != nil || hello.Ticket == "" {
			return nil, "", &socket.Closed{Reason: "ticket-required"}
		}
	case s.parse(frame.Payload, s.payloads["resume"], &resume) != nil:
		return nil, "", &socket.Closed{Reason: "invalid-resume"}
	default:
		reason = "resume-unavailable"
	}
	match = live.MatchOf(hello.Ticket + resume.SessionID)
	if cmp.Or(named, match) != match || cmp.Or(frame.Match, match) != match {
		return nil, "", &socket.Closed{Reason: reason}
	}
	table, err := s.Tables.Table(ctx, match)
	if refuse.Lasts(err) {
		err = &socket.Closed{Reason: reason}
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

func (s *session) Receive(ctx context.Context, text []byte, isText bool) {
	frame, ok := readFrame(text)
	switch {
	case !ok || !isText:
		s.complain("INVALID_ENVELOPE", "A frame is JSON text with v, type, seq, sentAt and payload, and no unknown key.")
	case cmp.Or(frame.Session, s.link.SessionID()) != s.link.SessionID() || cmp.Or(frame.Match, s.match) != s.match:
		s.complain("SESSION_MISMATCH", "The frame names another session or match.")
	default:
		s.handle(ctx, frame)
	}
}

func (s *session) complain(code, detail string) {
	s.link.Send("error", arcade.FrameError{Code: code, Detail: detail})
}

// maxPingBytes bounds what a peer that does not read can make the server hold.
const maxPingBytes = 4 << 10

func (s *session) handle(ctx context.Context, frame arcade.Frame) {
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
		s.link.Close(true)
		s.link.Send("goodbye", arcade.Notice{Reason: socket.ClientRequest})
		s.link.Push(nil, &socket.Closed{Reason: socket.ClientRequest})
	default:
		s.complain("UNSUPPORTED_MESSAGE", "This host takes no such frame here.")
	}
}

// AppendFrame writes the envelope by hand, since encoding/json would scan each payload again for each spectator.
func (s *session) AppendFrame(frame []byte, m socket.Message) []byte {
	if m.Type == "observation.full" {
		m, s.shown = s.shorten(m), m.Payload
	}
	frame = fmt.Appendf(frame, `{"v":"%s","session":"%s","match":"%s","type":"%s","seq":%d,"sentAt":"`,
		arcade.WireVersion, s.link.SessionID(), s.match, m.Type, s.link.NextSeq())
	frame = time.Now().UTC().AppendFormat(frame, "2006-01-02T15:04:05.000Z")
	frame = append(frame, `","payload":`...)
	frame = append(frame, m.Payload...)
	return append(frame, '}')
}

// shorten turns an observation into a delta from the last one shown, if the client wants that and it is shorter.
func (s *session) shorten(full socket.Message) socket.Message {
	if s.shown == nil || !s.deltas.Load() {
		return full
	}
	delta, err := arcade.NewDelta(s.shown, full.Payload)
	if text, _ := json.Marshal(delta); err == nil && len(text) < len(full.Payload) {
		return socket.Message{Type: "observation.delta", Payload: text}
	}
	return full
}
