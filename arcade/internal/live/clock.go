package live

import (
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	// maxBacklog of ticks is caught up, at most maxBurst at a time; more is forgotten.
	maxBacklog = time.Second
	maxBurst   = 8
	// retryAfter is when the host tries again what it could not do.
	retryAfter = time.Second
)

// clock is a table's sense of time. One timer serves everything that falls due.
type clock struct {
	timer *time.Timer
	// runningSince is zero unless a round is running.
	runningSince time.Time
	lastTick     time.Time
	// turn is the position's turn that began at turnBegan, and ends at deadline if that is set.
	turn                int
	turnBegan, deadline time.Time
	// attendedAt is when a controller was last known to be there.
	attendedAt time.Time
	nextSweep  time.Time
	// changed is closed, and replaced, at every update.
	changed chan struct{}
}

func (t *Table) attend() { t.attendedAt = time.Now() }

func (t *Table) startClock(now time.Time) {
	t.runningSince, t.lastTick, t.attendedAt = now, now, now
	t.startTurn(now)
}

func (t *Table) startTurn(now time.Time) {
	t.turn, t.turnBegan = t.round.Position.Turn, now
	if t.TurnTimeoutMS > 0 {
		t.deadline = now.Add(time.Duration(t.TurnTimeoutMS) * time.Millisecond)
	}
}

func (t *Table) stopClock() {
	t.Played, t.runningSince, t.deadline = t.played(), time.Time{}, time.Time{}
	t.attend()
}

func (t *Table) played() time.Duration {
	if t.runningSince.IsZero() {
		return t.Played
	}
	return t.Played + time.Since(t.runningSince)
}

func (t *Table) tickLength() time.Duration {
	return time.Duration(t.Spec.Clock.TickMS()) * time.Millisecond
}

// schedule sets the timer for whatever falls due first.
func (t *Table) schedule() {
	if t.closed {
		return
	}
	next := t.nextSweep
	consider := func(at time.Time) {
		if !at.IsZero() && at.Before(next) {
			next = at
		}
	}
	consider(t.saveDue())
	if t.Match.Status == arcade.Running {
		consider(t.deadline)
		if length := t.tickLength(); length > 0 && !t.outrunsSaves() {
			consider(t.lastTick.Add(length))
		}
		for _, s := range t.seats {
			consider(t.scriptDue(s))
			consider(t.botDue(s))
		}
	}
	t.timer.Reset(time.Until(next))
}

func (t *Table) wake() {
	_ = t.do(func() error { // A table that cannot be saved has logged why.
		now := time.Now()
		due := func(at time.Time) bool { return t.Match.Status == arcade.Running && !at.IsZero() && !at.After(now) }
		if length := t.tickLength(); length > 0 && due(t.lastTick.Add(length)) && !t.outrunsSaves() {
			t.tick(now, length)
		}
		if due(t.deadline) {
			t.timeOut(now)
		}
		for _, s := range t.seats {
			if due(t.scriptDue(s)) {
				t.runScript(s, now)
			}
			if due(t.botDue(s)) {
				t.askBot(s, now)
			}
		}
		if !now.Before(t.nextSweep) {
			t.nextSweep = now.Add(min(5*time.Second, t.host.config.IdleTimeout/4))
			t.sweep(now)
		}
		return nil
	})
}

// tick runs the ticks that are due. They yield one frame if any of them calls for one.
func (t *Table) tick(now time.Time, length time.Duration) {
	if t.host.config.OnTick != nil {
		for at := t.lastTick.Add(length); now.Sub(at) > maxBacklog-length; at = at.Add(length) {
			t.host.config.OnTick(now.Sub(at))
		}
	}
	if oldest := now.Add(-maxBacklog); t.lastTick.Before(oldest) {
		t.lastTick = oldest
	}
	count := min(max(int(now.Sub(t.lastTick)/length), 1), maxBurst)
	rates := t.Spec.Clock
	every := max(1, (2*rates.SimulationHz+rates.NetworkHz)/(2*rates.NetworkHz))
	frame := (t.round.Ticks+count)/every > t.round.Ticks/every
	for i := 1; i <= count && !t.round.Ended; i++ {
		err := t.round.Tick(always, rates.TickMS(), frame && i == count)
		if sandbox.Busy(err) {
			t.lastTick = now
			break
		}
		if err != nil {
			t.fail(err)
			return
		}
		t.lastTick = t.lastTick.Add(length)
		if t.host.config.OnTick != nil {
			t.host.config.OnTick(time.Since(t.lastTick))
		}
	}
	t.touch()
	if frame || t.round.Ended {
		t.moved()
	}
}

// timeOut deals with the seats that have let the turn clock run out. In a
// cartridge of whole turns they miss the turn. Other rules have no move that
// means that, so those seats lose. A bot that waits for the host is not late.
func (t *Table) timeOut(now time.Time) {
	t.deadline = now.Add(retryAfter) // It stands only if the turn does not end now.
	t.look()
	asked := slices.DeleteFunc(slices.Clone(t.seats), func(s *seat) bool { return !t.round.Position.Views[s.index].ToMove })
	late := slices.DeleteFunc(slices.Clone(asked), (*seat).excused)
	switch {
	case t.round.Ended || len(late) == 0 && len(asked) > 0:
	case t.game.Document == nil:
		for _, s := range late {
			t.play(s, t.round.MissedTurn(s.index, "turn-timeout"))
		}
	case t.mistakes > 0:
		t.fail(t.lastMistake)
	case len(late) == 0 || len(late) == len(t.seats):
		t.abort(arcade.Expired, "nobody moved within the turn clock")
	default:
		t.defeat(late, "turn-timeout")
	}
}

// lingering is how long connections may stay at a table once its match is over.
const lingering = 10 * time.Minute

// sweep ends what has been abandoned, or has gone on too long.
func (t *Table) sweep(now time.Time) {
	t.sweepSessions(now)
	present := func(s *seat) bool { return s.Bot == nil && s.Status == arcade.SeatConnected || s.Plan.engaged() }
	awaited := func(s *seat) bool { return s.Bot == nil && !t.round.Forfeited(s.index) }
	onlyBots := t.Match.Status == arcade.Running && !slices.ContainsFunc(t.seats, awaited)
	if !t.Match.Over() && (onlyBots || slices.ContainsFunc(t.seats, present)) {
		t.attend()
	}
	patience := t.host.config.IdleTimeout
	if t.Match.Status == arcade.InLobby {
		patience *= 5
	}
	idle := now.Sub(t.attendedAt)
	limit := time.Duration(t.Spec.Clock.MaxDurationSeconds*t.Match.Series.MaximumRounds) * time.Second
	switch {
	case t.Match.Over():
		if idle > lingering || len(t.sessions)+len(t.tickets) == 0 && idle > patience/6 {
			t.close(socket.MatchOver)
		}
	case idle > patience && !t.Match.InPlay():
		t.Match.Series.Status = arcade.SeriesComplete
		t.commit()
	case idle > patience:
		t.abort(arcade.Expired, "no player was connected")
	case t.Match.Status == arcade.Running && t.played() >= limit:
		t.abort(arcade.Expired, "the match reached its time limit")
	case t.ReplayBytes > maxReplayBytes:
		t.abort(arcade.Failed, "the round's replay grew past 64 MiB")
	}
}
