package rating

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

// Recheck has the season's share of matches that have just been rated played again,
// trials aside, if there is a worker of another name.
func Recheck(ctx context.Context, t *season.Tx, rated []db.FinishedMatchesRow) error {
	return season.Each(rated, nil, func(m db.FinishedMatchesRow) error {
		if m.Kind == lifecycle.TrialMatch || m.WorkerID == nil || t.Rand.Float64() >= t.Rules().Replays.RecheckShare {
			return nil
		}
		if other, err := t.DB.OtherWorkerLives(ctx, *m.WorkerID); err != nil || !other {
			return err
		}
		plays, err := t.DB.Plays(ctx, m.ID)
		if err != nil {
			return err
		}
		return playAgain(ctx, t, m.ID, plays)
	})
}

// playAgain orders a match from a worker that has not played it.
func playAgain(ctx context.Context, t *season.Tx, match uuid.UUID, plays []db.PlaysRow) error {
	data, err := t.DB.Assignment(ctx, match)
	if err != nil {
		return err
	}
	var assignment store.Assignment
	if err := json.Unmarshal(data, &assignment); err != nil {
		return err
	}
	row := db.InsertCheckParams{Kind: lifecycle.ReplayCheck, SubjectID: match, SeasonID: &t.ID, EngineDigest: assignment.EngineDigest}
	for _, play := range plays {
		row.Avoid = append(row.Avoid, play.Worker)
	}
	return queue.OrderAs(ctx, t.Service, t.Conn, row, store.Check{Replay: &assignment})
}

// JudgeReplay compares the plays of a match. If two differ a third decides: the
// worker that is outvoted is sidelined, and its result, if it was the one rated, is voided.
func JudgeReplay(ctx context.Context, t *season.Tx, check db.Check) error {
	if check.Report == nil {
		return nil
	}
	match := check.SubjectID
	plays, err := t.DB.Plays(ctx, match)
	if err != nil || len(plays) < 2 || plays[0].ResultDigest == plays[1].ResultDigest {
		return err
	}
	if len(plays) == 2 {
		return playAgain(ctx, t, match, plays)
	}
	first, second, third := plays[0], plays[1], plays[2]
	outvoted := map[string]string{first.ResultDigest: second.Worker, second.ResultDigest: first.Worker}[third.ResultDigest]
	if outvoted != "" {
		t.Service.Log.Error("a worker's result was outvoted, so it is sidelined", "worker", outvoted, "match", match)
		if err := t.DB.SidelineWorker(ctx, true, "two other workers disagree with its result of match "+match.String(), outvoted); err != nil {
			return err
		}
	}
	wrong := third.ResultDigest != first.ResultDigest
	if wrong {
		if _, err := Void(ctx, t, []uuid.UUID{match}, "RESULT_MISMATCH"); err != nil {
			return err
		}
	}
	return t.Audit(ctx, "match.dispute", match.String(), map[string]any{"voided": wrong, "sidelined": outvoted})
}
