package live

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Table is one live match. Goroutines may share it: its methods take turns, in
// the order of their arrival. An actor is a caller's id, or "" for nobody.
type Table struct {
	host *Host
	// game is nil if the match was over when it was loaded, or once the game is withdrawn.
	game    *rounds.Game
	release func()

	mu sync.Mutex
	record
	round    *rounds.Round
	seats    []*seat
	sessions map[string]*session
	tickets  map[string]*ticket
	viewers  int
	// recent are the round's latest public events.
	recent []arcade.Event
	// results holds the latest by seat and action id, for duplicates.
	results *simplelru.LRU[[2]string, arcade.Result]
	// mistakes counts the rules' failures on actions that they had listed as legal.
	mistakes    int
	lastMistake error
	// lastViews are those that were last sent. Ticks between frames have none.
	lastViews []rounds.View

	clock
	saver
	// staged is sent once the state that it shows is safe.
	staged []delivery
	closed bool
}

// record is all that another node needs to go on with a match.
type record struct {
	Match         arcade.Match `json:"match"`
	GameID        string       `json:"gameId"`
	GameTitle     string       `json:"gameTitle"`
	Summary       string       `json:"summary"`
	Spec          arcade.Spec  `json:"spec"`
	SeedChosen    bool         `json:"seedChosen"`
	TurnTimeoutMS int          `json:"turnTimeoutMs"`
	// Pool names the matchmaking requests that this match suits, if any do.
	Pool   string `json:"pool"`
	Reason string `json:"reason"`

	Played      time.Duration    `json:"played"`
	Pages       int              `json:"pages"`
	ReplayBytes int              `json:"replayBytes"`
	Progress    *rounds.Progress `json:"progress"`
	Holdings    []*holding       `json:"holdings"`
	// Paid is by seat: the bytes that its actions have taken from its share of the round's replay.
	Paid []int `json:"paid"`
}

// A holding is what is saved of a seat, and goes when its controller does.
type holding struct {
	// Released seats can be claimed after the lobby.
	Released bool `json:"released,omitempty"`
	// Release is the action that lets go of a held control.
	Release json.RawMessage `json:"release,omitempty"`
	Bot     *arcade.Bot     `json:"bot,omitempty"`
	Plan    *plan           `json:"plan,omitempty"`
	// Coaching is for the next review.
	Coaching []string `json:"coaching,omitempty"`
}

// A seat is the same place in record.Match.Seats and record.Holdings, with what
// lasts only as long as this process.
type seat struct {
	*arcade.Seat
	*holding
	index   int
	limiter *rate.Limiter
	// leftAt is when its last connection closed.
	leftAt time.Time
	pilot  pilot
	bot    *botSeat
	// overruns counts the round's unlisted actions on which the rules ran out of something.
	overruns int
}

// Direct actions may come at this rate for each seat, whatever the game allows scripts.
const (
	actionsPerSecond = 40
	actionBurst      = 80
)

func newTable(host *Host, game *rounds.Game, release func(), saved record) *Table {
	t := &Table{
		host: host, game: game, release: release, record: saved,
		sessions: map[string]*session{}, tickets: map[string]*ticket{},
	}
	t.results, _ = simplelru.NewLRU[[2]string, arcade.Result](rememberedResults, nil) // Fails only for a size below 1.
	for i := range t.Match.Seats {
		t.seats = append(t.seats, &seat{
			Seat: &t.Match.Seats[i], holding: t.Holdings[i], index: i,
			limiter: rate.NewLimiter(actionsPerSecond, actionBurst), leftAt: time.Now(),
		})
	}
	if t.Paid == nil {
		t.Paid = make([]int, len(t.seats))
	}
	t.heldEpoch, t.attendedAt = t.Match.OwnershipEpoch, time.Now()
	t.changed = make(chan struct{})
	t.timer = time.AfterFunc(time.Hour, t.wake)
	return t
}

// always is the context of a table's own work, which no caller may cut short.
var always = context.Background()

func unavailable() error {
	return refuse.Unavailable("The match is moving to another node. Try again.")
}

// do runs an operation, saves what must be saved, and only then tells anyone.
func (t *Table) do(operation func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return unavailable()
	}
	t.stopIfWithdrawn()
	refusal := operation()
	if t.Match.Over() {
		t.dismissBots()
	}
	if err := t.save(); err != nil {
		t.host.log.Warn("a live table could not be saved, and was let go", "match", t.Match.ID, "err", err)
		t.close(socket.OwnerChanged)
		return unavailable()
	}
	for _, d := range t.staged {
		d.link.Push(d.messages, d.closing)
	}
	clear(t.staged)
	t.staged = t.staged[:0]
	t.schedule()
	return refusal
}

// stopIfWithdrawn ends a match whose game may no longer run, and runs none of it again.
func (t *Table) stopIfWithdrawn() {
	if t.game == nil || t.game.Withdrawn == nil {
		return
	}
	err := t.game.Withdrawn()
	if err == nil {
		return
	}
	t.game = nil
	if !t.Match.Over() {
		t.abort(arcade.Failed, refuse.Detail(err))
	}
}

// call is do for an operation whose answer is the match.
func (t *Table) call(actor string, operation func() error) (match arcade.Match, err error) {
	err = t.do(func() error {
		if t.Match.Visibility == "private" && actor != t.Match.OwnerID {
			return refuse.Control("This match is private.")
		}
		err := operation()
		match = t.describe()
		return err
	})
	return match, err
}

// close lets go of the table without saving it.
func (t *Table) close(reason string) {
	if t.closed {
		return
	}
	t.closed = true
	t.timer.Stop()
	close(t.changed)
	for _, s := range t.sessions {
		if s.link != nil {
			s.link.Push(nil, &socket.Closed{Reason: reason})
		}
	}
	t.dismissBots()
	t.release()
	t.host.forget(t)
}

// patiently makes a call again while the sandbox is busy, for up to busyPatience.
// It is for what a table cannot refuse, and cannot go on without.
func patiently(call func() error) error {
	const busyPatience, pause = 10 * time.Second, 20 * time.Millisecond
	deadline := time.Now().Add(busyPatience)
	for {
		if err := call(); !sandbox.Busy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
