package live

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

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
	if winner := rounds.Winner(result); t.seatByID(winner) != nil {
		series.Scores[winner]++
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

// defeat ends a JavaScript game's round with those seats as its losers.
func (t *Table) defeat(losers []*seat, reason string) {
	var indexes []int
	for _, s := range losers {
		indexes = append(indexes, s.index)
	}
	t.complete(t.round.Defeat(indexes, reason))
}

// Restart asks for the next round of a series.
func (t *Table) Restart(actor string) (arcade.Match, error) {
	return t.call(actor, func() error {
		series := &t.Match.Series
		unanimous := series.RestartPolicy == "unanimous"
		switch {
		case unanimous && !t.sits(actor):
			return refuse.Control("Only the players may vote for another round.")
		case !unanimous && actor != t.Match.OwnerID:
			return refuse.Control("Only the match's owner may start another round.")
		case series.Status != arcade.SeriesAwaiting:
			return refuse.Conflict("The series is not waiting for a restart.")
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

// deal replaces the round by a new one with a seed that nobody can predict.
func (t *Table) deal() bool {
	setup := t.round.Setup
	setup.Seed = rand.Text()
	var round *rounds.Round
	err := patiently(func() (err error) {
		round, err = rounds.Deal(always, t.game, setup)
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

// Cancel ends the match at its owner's wish.
func (t *Table) Cancel(actor string) (arcade.Match, error) {
	return t.call(actor, func() error {
		switch {
		case actor != t.Match.OwnerID:
			return refuse.Control("Only its owner may cancel a match.")
		case t.Match.Status == arcade.Canceled:
		case t.Match.Over():
			return refuse.NotRunning("The match is over.")
		default:
			t.abort(arcade.Canceled, "canceled by its owner")
		}
		return nil
	})
}

// abort ends the match, and its series, without a result.
func (t *Table) abort(status, reason string) {
	t.stopClock()
	t.round.Abort(status, reason)
	t.Match.Status, t.Match.Series.Status, t.Reason = status, arcade.SeriesComplete, reason
	t.commit()
}

func (t *Table) fail(cause error) {
	message, ok := rounds.RulesFault(cause)
	if !ok {
		t.host.log.Error("a live match failed", "match", t.Match.ID, "err", cause)
		message = "the host could not run the rules"
	}
	t.abort(arcade.Failed, message)
}
