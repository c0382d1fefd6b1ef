package live

import (
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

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
