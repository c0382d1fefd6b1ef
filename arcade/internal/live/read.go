package live

import (
	"context"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
)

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

func (t *Table) mayWatch(actor string) error {
	if t.Match.Lobby.Spectating == "disabled" && actor != t.Match.OwnerID && !t.sits(actor) {
		return refuse.Control("This match has no spectators.")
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
	var of rounds.Progress
	match, err := t.call(actor, func() error {
		if round == 0 {
			round = t.Match.Series.CurrentRound
		}
		if err := t.mayWatch(actor); err != nil {
			return err
		}
		if round < 0 || round > t.Match.Series.CurrentRound {
			return refuse.NotFound("There is no round %d.", round)
		}
		if round == t.Match.Series.CurrentRound && t.Match.InPlay() {
			return refuse.Conflict("A replay holds the seed and every secret, so it is given once its round has ended.")
		}
		of = t.round.Progress
		return nil
	})
	if err != nil {
		return arcade.Replay{}, err
	}
	pages, err := rawjson.Rows[rounds.Page](t.host.queries.Journal(ctx, match.ID, round))
	return of.ReplayOf(pages), err
}
