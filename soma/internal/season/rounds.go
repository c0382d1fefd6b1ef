package season

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
)

// Rounds returns the round that runs in a season, if any, and those to come, soonest first.
func Rounds(ctx context.Context, q *db.Queries, season uuid.UUID) (running *db.Round, scheduled []db.Round, err error) {
	open, err := q.OpenRounds(ctx, season)
	for _, round := range open {
		if round.StartedAt != nil {
			running = &round
		} else {
			scheduled = append(scheduled, round)
		}
	}
	return running, scheduled, err
}

// RunningFinals returns nil unless the finals are under way.
func (t *Tx) RunningFinals(ctx context.Context) (*db.Round, error) {
	running, _, err := Rounds(ctx, t.DB, t.ID)
	if err != nil || running == nil || running.Kind != lifecycle.Finals {
		return nil, err
	}
	return running, nil
}
