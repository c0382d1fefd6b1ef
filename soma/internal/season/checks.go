package season

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
)

// order asks the workers for a check. Row says what it is of, and who may not take it.
func (s *Service) order(ctx context.Context, conn pgx.Tx, row db.InsertCheckParams, check store.Check) (err error) {
	row.ID, row.Avoid = newID(), append([]string{}, row.Avoid...)
	row.Semantics = terms.LatestSemantics
	if check.Replay != nil {
		row.Semantics = check.Replay.Terms.Semantics
	}
	if row.Input, err = json.Marshal(check); err != nil {
		return err
	}
	job, err := s.checkJob(ctx, conn, row.ID, row.Kind, row.SubjectID)
	if err != nil {
		return err
	}
	row.JobID = &job
	return db.New(conn).InsertCheck(ctx, row)
}

func (t *Tx) order(ctx context.Context, kind lifecycle.CheckKind, subject uuid.UUID, check store.Check) error {
	return t.service.order(ctx, t.conn, db.InsertCheckParams{Kind: kind, SubjectID: subject, SeasonID: &t.ID, EngineDigest: t.EngineDigest}, check)
}

func (s *Service) checkJob(ctx context.Context, conn pgx.Tx, id uuid.UUID, kind lifecycle.CheckKind, subject uuid.UUID) (int64, error) {
	opts := &river.InsertOpts{Priority: urgent}
	switch kind {
	case lifecycle.ReplayCheck: // It is a whole match, so it takes a match's slot.
		opts = &river.InsertOpts{Queue: store.QueueMatches, Priority: ordinary}
	case lifecycle.AdmissionCheck: // An owner's further uploads wait behind everyone's first.
		ahead, err := db.New(conn).AdmissionsAhead(ctx, subject)
		if err != nil {
			return 0, err
		}
		opts.Priority = min(ordinary+ahead, lowest)
	}
	result, err := s.jobs.InsertTx(ctx, conn, store.CheckJob{ID: id}, opts)
	if err != nil {
		return 0, err
	}
	return result.Job.ID, nil
}

// reportOf reads a worker's answer. A check that could not be run becomes a
// refusal that says whose fault that was.
func reportOf(check db.Check) store.Report {
	var report store.Report
	if check.Report == nil || json.Unmarshal(check.Report, &report) != nil {
		return store.Report{Refusal: &refusal.Error{Code: "CHECK_FAILED", Detail: "the ladder could not check it: " + check.FaultDetail}}
	}
	return report
}

func (t *Tx) judgeReports(ctx context.Context) (int, error) {
	checks, err := t.db.TakeReports(ctx, &t.ID)
	for i := 0; i < len(checks) && err == nil; i++ {
		switch check := checks[i]; check.Kind {
		case lifecycle.AdmissionCheck:
			err = t.judgeEntry(ctx, check.SubjectID, reportOf(check))
		case lifecycle.BoardCheck:
			err = t.judgeBoard(ctx, check.SubjectID, reportOf(check))
		case lifecycle.ReplayCheck:
			err = t.judgeReplay(ctx, check)
		}
	}
	return len(checks), err
}
