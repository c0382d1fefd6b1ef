package admission

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// ArrangeTrials books a trial for each verified version that has none under way.
func ArrangeTrials(ctx context.Context, t *season.Tx) error {
	candidates, err := t.DB.AwaitingTrial(ctx, t.ID)
	if err != nil || len(candidates) == 0 {
		return err
	}
	boards, err := t.DB.BoardsInPlay(ctx, t.ID)
	if err != nil || len(boards) == 0 {
		return err
	}
	baselines, err := t.DB.ActiveBaselines(ctx, t.ID)
	boards = trialBoards(boards, len(baselines))
	return season.Each(candidates, err, func(c db.AwaitingTrialRow) error { return arrangeTrial(ctx, t, c, boards, baselines) })
}

// trialBoards are those that the baselines can fill or, failing that, the smallest.
func trialBoards(boards []db.BoardsInPlayRow, baselines int) []db.BoardsInPlayRow {
	fewest := slices.MinFunc(boards, func(a, b db.BoardsInPlayRow) int { return a.Players - b.Players }).Players
	return slices.DeleteFunc(slices.Clone(boards), func(b db.BoardsInPlayRow) bool { return b.Players > max(baselines+1, fewest) })
}

func arrangeTrial(ctx context.Context, t *season.Tx, candidate db.AwaitingTrialRow, boards []db.BoardsInPlayRow, baselines []db.ActiveBaselinesRow) error {
	v := candidate.Version
	if candidate.TrialFailed {
		v.Trials++
	}
	if v.Trials >= t.Rules().Pairing.TrialsMax {
		code := codeUnplayable
		if candidate.FaultReason == store.FaultUnavailable {
			code = codeNoRunner
		}
		return roster.Reject(ctx, t, v, code, "its trials could not be played: "+candidate.FaultReason+": "+candidate.FaultDetail)
	}

	// Baselines of its class sit first. Too few sit twice, and with none it meets itself.
	var own, others []uuid.UUID
	for _, baseline := range baselines {
		if baseline.Class == v.Class {
			own = append(own, baseline.ID)
		} else {
			others = append(others, baseline.ID)
		}
	}
	rivals := append(own, others...)
	if len(rivals) == 0 {
		rivals = []uuid.UUID{v.ID}
	}
	board := boards[v.Trials%len(boards)]
	seats := []uuid.UUID{v.ID}
	for i := range board.Players - 1 {
		seats = append(seats, rivals[i%len(rivals)])
	}
	ids, err := queue.Book(ctx, t, lifecycle.TrialMatch, nil, []queue.Booking{{Board: board.ID, Versions: seats, Seeds: queue.RandomSeeds(t)}})
	if err != nil {
		return err
	}
	v.TrialID = &ids[0]
	return roster.SaveVersion(ctx, t, v)
}

// DecideTrials acts on the trials among matches that have just been rated.
func DecideTrials(ctx context.Context, t *season.Tx, rated []db.FinishedMatchesRow) error {
	return season.Each(rated, nil, func(m db.FinishedMatchesRow) error { return decideTrial(ctx, t, m) })
}

// decideTrial promotes a candidate that did not forfeit, whatever its rank. Only then do others see its trial.
func decideTrial(ctx context.Context, t *season.Tx, m db.FinishedMatchesRow) error {
	if m.Kind != lifecycle.TrialMatch {
		return nil
	}
	seat, err := t.DB.MatchSeat(ctx, m.ID, 0)
	if err != nil {
		return err
	}
	v, err := t.DB.Version(ctx, seat.VersionID)
	if err != nil || v.Status != lifecycle.Verified {
		return err
	}
	if seat.Forfeited {
		return roster.Reject(ctx, t, v, "FORFEIT", "it forfeited its trial; the last strike was on "+seat.LastStrike)
	}
	if err := t.DB.ListMatch(ctx, m.ID); err != nil {
		return err
	}
	return roster.Promote(ctx, t, v, seat.ThinkMS)
}
