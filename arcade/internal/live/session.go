package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

const (
	ticketLife   = 30 * time.Second
	resumeWindow = 30 * time.Second

	maxSeatSessions = 8
	maxSpectators   = 5000
	recentEvents    = 256
)

// A ticket or a session has no seat if it is a spectator's.
type ticket struct {
	session, credential string
	seat                *seat
	expires             time.Time
}

type session struct {
	id, lease, resumeToken string
	// credential is "" if the session needed none.
	credential string
	seat       *seat
	// link is nil since leftAt, while the session waits to be resumed.
	link   *Link
	leftAt time.Time
	// sent numbers the frames, across links.
	sent atomic.Int64
}

// MatchOf returns the match that a ticket or a session's id belongs to, so that
// any node can tell where a connection should go.
func MatchOf(ticketOrSession string) string {
	stem, _, _ := strings.Cut(arcade.Suffix(ticketOrSession), "_")
	return "mat_" + stem
}

// Ticket admits one connection within 30 seconds. The caller fills in RealtimeURL.
// Credential names what the actor came with, or is "" if that cannot be revoked. The
// ticket and its session end with it, unless anyone could have had them.
func (t *Table) Ticket(actor, credential string, request arcade.NewSession) (issued arcade.Ticket, err error) {
	_, err = t.call(actor, func() error {
		s, err := t.seatOfSession(actor, request)
		if err != nil {
			return err
		}
		if held := t.countSessions(s); s == nil && held >= maxSpectators || s != nil && held >= 4*maxSeatSessions {
			return refuse.Full("There are too many sessions and unused tickets. Try again soon.")
		}
		stem := arcade.Suffix(t.Match.ID) + "_"
		issued = arcade.Ticket{SessionID: "ses_" + stem + rand.Text(), Ticket: "tkt_" + stem + rand.Text(), ExpiresInSeconds: int(ticketLife.Seconds())}
		if s == nil && t.Match.Visibility != "private" {
			credential = ""
		}
		t.host.admit(t, credential)
		t.tickets[issued.Ticket] = &ticket{issued.SessionID, credential, s, time.Now().Add(ticketLife)}
		return nil
	})
	return issued, err
}

func (t *Table) seatOfSession(actor string, request arcade.NewSession) (*seat, error) {
	if request.Mode != "control" {
		if t.Match.Lobby.Spectating == "disabled" {
			return nil, refuse.Control("This match has no spectators.")
		}
		return nil, nil
	}
	if request.SeatID == "" || request.ControllerID == "" {
		return nil, refuse.Field("body", "a control session needs seatId and controllerId")
	}
	s, err := t.ownSeat(actor, request.SeatID)
	if err == nil && (s.ControllerID != request.ControllerID || s.Bot != nil) {
		return nil, refuse.Control("The seat has another controller.")
	}
	return s, err
}

// countSessions counts the sessions and tickets of a seat. For spectators, where
// a count would cost most, it gives those of everyone.
func (t *Table) countSessions(s *seat) (count int) {
	if s == nil {
		return len(t.sessions) + len(t.tickets)
	}
	for _, unused := range t.tickets {
		if unused.seat == s {
			count++
		}
	}
	return count + len(t.sessionsOf(s))
}

func (t *Table) sessionsOf(s *seat) (own []*session) {
	for _, session := range t.sessions {
		if session.seat == s {
			own = append(own, session)
		}
	}
	return own
}

// Hello redeems a ticket. It fails with a [*socket.Closed] that gives the reason.
func (t *Table) Hello(ctx context.Context, token string) (link *Link, err error) {
	if err := t.vet(ctx, func() string { return cmp.Or(t.tickets[token], &ticket{}).credential }); err != nil {
		return nil, err
	}
	err = t.do(func() error {
		redeemed := t.tickets[token]
		delete(t.tickets, token)
		if redeemed == nil || time.Now().After(redeemed.expires) {
			return &socket.Closed{Reason: "handshake-failed"}
		}
		s := &session{id: redeemed.session, credential: redeemed.credential, seat: redeemed.seat}
		if s.seat != nil {
			s.lease = "lease_" + rand.Text()
			if own := t.sessionsOf(s.seat); len(own) >= maxSeatSessions {
				t.revoke(slices.MinFunc(own, func(a, b *session) int { return a.leftAt.Compare(b.leftAt) }), "too-many-sessions")
			}
		}
		t.sessions[s.id] = s
		link = t.connect(s, false)
		return nil
	})
	return link, err
}

