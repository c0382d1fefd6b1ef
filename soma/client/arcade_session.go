package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

// A LiveSession is a WebSocket to a match. One goroutine calls Next, which must
// be called steadily for the host to keep the connection. Any may send.
type LiveSession struct {
	arcade *Arcade
	url    string
	match  string

	mu     sync.Mutex
	conn   *websocket.Conn
	resume arcade.Resume
	grant  arcade.Grant
	sent   int
	// observation is the base of the next delta.
	observation json.RawMessage
}

// Connect opens a session: for a seat that the caller holds, or a spectator's.
func (a *Arcade) Connect(ctx context.Context, matchID string, session arcade.NewSession) (*LiveSession, error) {
	ticket, err := a.Ticket(ctx, matchID, session)
	if err != nil {
		return nil, err
	}
	s := &LiveSession{arcade: a, url: ticket.RealtimeURL + "?match=" + url.QueryEscape(matchID), match: matchID}
	if err := s.open(ctx, "hello", arcade.Hello{Ticket: ticket.Ticket}); err != nil {
		return nil, err
	}
	return s, nil
}

// Resume connects again within 30 seconds of losing the connection, and keeps the seat's lease.
func (s *LiveSession) Resume(ctx context.Context) error { return s.open(ctx, "resume", s.resume) }

func (s *LiveSession) open(ctx context.Context, kind string, payload any) error {
	conn, _, err := websocket.Dial(ctx, s.url, &websocket.DialOptions{HTTPClient: s.arcade.opts.HTTP}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return err
	}
	conn.SetReadLimit(maxAnswerBytes)
	s.mu.Lock()
	s.conn = conn
	s.mu.Unlock()
	var first arcade.Frame
	if err = s.Send(ctx, kind, payload); err == nil {
		first, err = s.Next(ctx)
	}
	if err == nil && first.Type != "welcome" {
		err = fmt.Errorf("the host answered %.40q, not welcome", first.Type)
	}
	if err != nil {
		_ = conn.CloseNow() // The first error says more.
	}
	return err
}

// Next returns the next frame. A delta comes as the observation.full that it makes.
func (s *LiveSession) Next(ctx context.Context) (frame arcade.Frame, err error) {
	_, text, err := s.conn.Read(ctx)
	if err != nil {
		return frame, err
	}
	if err := json.Unmarshal(text, &frame); err != nil {
		return frame, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resume.SessionID, s.resume.LastSequence = frame.Session, frame.Seq
	switch frame.Type {
	case "welcome":
		var welcome arcade.Welcome
		err = json.Unmarshal(frame.Payload, &welcome)
		s.resume.ResumeToken = welcome.ResumeToken
	case "control.granted":
		err = json.Unmarshal(frame.Payload, &s.grant)
	case "observation.full":
		s.observation = frame.Payload
	case "observation.delta":
		var delta arcade.Delta
		if err = json.Unmarshal(frame.Payload, &delta); err == nil {
			s.observation, err = delta.Apply(s.observation)
		}
		frame.Type, frame.Payload = "observation.full", s.observation
	}
	return frame, err
}

// Send sends any frame.
func (s *LiveSession) Send(ctx context.Context, kind string, payload any) error {
	body, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.sent++
	conn, frame := s.conn, arcade.Frame{V: arcade.WireVersion, Type: kind, Match: s.match, Seq: s.sent, SentAt: arcade.Now(), Payload: body}
	s.mu.Unlock()
	text, err := json.Marshal(frame)
	if err != nil {
		return err
	}
	return conn.Write(ctx, websocket.MessageText, text)
}

// Action returns a payload as an action of this session's seat, in answer to a state.
func (s *LiveSession) Action(stateSequence int, payload json.RawMessage) arcade.Action {
	s.mu.Lock()
	defer s.mu.Unlock()
	return arcade.Action{
		ActionID: arcade.NewID("act"), MatchID: s.match, SeatID: s.grant.SeatID, ControlLease: s.grant.ControlLease,
		ClientSequence: s.sent + 1, BasedOnStateSequence: stateSequence, Payload: payload,
	}
}

// Submit sends an action. Its verdict comes as an action.result.
func (s *LiveSession) Submit(ctx context.Context, action arcade.Action) error {
	return s.Send(ctx, "action.submit", action)
}

// Close drops the connection. The seat stays the caller's.
func (s *LiveSession) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn.CloseNow()
}

// decisionGap paces Play in a game with a clock.
const decisionGap = 100 * time.Millisecond

// Play answers each new state in which the seat has legal actions, until the
// match is over or waits for a restart, and returns the match. Choose may return
// nil to do nothing. It is asked again if the host refuses its action only for now.
func (s *LiveSession) Play(ctx context.Context, choose func(arcade.Observation) json.RawMessage) (match arcade.Match, err error) {
	var seen arcade.Observation
	var answered [2]int
	var answeredAt time.Time
	for awaiting := false; err == nil; {
		var frame arcade.Frame
		if frame, err = s.Next(ctx); err != nil {
			break
		}
		switch frame.Type {
		case "observation.full":
			seen = arcade.Observation{}
			err = json.Unmarshal(frame.Payload, &seen)
			continue // Its match.transition follows.
		case "match.transition":
			match = arcade.Match{}
			err = json.Unmarshal(frame.Payload, &match)
		case "action.result":
			var result arcade.Result
			if err = json.Unmarshal(frame.Payload, &result); result.Code == "RATE_LIMITED" {
				time.Sleep(decisionGap)
				answered = [2]int{}
			}
			awaiting = false
		case "error":
			awaiting = false
		}
		if match.ID != "" && !match.InPlay() && (match.Over() || match.Series.RestartPolicy != "automatic") {
			break
		}
		state := [2]int{match.OwnershipEpoch, seen.StateSequence}
		soon := arcade.Ticks(match.Mode) && time.Since(answeredAt) < decisionGap
		if awaiting || soon || match.Status != arcade.Running || len(seen.LegalActions) == 0 || state == answered || seen.StateSequence != match.StateSequence {
			continue
		}
		if payload := choose(seen); payload != nil {
			awaiting, answered, answeredAt = true, state, time.Now()
			err = s.Submit(ctx, s.Action(seen.StateSequence, payload))
		}
	}
	return match, err
}
