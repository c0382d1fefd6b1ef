package live

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
)

// A Message is a frame without its envelope. Links share its payload, so nobody may change it.
type Message struct {
	Type    string
	Payload json.RawMessage
	// Seq is set by [Link.Next].
	Seq int
}

func message(kind string, payload any) Message { return Message{Type: kind, Payload: encode(payload)} }

// supersedable messages say nothing that the next of their type does not.
func (m Message) supersedable() bool {
	return m.Type == "observation.full" || m.Type == "snapshot" || m.Type == "match.transition"
}

// Closed is why a table ended or refused a link.
type Closed struct{ Reason string }

func (c *Closed) Error() string { return c.Reason }

// A Link is one connection of a session. The table only ever adds to its queue,
// so a slow peer delays nobody: it misses views, and at last is closed. One
// goroutine may call Next, and one Submit.
type Link struct {
	table   *Table
	session *session
	// inStep is the state that the link's last action led to, in a game of turns.
	inStep int

	mu     sync.Mutex
	queue  []Message
	spare  []Message
	closed *Closed
	ready  chan struct{}
}

// A queue that is this long drops its stale views, and one that is still this long is closed.
const (
	thinQueueAt  = 192
	closeQueueAt = 2048
)

// SessionID names the link's session.
func (l *Link) SessionID() string { return l.session.id }

// Send queues a message of the gateway's own, such as a pong.
func (l *Link) Send(kind string, payload any) { l.push([]Message{message(kind, payload)}, nil) }

func (l *Link) push(messages []Message, closing *Closed) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed != nil {
		return
	}
	if len(l.queue) >= thinQueueAt && slices.ContainsFunc(messages, Message.supersedable) {
		l.queue = slices.DeleteFunc(l.queue, Message.supersedable)
	}
	if l.queue, l.closed = append(l.queue, messages...), closing; len(l.queue) >= closeQueueAt {
		l.queue, l.closed = nil, &Closed{Reason: "slow-consumer"}
	}
	select {
	case l.ready <- struct{}{}:
	default:
	}
}

// Next waits for messages, which are valid until the next call. After the last
// it returns a [*Closed].
func (l *Link) Next(ctx context.Context) ([]Message, error) {
	for {
		l.mu.Lock()
		messages, closed := l.queue, l.closed
		clear(l.spare)
		l.queue, l.spare = l.spare[:0], messages
		l.mu.Unlock()
		for i := range messages {
			messages[i].Seq = int(l.session.sent.Add(1))
		}
		if len(messages) > 0 {
			return messages, nil
		}
		if closed != nil {
			return nil, closed
		}
		select {
		case <-l.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