// Resume reconnects a session whose link has closed. It fails with a [*socket.Closed].
func (t *Table) Resume(ctx context.Context, request arcade.Resume) (link *Link, err error) {
	if err := t.vet(ctx, func() string { return cmp.Or(t.sessions[request.SessionID], &session{}).credential }); err != nil {
		return nil, err
	}
	err = t.do(func() error {
		s := t.sessions[request.SessionID]
		if s == nil || s.link != nil || time.Since(s.leftAt) > resumeWindow ||
			subtle.ConstantTimeCompare([]byte(s.resumeToken), []byte(request.ResumeToken)) == 0 {
			return &socket.Closed{Reason: "resume-unavailable"}
		}
		link = t.connect(s, true)
		return nil
	})
	return link, err
}

func (t *Table) connect(s *session, resumed bool) *Link {
	arrived := s.seat != nil && s.seat.Status != arcade.SeatConnected
	if arrived {
		s.seat.Status = arcade.SeatConnected
		t.publish()
	}
	link := &Link{table: t, session: s, Queue: socket.NewQueue(linkBacklog)}
	s.link, s.leftAt, s.resumeToken = link, time.Now(), "resume_"+rand.Text()
	t.stage(link, message("welcome", arcade.Welcome{
		Protocol: arcade.WireVersion, Profile: arcade.Profile(t.Match.Mode), Compression: "none",
		HeartbeatSeconds: int(socket.Heartbeat.Seconds()), MaxPayloadBytes: arcade.MaxFrameBytes, RetainedMessages: 256,
		ResumeWindowSeconds: int(resumeWindow.Seconds()), ResumeToken: s.resumeToken, Resumed: resumed,
	}))
	if s.seat != nil {
		t.stage(link, message("control.granted", arcade.Grant{SeatID: s.seat.ID, ControlLease: s.lease, OwnershipEpoch: t.Match.OwnershipEpoch}))
	} else {
		t.viewers++
	}
	if resumed {
		t.stage(link, message("resync.required", arcade.Notice{Reason: "fresh-authoritative-projection"}))
	}
	t.stage(link, t.viewMessage(s.seat, t.recent), message("match.transition", t.describe()))
	return link
}

// Close ends the link. Unless it is for good, the session can be resumed for 30 seconds.
func (l *Link) Close(forGood bool) {
	t, s := l.table, l.session
	_ = t.do(func() error { // A table that has closed keeps no sessions.
		if s.link != l {
			return nil
		}
		if forGood {
			delete(t.sessions, s.id)
		}
		t.disconnect(s)
		return nil
	})
}

// disconnect parts a session from its link.
func (t *Table) disconnect(s *session) {
	s.link, s.leftAt = nil, time.Now()
	if s.seat == nil {
		t.viewers--
	} else if !slices.ContainsFunc(t.sessionsOf(s.seat), func(other *session) bool { return other.link != nil }) {
		t.attend()
		s.seat.Status, s.seat.leftAt = arcade.SeatDisconnected, s.leftAt
		if !s.seat.Plan.engaged() {
			t.letGo(s.seat)
		}
		t.publish()
	}
}

func (t *Table) revoke(s *session, reason string) {
	delete(t.sessions, s.id)
	if s.link != nil {
		notice := []socket.Message{message("control.revoked", arcade.Notice{Reason: reason})}
		t.staged = append(t.staged, delivery{s.link, notice, &socket.Closed{Reason: "control_revoked"}})
		s.link = nil
	}
}

func (t *Table) sweepSessions(now time.Time) {
	maps.DeleteFunc(t.tickets, func(_ string, unused *ticket) bool { return now.After(unused.expires) })
	maps.DeleteFunc(t.sessions, func(_ string, s *session) bool { return s.link == nil && now.Sub(s.leftAt) > resumeWindow })
	for _, s := range t.seats {
		if t.Spec.Seats.LateJoin && t.Match.InPlay() && s.Status == arcade.SeatDisconnected && now.Sub(s.leftAt) > resumeWindow && !s.Plan.engaged() {
			t.vacate(s)
		}
	}
}
