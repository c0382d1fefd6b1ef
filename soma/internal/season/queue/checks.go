package queue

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
	"github.com/rung-ladder/rung/soma/internal/season"
)

// OrderAs asks the workers for a check. Row says what it is of, and who may not take it.
func OrderAs(ctx context.Context, s *season.Service, conn pgx.Tx, row db.InsertCheckParams, check store.Check) (err error) {
	row.ID, row.Avoid = season.NewID(), append([]string{}, row.Avoid...)
	row.Semantics = terms.LatestSemantics
	if check.Replay != nil {
		row.Semantics = check.Replay.Terms.Semantics
	}
	if row.Input, err = json.Marshal(check); err != nil {
		return err
	}
	job, err := checkJob(ctx, s, conn, row.ID, row.Kind, row.SubjectID)
	if err != nil {
		return err
	}
	row.JobID = &job
	return db.New(conn).InsertCheck(ctx, row)
}

// Order asks the workers for a check of something in this season.
func Order(ctx context.Context, t *season.Tx, kind lifecycle.CheckKind, subject uuid.UUID, check store.Check) error {
	return OrderAs(ctx, t.Service, t.Conn, db.InsertCheckParams{Kind: kind, SubjectID: subject, SeasonID: &t.ID, EngineDigest: t.EngineDigest}, check)
}

func checkJob(ctx context.Context, s *season.Service, conn pgx.Tx, id uuid.UUID, kind lifecycle.CheckKind, subject uuid.UUID) (int64, error) {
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
	result, err := s.Jobs.InsertTx(ctx, conn, store.CheckJob{ID: id}, opts)
	if err != nil {
		return 0, err
	}
	return result.Job.ID, nil
}

// ReportOf reads a worker's answer. A check that could not be run becomes a
// refusal that says whose fault that was.
func ReportOf(check db.Check) store.Report {
	var report store.Report
	if check.Report == nil || json.Unmarshal(check.Report, &report) != nil {
		return store.Report{Refusal: &refusal.Error{Code: "CHECK_FAILED", Detail: "the ladder could not check it: " + check.FaultDetail}}
	}
	return report
}

// OrderAdmission has a worker measure a version under the season's terms.
func OrderAdmission(ctx context.Context, t *season.Tx, v db.Version) error {
	terms, err := matchTerms(ctx, t)
	if err != nil {
		return err
	}
	if err := PinRuntimes(ctx, t.DB, t.ID, v.Kind); err != nil { // A baseline may be of a kind that the season does not admit.
		return err
	}
	scripts, err := scriptsAmong(ctx, t.DB, []uuid.UUID{v.ID})
	if err != nil {
		return err
	}
	terms = scripts.stamp(terms, v.ID)
	listing, err := store.ListingOf(ctx, t.DB, v.ID, v.Kind)
	if err != nil {
		return err
	}
	return Order(ctx, t, lifecycle.AdmissionCheck, v.ID, store.Check{Admission: &store.AdmissionCheck{EngineDigest: t.EngineDigest, Entry: listing, Terms: terms}})
}

// OrderBoardCheck has a worker open a match on a board, in place of any earlier check of it.
func OrderBoardCheck(ctx context.Context, t *season.Tx, id uuid.UUID) error {
	if err := t.DB.DropChecksOf(ctx, id); err != nil {
		return err
	}
	return Order(ctx, t, lifecycle.BoardCheck, id, store.Check{Board: &store.BoardCheck{EngineDigest: t.EngineDigest, BoardID: id}})
}
