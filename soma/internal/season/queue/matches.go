// Package queue hands matches and checks to workers, and takes them back. A row and
// its job are written in one transaction, and the job only wakes a worker.
package queue

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// River's priorities. Trials and matches that lost a worker go first.
const (
	urgent   = 1
	ordinary = 2
	lowest   = 4
)

// A Booking is a match about to be made.
type Booking struct {
	Board    uuid.UUID
	Versions []uuid.UUID
	Seeds    Seeds
	// Candidate is the seat that a trial or a gauntlet judges.
	Candidate int
}

// Seeds are a match's own, and its programs'. Neither tells anything of the other.
type Seeds struct{ Match, Programs uint64 }

// seedBits keeps a seed within what a browser can hold.
const seedBits = 53

// RandomSeeds are a match's alone.
func RandomSeeds(t *season.Tx) Seeds {
	return Seeds{t.Rand.Uint64N(1 << seedBits), t.Rand.Uint64N(1 << seedBits)}
}

// SharedSeeds are the same whenever the season is asked with the same key.
func SharedSeeds(t *season.Tx, key ...any) Seeds {
	mac := hmac.New(sha256.New, t.Secret)
	fmt.Fprintln(mac, key...)
	sum := mac.Sum(nil)
	return Seeds{binary.BigEndian.Uint64(sum) >> (64 - seedBits), binary.BigEndian.Uint64(sum[8:]) >> (64 - seedBits)}
}

func matchTerms(ctx context.Context, t *season.Tx) (terms.Terms, error) {
	stamped, err := t.DB.DefaultTerms(ctx, t.EngineDigest)
	if err != nil {
		return stamped, fmt.Errorf("the terms of %s: %w", t.EngineDigest, err)
	}
	stamped.Semantics = terms.LatestSemantics
	return kalam.SeasonTerms(stamped, t.Rules()), nil
}

// Book inserts matches with their seats and their jobs. Those of a gauntlet are only planned.
func Book(ctx context.Context, t *season.Tx, kind lifecycle.MatchKind, gauntlet *uuid.UUID, bookings []Booking) ([]uuid.UUID, error) {
	return insertMatches(ctx, t, kind, gauntlet, bookings, gauntlet == nil)
}

// Plan inserts ladder matches that will get their jobs a few at a time, in this order.
func Plan(ctx context.Context, t *season.Tx, bookings []Booking) error {
	_, err := insertMatches(ctx, t, lifecycle.LadderMatch, nil, bookings, false)
	return err
}

func insertMatches(ctx context.Context, t *season.Tx, kind lifecycle.MatchKind, gauntlet *uuid.UUID, bookings []Booking, queued bool) ([]uuid.UUID, error) {
	if len(bookings) == 0 {
		return nil, nil
	}
	terms, err := matchTerms(ctx, t)
	if err != nil {
		return nil, err
	}
	scripts, err := scriptsAmong(ctx, t.DB, lo.FlatMap(bookings, func(b Booking, _ int) []uuid.UUID { return b.Versions }))
	if err != nil {
		return nil, err
	}
	ids := make([]uuid.UUID, len(bookings))
	rows := make([]db.InsertMatchesParams, len(bookings))
	var matches, versions []uuid.UUID
	var seats []int
	for i, b := range bookings {
		ids[i] = season.NewID()
		terms.Program.Seed = b.Seeds.Programs
		rows[i] = db.InsertMatchesParams{
			ID: ids[i], SeasonID: t.ID, Kind: kind, GauntletID: gauntlet, Round: t.Round, Status: lifecycle.MatchPlanned,
			BoardID: b.Board, SeatCount: len(b.Versions), CandidateSeat: b.Candidate, Seed: int64(b.Seeds.Match),
			EngineDigest: t.EngineDigest, Semantics: terms.Semantics, Terms: scripts.stamp(terms, b.Versions...),
			RefusalsLeft: t.Rules().Execution.RefusalCeiling,
		}
		for seat, version := range b.Versions {
			matches, seats, versions = append(matches, ids[i]), append(seats, seat), append(versions, version)
		}
	}
	if queued {
		priority := ordinary
		if kind == lifecycle.TrialMatch {
			priority = urgent
		}
		jobs, err := matchJobs(ctx, t.Service, t.Conn, ids, priority)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			rows[i].Status, rows[i].JobID = lifecycle.MatchPending, &jobs[i]
		}
	}
	if _, err := t.DB.InsertMatches(ctx, rows); err != nil {
		return nil, err
	}
	return ids, t.DB.InsertSeats(ctx, matches, seats, versions)
}

