package socket

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
)

// A Message is a frame without its envelope. Queues share its payload, so nobody may change it.
type Message struct {
	Type    string
	Payload json.RawMessage
	// View marks a message that says nothing that the next views do not, so a slow peer may miss it.
	View bool
}

func isView(m Message) bool { return m.View }

// maxQueue is how many messages may wait for one peer, after its stale views are dropped.
const maxQueue = 2048

// A Queue holds what is yet to be sent to one peer. Adding to it never waits, so
// a slow peer delays nobody: it misses views, and at last is closed.
type Queue struct {
	backlog int
	ready   chan struct{}

	mu      sync.Mutex
	waiting []Message
	// taken is what Next last returned. Its room is used again.
	taken  []Message
	closed *Closed
}

// NewQueue returns a queue in which new views replace the old ones once backlog messages are waiting.
func NewQueue(backlog int) *Queue {
	return &Queue{backlog: backlog, ready: make(chan struct{}, 1)}
}

// Push adds messages. If closing is not nil they are the last, and later ones are ignored.
func (q *Queue) Push(messages []Message, closing *Closed) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed != nil {
		return
	}
	if len(q.waiting) >= q.backlog && slices.ContainsFunc(messages, isView) {
		q.waiting = slices.DeleteFunc(q.waiting, isView)
	}
	q.waiting, q.closed = append(q.waiting, messages...), closing
	if len(q.waiting) >= maxQueue {
		q.waiting, q.closed = nil, &Closed{Reason: SlowConsumer}
	}
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// Next waits for messages, which are valid until the next call. After the last
// it returns a [*Closed]. Only one goroutine may call it.
func (q *Queue) Next(ctx context.Context) ([]Message, error) {
	for {
		q.mu.Lock()
		messages, closed := q.waiting, q.closed
		clear(q.taken)
		q.waiting, q.taken = q.taken[:0], messages
		q.mu.Unlock()
		if len(messages) > 0 {
			return messages, nil
		}
		if closed != nil {
			return nil, closed
		}
		select {
		case <-q.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
