package season

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

// River's priorities. Trials and matches that lost a worker go first.
const (
	urgent   = 1
	ordinary = 2
	lowest   = 4
)

// A booking is a match about to be made.
type booking struct {
	board    uuid.UUID
	versions []uuid.UUID
	seeds
	// candidate is the seat that a trial or a gauntlet judges.
	candidate int
}

// seeds are a match's own, and its programs'. Neither tells anything of the other.
type seeds struct{ match, programs uint64 }

func randomSeeds() seeds {
	var random [16]byte
	rand.Read(random[:])
	return seedsFrom(random[:])
}

// sharedSeeds are the same whenever the season is asked with the same key.
func (t *Tx) sharedSeeds(key ...any) seeds {
	mac := hmac.New(sha256.New, t.Secret)
	fmt.Fprintln(mac, key...)
	return seedsFrom(mac.Sum(nil))
}

// seedsFrom keeps both below 2^53, which a browser can hold.
func seedsFrom(random []byte) seeds {
	return seeds{binary.BigEndian.Uint64(random) >> 11, binary.BigEndian.Uint64(random[8:]) >> 11}
}

func (t *Tx) terms(ctx context.Context) (terms.Terms, error) {
	stamped, err := t.db.DefaultTerms(ctx, t.EngineDigest)
	if err != nil {
		return stamped, fmt.Errorf("the terms of %s: %w", t.EngineDigest, err)
	}
	stamped.Semantics = terms.LatestSemantics
	return kalam.SeasonTerms(stamped, t.rules()), nil
}

// book inserts matches with their seats and their jobs. Those of a gauntlet are only planned.
func (t *Tx) book(ctx context.Context, kind string, gauntlet *uuid.UUID, bookings []booking) ([]uuid.UUID, error) {
	return t.insertMatches(ctx, kind, gauntlet, bookings, gauntlet == nil)
}

// plan inserts ladder matches that will get their jobs a few at a time, in this order.
func (t *Tx) plan(ctx context.Context, bookings []booking) error {
	_, err := t.insertMatches(ctx, "ladder", nil, bookings, false)
	return err
}

func (t *Tx) insertMatches(ctx context.Context, kind string, gauntlet *uuid.UUID, bookings []booking, queued bool) ([]uuid.UUID, error) {
	if len(bookings) == 0 {
		return nil, nil
	}
	terms, err := t.terms(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]uuid.UUID, len(bookings))
	rows := make([]db.InsertMatchesParams, len(bookings))
	var matches, versions []uuid.UUID
	var seats []int
	for i, b := range bookings {
		ids[i] = newID()
		terms.Program.Seed = b.programs
		rows[i] = db.InsertMatchesParams{
			ID: ids[i], SeasonID: t.ID, Kind: kind, GauntletID: gauntlet, Round: t.Round, Status: "planned",
			BoardID: b.board, SeatCount: len(b.versions), CandidateSeat: b.candidate, Seed: int64(b.match),
			EngineDigest: t.EngineDigest, Semantics: terms.Semantics, Terms: terms, RefusalsLeft: t.rules().Execution.RefusalCeiling,
		}
		for seat, version := range b.versions {
			matches, seats, versions = append(matches, ids[i]), append(seats, seat), append(versions, version)
		}
	}
	if queued {
		priority := ordinary
		if kind == "trial" {
			priority = urgent
		}
		jobs, err := t.service.matchJobs(ctx, t.conn, ids, priority)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			rows[i].Status, rows[i].JobID = "pending", &jobs[i]
		}
	}
	if _, err := t.db.InsertMatches(ctx, rows); err != nil {
		return nil, err
	}
	return ids, t.db.InsertSeats(ctx, matches, seats, versions)
}

func (s *Service) matchJobs(ctx context.Context, conn pgx.Tx, matches []uuid.UUID, priority int) ([]int64, error) {
	params := make([]river.InsertManyParams, len(matches))
	for i, id := range matches {
		params[i] = river.InsertManyParams{Args: store.MatchJob{ID: id}, InsertOpts: &river.InsertOpts{Priority: priority}}
	}
	inserted, err := s.jobs.InsertManyTx(ctx, conn, params)
	jobs := make([]int64, len(inserted))
	for i, result := range inserted {
		jobs[i] = result.Job.ID
	}
	return jobs, err
}

// queueMatches gives jobs to matches that exist.
func (s *Service) queueMatches(ctx context.Context, conn pgx.Tx, matches []uuid.UUID, priority int) error {
	if len(matches) == 0 {
		return nil
	}
	jobs, err := s.matchJobs(ctx, conn, matches, priority)
	if err != nil {
		return err
	}
	return db.New(conn).QueueMatches(ctx, matches, jobs)
}

// Which matches a cancellation reaches.
var (
	waiting   = []string{"planned", "pending"}
	unrated   = []string{"planned", "pending", "running", "finished"}
	everyKind = []string{"ladder", "trial", "gauntlet"}
	liveKinds = []string{"ladder", "trial"} // a gauntlet plays whom and where it began with
)

func (t *Tx) cancel(ctx context.Context, which db.CancelMatchesParams) error {
	which.SeasonID = t.ID
	return t.db.CancelMatches(ctx, which)
}
