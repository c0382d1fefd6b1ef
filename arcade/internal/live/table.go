package live

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Table is one live match. Goroutines may share it: its methods take turns, in
// the order of their arrival. An actor is a caller's id, or "" for nobody.
type Table struct {
	host *Host
	// game is nil if the match was over when it was loaded, or once the game is withdrawn.
	game    *Game
	release func()

	mu sync.Mutex
	record
	round    *Round
	seats    []*seat
	sessions map[string]*session
	tickets  map[string]*ticket
	viewers  int
	// recent are the round's latest public events.
	recent  []arcade.Event
	results *memory
	// mistakes counts the rules' failures on actions that they had listed as legal.
	mistakes    int
	lastMistake error
	// lastViews are those that were last sent. Ticks between frames have none.
	lastViews []view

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

	Played      time.Duration `json:"played"`
	Pages       int           `json:"pages"`
	ReplayBytes int           `json:"replayBytes"`
	Progress    *progress     `json:"progress"`
	Holdings    []*holding    `json:"holdings"`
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

func newTable(host *Host, game *Game, release func(), saved record) *Table {
	t := &Table{
		host: host, game: game, release: release, record: saved,
		sessions: map[string]*session{}, tickets: map[string]*ticket{}, results: newMemory(),
	}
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
	return arcade.Refuse(503, "SERVICE_UNAVAILABLE", "The match is moving to another node. Try again.")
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
		t.close("owner-changed")
		return unavailable()
	}
	for _, d := range t.staged {
		d.link.push(d.messages, d.closing)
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
		t.abort(arcade.Failed, reasonOf(err))
	}
}

func reasonOf(err error) string {
	if problem, ok := errors.AsType[*arcade.Problem](err); ok {
		return problem.Detail
	}
	return err.Error()
}

