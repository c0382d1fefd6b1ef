package worker

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/internal/playlog"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

func (w *Worker) workMatch(ctx context.Context, job *river.Job[store.MatchJob]) error {
	c := w.newClaim(job.Args.ID)
	input, err := w.db.ClaimMatch(ctx, c.ask())
	if err != nil {
		return err
	}
	return work(c, job.Queue, input, func(ctx context.Context, assignment store.Assignment) error {
		outcome, err := c.play(ctx, assignment, false)
		c.charge(ctx)
		if err != nil {
			return err
		}
		if stands, err := c.rule(outcome.Replay); err != nil || !stands {
			return err
		}
		return c.finish(outcome)
	})
}

// play plays an assignment. A second play takes its rulings as given, and makes none.
func (c *claim) play(ctx context.Context, a store.Assignment, second bool) (outcome *playlog.Outcome, err error) {
	match := kalam.Match{ID: a.MatchID.String(), Seed: a.Seed, Terms: a.Terms, Again: second, Pace: c.pace}
	longest := longestMatch(c.box, a.Terms, a.Seats)
	if second {
		longest = guard.Scale(longest, guard.Patience)
	}
	c.allow(longest)
	if match.Board, err = c.board(ctx, a.BoardID); err != nil {
		return nil, err
	}
	leave, err := c.lendRuntimes(ctx, a.Terms)
	if err != nil {
		return nil, err
	}
	defer leave()
	free, err := c.reserve(ctx, a)
	if err != nil {
		return nil, err
	}
	defer free()
	for i, seat := range a.Seats {
		var entry kalam.Entrant
		var release func()
		if c.meter.run(i, func() { entry, release, err = c.shelf.LendEntry(ctx, c.memory, seat.Entry, a.Terms) }); err != nil {
			return nil, fmt.Errorf("%w: %s: %w", errUnavailable, seat.Label, err)
		}
		defer release()
		match.Seats = append(match.Seats, kalam.Seat{Entrant: entry, Label: seat.Label, Model: seat.VersionID, MaxWork: seat.MaxWork})
	}
	for _, ruling := range a.Rulings {
		match.Seats[ruling.Seat].Ruling = &envelope.Strike{Turn: ruling.Turn, Cause: envelope.CauseTooSlow}
	}
	game, release, err := c.shelf.Lend(ctx, a.EngineDigest)
	if err != nil {
		return nil, err
	}
	defer release()
	outcome, err = kalam.Play(ctx, game, match)
	if err == nil {
		c.matches.Inc()
		c.playing.Add(outcome.Timings.Total().Seconds())
	}
	return outcome, err
}

// lendRuntimes borrows a match's runtimes ahead of its entries, so that loading them is no seat's time.
func (c *claim) lendRuntimes(ctx context.Context, t terms.Terms) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, one := range releases {
			one()
		}
	}
	for kind, build := range t.Runtimes {
		c.allow(longestRuntime)
		one, err := c.shelf.LendRuntime(ctx, c.memory, kind, build, nil)
		if err != nil {
			release()
			return nil, err
		}
		releases = append(releases, one)
	}
	return release, nil
}

// pace runs a seat once its match has a core, and meters it.
func (c *claim) pace(ctx context.Context, seat int, run func()) error {
	if err := c.share.pace(ctx); err != nil {
		return err
	}
	c.meter.run(seat, run)
	return nil
}

// rule reports whether a result stands. One in which a seat was too slow stands
// only if that happened before. Otherwise the match goes back to the queue.
func (c *claim) rule(replay *envelope.Replay) (stands bool, err error) {
	var seats, turns []int
	for _, seat := range replay.Seats {
		if ruling := seat.Ruling(); ruling != nil {
			seats, turns = append(seats, seat.Seat), append(turns, ruling.Turn)
		}
	}
	if seats == nil {
		return true, nil
	}
	err = c.write(func(ctx context.Context) (_ bool, err error) {
		stands, err = c.db.RuleTooSlow(ctx, c.id, c.token, seats, turns)
		return true, err
	})
	return stands, err
}

func (c *claim) finish(outcome *playlog.Outcome) error {
	result, err := json.Marshal(resultOf(outcome))
	if err != nil {
		return err
	}
	playlog.Publish(outcome.Replay) // The owners' logs, in the result, keep the whole of each strike.
	envelope, err := outcome.Replay.Encode()
	if err != nil {
		return err
	}
	replay := fileset.Gzip(envelope)
	return c.write(func(ctx context.Context) (bool, error) { return c.db.FinishMatch(ctx, c.id, c.token, result, replay) })
}

func resultOf(outcome *playlog.Outcome) store.Result {
	replay := outcome.Replay
	result := store.Result{
		Reason: store.Text(replay.Reason), Turns: replay.Turns, ResultDigest: replay.ResultDigest,
		PlayMS: outcome.Timings.Total().Seconds() * 1000,
	}
	for i, rank := range replay.Ranks() {
		seat := replay.Seats[i]
		result.Seats = append(result.Seats, store.SeatResult{
			Seat: i, Rank: rank, Score: replay.Scores[i], Strikes: seat.Strikes, Forfeited: seat.Forfeited,
			ThinkMS: float64(seat.InferUSTotal) / 1000, Log: outcome.Log(i), LastStrike: store.Text(outcome.ChiefFault(i)),
		})
	}
	return result
}

// boardsKept bounds the cache of boards, which never change once uploaded.
const boardsKept = 128

func (w *Worker) board(ctx context.Context, id uuid.UUID) (cartridge.Board, error) {
	return w.boards.Get(id, func() (cartridge.Board, error) {
		body, err := w.db.BoardBody(ctx, id)
		if err != nil {
			return cartridge.Board{}, err
		}
		return cartridge.ParseBoard("board", body)
	})
}