func matchJobs(ctx context.Context, s *season.Service, conn pgx.Tx, matches []uuid.UUID, priority int) ([]int64, error) {
	params := make([]river.InsertManyParams, len(matches))
	for i, id := range matches {
		params[i] = river.InsertManyParams{Args: store.MatchJob{ID: id}, InsertOpts: &river.InsertOpts{Priority: priority}}
	}
	inserted, err := s.Jobs.InsertManyTx(ctx, conn, params)
	jobs := lo.Map(inserted, func(result *rivertype.JobInsertResult, _ int) int64 { return result.Job.ID })
	return jobs, err
}

// Release gives planned matches their jobs.
func Release(ctx context.Context, t *season.Tx, planned []uuid.UUID) error {
	return enqueue(ctx, t.Service, t.Conn, planned, ordinary)
}

// enqueue gives jobs to matches that exist.
func enqueue(ctx context.Context, s *season.Service, conn pgx.Tx, matches []uuid.UUID, priority int) error {
	if len(matches) == 0 {
		return nil
	}
	jobs, err := matchJobs(ctx, s, conn, matches, priority)
	if err != nil {
		return err
	}
	return db.New(conn).QueueMatches(ctx, matches, jobs)
}

// Which matches a cancellation reaches.
var (
	Unclaimed = []lifecycle.MatchStatus{lifecycle.MatchPlanned, lifecycle.MatchPending}
	Unrated   = []lifecycle.MatchStatus{lifecycle.MatchPlanned, lifecycle.MatchPending, lifecycle.MatchRunning, lifecycle.MatchFinished}
	EveryKind = []lifecycle.MatchKind{lifecycle.LadderMatch, lifecycle.TrialMatch, lifecycle.GauntletMatch}
	OnLadder  = []lifecycle.MatchKind{lifecycle.LadderMatch}
	LiveKinds = []lifecycle.MatchKind{lifecycle.LadderMatch, lifecycle.TrialMatch} // a gauntlet plays whom and where it began with
)

// A Cancellation calls off a season's matches of some statuses and kinds.
type Cancellation struct {
	Reason   string
	Statuses []lifecycle.MatchStatus
	Kinds    []lifecycle.MatchKind
	// BoardID and VersionID, if set, narrow it to that board's or that version's matches.
	BoardID, VersionID *uuid.UUID
}

// Cancel calls matches off. A worker that holds one finds its claim gone.
func Cancel(ctx context.Context, t *season.Tx, c Cancellation) error {
	return t.DB.CancelMatches(ctx, db.CancelMatchesParams{
		SeasonID: t.ID, Reason: c.Reason, Statuses: lifecycle.Texts(c.Statuses), Kinds: lifecycle.Texts(c.Kinds),
		BoardID: c.BoardID, VersionID: c.VersionID,
	})
}

// RedrawFinals drops the matches that running finals have only planned. They are then
// drawn anew, so that a board or a version that has just come into play gets its share.
func RedrawFinals(ctx context.Context, t *season.Tx) error {
	if round, err := t.RunningFinals(ctx); err != nil || round == nil {
		return err
	}
	return Cancel(ctx, t, Cancellation{Reason: "FINALS_REDRAWN", Statuses: []lifecycle.MatchStatus{lifecycle.MatchPlanned}, Kinds: OnLadder})
}
