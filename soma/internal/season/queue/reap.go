package queue

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// Reap sets the clock, takes back the work of workers that fell silent, and makes a job for
// whatever waits without one.
func Reap(ctx context.Context, s *season.Service) error {
	if err := s.Clock.Sync(ctx, s.Pool); err != nil {
		return err
	}
	lapsed, err := s.DB.ReleaseLapsed(ctx)
	if err != nil {
		return err
	}
	for _, id := range lapsed {
		s.Log.Warn("a lease lapsed", "id", id)
	}
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		matches, err := q.StrandedMatches(ctx)
		if err != nil {
			return err
		}
		if err := enqueue(ctx, s, conn, matches, urgent); err != nil {
			return err
		}
		checks, err := q.StrandedChecks(ctx)
		return season.Each(checks, err, func(check db.StrandedChecksRow) error {
			job, err := checkJob(ctx, s, conn, check.ID, check.Kind, check.SubjectID)
			if err != nil {
				return err
			}
			return q.QueueCheck(ctx, check.ID, &job)
		})
	})
}
