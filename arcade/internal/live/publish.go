package live

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// look fills in the views. If the rules cannot, they are empty and the match fails.
func (t *Table) look() {
	if t.round.Position.Views != nil {
		return
	}
	var err error
	if t.game != nil {
		err = patiently(func() error { return t.round.Look(always) })
	}
	t.round.Blank()
	if err != nil && !t.round.Ended {
		t.fail(err)
	}
}

// public returns the spectators' view, which is left out while there are none.
func (t *Table) public() json.RawMessage {
	t.look()
	if t.game == nil {
		return t.round.Position.Public
	}
	if err := t.round.LookPublic(always); err != nil && !sandbox.Busy(err) && !t.round.Ended {
		t.fail(err)
	}
	return t.round.Position.Public
}

// commit publishes a change that must be saved first.
func (t *Table) commit() {
	t.mustSave = true
	t.publish()
}

type delivery struct {
	link     *Link
	messages []socket.Message
	closing  *socket.Closed
}

func (t *Table) stage(link *Link, messages ...socket.Message) {
	t.staged = append(t.staged, delivery{link: link, messages: messages})
}

func (t *Table) observation(s *seat) arcade.Observation {
	t.look()
	seen := t.round.Observation(s.index)
	if t.Match.Status == arcade.Running && t.round.Position.Views[s.index].ToMove {
		seen.DeadlineAt = t.deadline.UTC().Truncate(time.Millisecond)
	}
	return seen
}

func (t *Table) viewMessage(s *seat, events []arcade.Event) socket.Message {
	if s != nil {
		return message("observation.full", t.observation(s))
	}
	public := t.public()
	return message("snapshot", arcade.Snapshot{Match: t.describe(), PublicState: public, Events: append([]arcade.Event{}, events...)})
}

// eventsFor returns the events that a seat, or a spectator, may know of.
func eventsFor(s *seat, events []arcade.Event) []arcade.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e arcade.Event) bool {
		own := s != nil && (e.Visibility == "seat" && e.AudienceID == s.ID || e.Visibility == "team" && s.Team != "" && e.AudienceID == s.Team)
		return e.Visibility != "public" && !own
	})
}

func (t *Table) remember(events []arcade.Event) {
	t.recent = append(t.recent, eventsFor(nil, events)...)
	t.recent = t.recent[max(0, len(t.recent)-recentEvents):]
}

// publish stages an update for everyone. Each audience's is encoded once.
func (t *Table) publish() {
	t.look()
	// The last view is saved, since the rules are not loaded for a match that is over.
	watched := t.viewers > 0 || t.round.Ended
	if t.round.SetWatched(watched); watched {
		t.public()
	}
	t.lastViews, t.Match.UpdatedAt = t.round.Position.Views, arcade.Now()
	t.touch()
	events := t.round.TakeEvents()
	t.remember(events)
	close(t.changed)
	t.changed = make(chan struct{})

	var transition json.RawMessage
	updates := map[*seat][]socket.Message{}
	for _, s := range t.sessions {
		if s.link == nil {
			continue
		}
		if updates[s.seat] == nil {
			if transition == nil {
				transition = rawjson.Of(t.describe())
			}
			own := eventsFor(s.seat, events)
			update := []socket.Message{t.viewMessage(s.seat, own)}
			if len(own) > 0 {
				update = append(update, message("event.batch", own))
			}
			updates[s.seat] = append(update, socket.Message{Type: "match.transition", Payload: transition, View: true})
		}
		t.stage(s.link, updates[s.seat]...)
	}
}

func message(kind string, payload any) socket.Message {
	view := kind == "observation.full" || kind == "snapshot" || kind == "match.transition"
	return socket.Message{Type: kind, Payload: rawjson.Of(payload), View: view}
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

func (l *Link) SessionID() string { return l.session.id }

// NextSeq numbers a frame. A session's numbers go on across its links.
func (l *Link) NextSeq() int64 { return l.session.sent.Add(1) }

// Send queues a message of the gateway's own, such as a pong.
func (l *Link) Send(kind string, payload any) { l.Push([]socket.Message{message(kind, payload)}, nil) }