// call is do for an operation whose answer is the match.
func (t *Table) call(actor string, operation func() error) (match arcade.Match, err error) {
	err = t.do(func() error {
		if t.Match.Visibility == "private" && actor != t.Match.OwnerID {
			return denied("This match is private.")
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
			s.link.push(nil, &Closed{Reason: reason})
		}
	}
	t.dismissBots()
	t.release()
	t.host.forget(t)
}

// describe returns a copy of the match as it stands.
func (t *Table) describe() arcade.Match {
	m := t.Match
	m.StateSequence, m.EventSequence, m.ViewerCount = t.round.StateSequence, t.round.EventSequence, t.viewers
	m.Seats, m.Series.Scores = slices.Clone(m.Seats), maps.Clone(m.Series.Scores)
	m.Series.RestartVotes = slices.Clone(m.Series.RestartVotes)
	for i, s := range t.seats {
		m.Seats[i].Joinable = t.joinable(s)
	}
	return m
}

// Describe returns the match.
func (t *Table) Describe(actor string) (arcade.Match, error) {
	return t.call(actor, func() error { return nil })
}

// Details returns what the closed form of a match has no room for.
func (t *Table) Details(actor string) (details arcade.MatchDetails, err error) {
	_, err = t.call(actor, func() error {
		details = arcade.MatchDetails{
			GameID: t.GameID, Configuration: t.round.Configuration, SeedChosen: t.SeedChosen, TurnTimeoutMS: t.TurnTimeoutMS, Reason: t.Reason,
		}
		return nil
	})
	return details, err
}

func (t *Table) sits(actor string) bool {
	return actor != "" && slices.ContainsFunc(t.seats, func(s *seat) bool { return s.ActorID == actor })
}

func (t *Table) invited(actor string) bool {
	lobby := t.Match.Lobby
	return lobby.JoinPolicy == "open" || actor == t.Match.OwnerID || slices.Contains(lobby.InvitedActorIDs, actor)
}

func (t *Table) mayWatch(actor string) error {
	if t.Match.Lobby.Spectating == "disabled" && actor != t.Match.OwnerID && !t.sits(actor) {
		return denied("This match has no spectators.")
	}
	return nil
}

// State returns the public view, and the latest public events after a sequence.
func (t *Table) State(actor string, afterEvent int) (snapshot arcade.Snapshot, err error) {
	snapshot.Match, err = t.call(actor, func() error {
		if err := t.mayWatch(actor); err != nil {
			return err
		}
		snapshot.PublicState = t.public()
		snapshot.Events = slices.DeleteFunc(append([]arcade.Event{}, t.recent...), func(e arcade.Event) bool { return e.Sequence <= afterEvent })
		return nil
	})
	return snapshot, err
}

// Replay returns a round that has ended, counting from 1. Round 0 is the current one.
func (t *Table) Replay(ctx context.Context, actor string, round int) (arcade.Replay, error) {
	var of progress
	match, err := t.call(actor, func() error {
		if round == 0 {
			round = t.Match.Series.CurrentRound
		}
		if err := t.mayWatch(actor); err != nil {
			return err
		}
		if round < 0 || round > t.Match.Series.CurrentRound {
			return notFound("There is no round %d.", round)
		}
		if round == t.Match.Series.CurrentRound && t.Match.InPlay() {
			return conflict("A replay holds the seed and every secret, so it is given once its round has ended.")
		}
		of = t.round.progress
		return nil
	})
	if err != nil {
		return arcade.Replay{}, err
	}
	pages, err := readPages(t.host.queries.Journal(ctx, match.ID, round))
	return of.replayOf(pages), err
}

// Cancel ends the match at its owner's wish.
func (t *Table) Cancel(actor string) (arcade.Match, error) {
	return t.call(actor, func() error {
		switch {
		case actor != t.Match.OwnerID:
			return denied("Only its owner may cancel a match.")
		case t.Match.Status == arcade.Canceled:
		case t.Match.Over():
			return arcade.Refuse(409, "MATCH_NOT_RUNNING", "The match is over.")
		default:
			t.abort(arcade.Canceled, "canceled by its owner")
		}
		return nil
	})
}

// Restart asks for the next round of a series.
func (t *Table) Restart(actor string) (arcade.Match, error) {
	return t.call(actor, func() error {
		series := &t.Match.Series
		unanimous := series.RestartPolicy == "unanimous"
		switch {
		case unanimous && !t.sits(actor):
			return denied("Only the players may vote for another round.")
		case !unanimous && actor != t.Match.OwnerID:
			return denied("Only the match's owner may start another round.")
		case series.Status != arcade.SeriesAwaiting:
			return conflict("The series is not waiting for a restart.")
		}
		if !slices.Contains(series.RestartVotes, actor) {
			series.RestartVotes = append(series.RestartVotes, actor)
		}
		undecided := func(s *seat) bool { return s.ActorID != "" && !slices.Contains(series.RestartVotes, s.ActorID) }
		if unanimous && slices.ContainsFunc(t.seats, undecided) {
			t.commit()
		} else {
			t.nextRound()
		}
		return nil
	})
}

// deal replaces the round by a new one with a seed that nobody can predict.
func (t *Table) deal() bool {
	setup := t.round.Setup
	setup.Seed = rand.Text()
	var round *Round
	err := patiently(func() (err error) {
		round, err = Deal(always, t.game, setup)
		return err
	})
	if err != nil {
		t.fail(err)
		return false
	}
	t.turnPage()
	t.round, t.recent = round, nil
	return true
}

func (t *Table) nextRound() {
	if !t.deal() {
		return
	}
	series := &t.Match.Series
	series.CurrentRound++
	series.Status, series.RestartVotes = arcade.SeriesActive, []string{}
	t.Match.OwnershipEpoch++
	t.Match.Result, t.Pages, t.ReplayBytes = nil, 0, 0
	for _, s := range t.seats {
		s.Release, s.overruns = nil, 0
		s.pilot.newRound()
	}
	clear(t.Paid)
	t.start()
}

func (t *Table) start() {
	t.Match.Status = arcade.Running
	t.round.Start(t.Match.OwnershipEpoch)
	t.startClock(time.Now())
	t.mustSave = true
	t.moved()
}

// moved follows every transition that is to be shown.
func (t *Table) moved() {
	if t.round.Ended {
		t.complete(t.round.Result())
		return
	}
	if t.round.Position.Turn != t.turn {
		t.startTurn(time.Now())
	}
	t.mustSave = t.mustSave || !arcade.Ticks(t.Match.Mode)
	t.publish()
}

func (t *Table) complete(result json.RawMessage) {
	t.stopClock()
	t.Match.Status, t.Match.Result = arcade.Completed, result
	series := &t.Match.Series
	var said outcome
	_ = json.Unmarshal(result, &said) // A result may be any JSON.
	if t.seatByID(said.WinnerSeatID) != nil {
		series.Scores[said.WinnerSeatID]++
	}
	series.Status = arcade.SeriesComplete
	if series.CurrentRound < series.MaximumRounds {
		series.Status = arcade.SeriesAwaiting
	}
	t.commit()
	if series.Status == arcade.SeriesAwaiting && series.RestartPolicy == "automatic" {
		t.nextRound()
	}
}

// abort ends the match, and its series, without a result.
func (t *Table) abort(status, reason string) {
	t.stopClock()
	if !t.round.Ended {
		t.round.end("match."+status, encode(map[string]string{"reason": reason}))
	}
	t.Match.Status, t.Match.Series.Status, t.Reason = status, arcade.SeriesComplete, reason
	t.commit()
}

func (t *Table) fail(cause error) {
	message, ok := RulesFault(cause)
	if !ok {
		t.host.log.Error("a live match failed", "match", t.Match.ID, "err", cause)
		message = "the host could not run the rules"
	}
	t.abort(arcade.Failed, message)
}

// look fills in the views. If the rules cannot, they are empty and the match fails.
func (t *Table) look() {
	if t.round.Position.Views != nil {
		return
	}
	var err error
	if t.game != nil {
		err = patiently(func() error { return t.round.look(always) })
	}
	if t.round.Position.Views == nil {
		t.round.Position.Views = slices.Repeat([]view{{Legal: []json.RawMessage{}}}, len(t.seats))
	}
	if err != nil && !t.round.Ended {
		t.fail(err)
	}
}

// public returns the spectators' view, which is left out while there are none.
func (t *Table) public() json.RawMessage {
	t.look()
	p := t.round.Position
	if p.Public != nil || t.game == nil || t.game.Document == nil {
		return p.Public
	}
	seen := position{Kept: p.Kept, Public: json.RawMessage("null")}
	err := t.game.rules().look(always, &seen)
	if sandbox.Busy(err) {
		return nil
	}
	if p.Public = seen.Public; err != nil && !t.round.Ended {
		t.fail(err)
	}
	return p.Public
}

// commit publishes a change that must be saved first.
func (t *Table) commit() {
	t.mustSave = true
	t.publish()
}
