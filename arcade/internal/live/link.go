package live

import "github.com/rung-ladder/rung/arcade/internal/socket"

func message(kind string, payload any) socket.Message {
	view := kind == "observation.full" || kind == "snapshot" || kind == "match.transition"
	return socket.Message{Type: kind, Payload: encode(payload), View: view}
}

// linkBacklog is how many messages may wait for a peer before it misses views.
const linkBacklog = 192

// A Link is one connection of a session. The table only ever adds to its queue.
// One goroutine may call Submit.
type Link struct {
	*socket.Queue
	table   *Table
	session *session
	// inStep is the state that the link's last action led to, in a game of turns.
	inStep int
}

// SessionID names the link's session.
func (l *Link) SessionID() string { return l.session.id }

// NextSeq numbers a frame. A session's numbers go on across its links.
func (l *Link) NextSeq() int64 { return l.session.sent.Add(1) }

// Send queues a message of the gateway's own, such as a pong.
func (l *Link) Send(kind string, payload any) { l.Push([]socket.Message{message(kind, payload)}, nil) }
