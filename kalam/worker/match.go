package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/workerdb"
	"github.com/rung-ladder/rung/kalam"
)

func (w *Worker) workMatch(ctx context.Context, job *river.Job[store.MatchJob]) error {
	c := w.newClaim(job.Args.ID)
	input, err := w.db.ClaimMatch(ctx, workerdb.ClaimMatchParams{ID: c.id, Worker: w.id, Token: c.token, LeaseMS: w.leaseMS()})
	if err != nil {
		return err
	}
	return c.work(ctx, input, func(ctx context.Context, input []byte) error {
		var assignment store.Assignment
		if err := json.Unmarshal(input, &assignment); err != nil {
			return err
		}
		outcome, err := w.play(ctx, assignment)
		if err != nil {
			return err
		}
		return c.finish(ctx, outcome)
	})
}

func (w *Worker) play(ctx context.Context, a store.Assignment) (outcome *kalam.Outcome, err error) {
	match := kalam.Match{ID: a.MatchID.String(), Seed: a.Seed, Terms: a.Terms}
	if match.Board, err = w.board(ctx, a.BoardID); err != nil {
		return nil, err
	}
	for _, seat := range a.Seats {
		entry, release, err := w.entries.Borrow(ctx, seat.Digests())
		if err != nil {
			return nil, fmt.Errorf("%w: %s: %w", errUnavailable, seat.Label, err)
		}
		defer release()
		match.Seats = append(match.Seats, kalam.Seat{Entrant: entry, Label: seat.Label, Model: seat.VersionID, MaxWork: seat.MaxWork})
	}
	err = w.shelf.With(ctx, a.EngineDigest, func(game *cartridge.Game) (err error) {
		outcome, err = kalam.Play(ctx, game, match)
		return err
	})
	if err == nil {
		w.metrics.matches.Inc()
		w.metrics.playing.Add(outcome.Timings.Total().Seconds())
	}
	return outcome, err
}

func (c claim) finish(ctx context.Context, outcome *kalam.Outcome) error {
	result, err := json.Marshal(resultOf(outcome))
	if err != nil {
		return err
	}
	envelope, err := outcome.Replay.Encode()
	if err != nil {
		return err
	}
	params := workerdb.FinishMatchParams{ID: c.id, Token: c.token, Result: result, Replay: compress(envelope)}
	return c.write(ctx, func(ctx context.Context) (bool, error) { return c.db.FinishMatch(ctx, params) })
}

func resultOf(outcome *kalam.Outcome) store.Result {
	replay := outcome.Replay
	result := store.Result{
		Reason: store.Text(replay.Reason), Turns: replay.Turns, ResultDigest: replay.ResultDigest,
		PlayMS: outcome.Timings.Total().Seconds() * 1000,
	}
	for i, rank := range replay.Ranks() {
		seat := replay.Seats[i]
		line := store.SeatResult{
			Seat: i, Rank: rank, Score: replay.Scores[i], Strikes: seat.Strikes, Forfeited: seat.Forfeited,
			ThinkMS: float64(seat.InferUSTotal) / 1000, Log: outcome.Logs[i],
		}
		if n := len(seat.StrikeCauses); n > 0 {
			last := seat.StrikeCauses[n-1]
			line.LastStrike = store.Text(fmt.Sprintf("turn %d: %s: %s", last.Turn, last.Cause, last.Message))
		}
		result.Seats = append(result.Seats, line)
	}
	return result
}

// A compressor's tables cost more to make than a short match does to play.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func compress(data []byte) []byte {
	var out bytes.Buffer
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	zip.Reset(&out)
	_, _ = zip.Write(data) // A buffer takes everything.
	_ = zip.Close()
	return out.Bytes()
}
