package season

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store/db"
)

// reap sets the clock, takes back the work of workers that fell silent, and makes a job for
// whatever waits without one.
func (s *Service) reap(ctx context.Context) error {
	if err := s.Clock.Sync(ctx, s.pool); err != nil {
		return err
	}
	lapsed, err := s.db.ReleaseLapsed(ctx)
	if err != nil {
		return err
	}
	for _, id := range lapsed {
		s.log.Warn("a lease lapsed", "id", id)
	}
	return pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		matches, err := q.StrandedMatches(ctx)
		if err != nil {
			return err
		}
		if err := s.queueMatches(ctx, conn, matches, urgent); err != nil {
			return err
		}
		checks, err := q.StrandedChecks(ctx)
		if err != nil {
			return err
		}
		for _, check := range checks {
			job, err := s.checkJob(ctx, conn, check.ID, check.Kind, check.SubjectID)
			if err != nil {
				return err
			}
			if err := q.QueueCheck(ctx, check.ID, &job); err != nil {
				return err
			}
		}
		return nil
	})
}

// ExpireReplays deletes the replays that have outlived their season's retention.
func (s *Service) ExpireReplays(ctx context.Context) error {
	for {
		if deleted, err := s.db.ExpireReplays(ctx); err != nil || deleted == 0 {
			return err
		}
	}
}
