package season

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/internal/lifecycle"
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

// seedBits keeps a seed within what a browser can hold.
const seedBits = 53

func (t *Tx) randomSeeds() seeds {
	return seeds{t.Rand.Uint64N(1 << seedBits), t.Rand.Uint64N(1 << seedBits)}
}

// sharedSeeds are the same whenever the season is asked with the same key.
func (t *Tx) sharedSeeds(key ...any) seeds {
	mac := hmac.New(sha256.New, t.Secret)
	fmt.Fprintln(mac, key...)
	sum := mac.Sum(nil)
	return seeds{binary.BigEndian.Uint64(sum) >> (64 - seedBits), binary.BigEndian.Uint64(sum[8:]) >> (64 - seedBits)}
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
func (t *Tx) book(ctx context.Context, kind lifecycle.MatchKind, gauntlet *uuid.UUID, bookings []booking) ([]uuid.UUID, error) {
	return t.insertMatches(ctx, kind, gauntlet, bookings, gauntlet == nil)
}

// plan inserts ladder matches that will get their jobs a few at a time, in this order.
func (t *Tx) plan(ctx context.Context, bookings []booking) error {
	_, err := t.insertMatches(ctx, lifecycle.LadderMatch, nil, bookings, false)
	return err
}

func (t *Tx) insertMatches(ctx context.Context, kind lifecycle.MatchKind, gauntlet *uuid.UUID, bookings []booking, queued bool) ([]uuid.UUID, error) {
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
			ID: ids[i], SeasonID: t.ID, Kind: kind, GauntletID: gauntlet, Round: t.Round, Status: lifecycle.MatchPlanned,
			BoardID: b.board, SeatCount: len(b.versions), CandidateSeat: b.candidate, Seed: int64(b.match),
			EngineDigest: t.EngineDigest, Semantics: terms.Semantics, Terms: terms, RefusalsLeft: t.rules().Execution.RefusalCeiling,
		}
		for seat, version := range b.versions {
			matches, seats, versions = append(matches, ids[i]), append(seats, seat), append(versions, version)
		}
	}
	if queued {
		priority := ordinary
		if kind == lifecycle.TrialMatch {
			priority = urgent
		}
		jobs, err := t.service.matchJobs(ctx, t.conn, ids, priority)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			rows[i].Status, rows[i].JobID = lifecycle.MatchPending, &jobs[i]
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
	waiting   = []lifecycle.MatchStatus{lifecycle.MatchPlanned, lifecycle.MatchPending}
	unrated   = []lifecycle.MatchStatus{lifecycle.MatchPlanned, lifecycle.MatchPending, lifecycle.MatchRunning, lifecycle.MatchFinished}
	everyKind = []lifecycle.MatchKind{lifecycle.LadderMatch, lifecycle.TrialMatch, lifecycle.GauntletMatch}
	onLadder  = []lifecycle.MatchKind{lifecycle.LadderMatch}
	liveKinds = []lifecycle.MatchKind{lifecycle.LadderMatch, lifecycle.TrialMatch} // a gauntlet plays whom and where it began with
)

// A cancellation calls off a season's matches of some statuses and kinds.
type cancellation struct {
	Reason   string
	Statuses []lifecycle.MatchStatus
	Kinds    []lifecycle.MatchKind
	// BoardID and VersionID, if set, narrow it to that board's or that version's matches.
	BoardID, VersionID *uuid.UUID
}

// cancel calls matches off. A worker that holds one finds its claim gone.
func (t *Tx) cancel(ctx context.Context, c cancellation) error {
	return t.db.CancelMatches(ctx, db.CancelMatchesParams{
		SeasonID: t.ID, Reason: c.Reason, Statuses: lifecycle.Texts(c.Statuses), Kinds: lifecycle.Texts(c.Kinds),
		BoardID: c.BoardID, VersionID: c.VersionID,
	})
}
