// Package season makes every decision of a ladder: what is admitted, who meets
// whom, what a result does to the ratings, and when a season closes.
//
// Each change is one transaction under its season's row lock, a [Tx], so any
// number of servers may run the clocks and take requests at once.
package season

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"reflect"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/kalam/shelf"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/web"
)

// OpenLadder is the table of all classes together.
const OpenLadder = "open"

// A Service is one server's hand on the seasons.
type Service struct {
	Shelf *shelf.Shelf
	Blobs *blobs.Store
	// Clock is what windows and deadlines are held against outside a [Tx].
	Clock store.Clock
	// ForgetList removes what a season's list made, in the transaction that deletes the season.
	ForgetList func(ctx context.Context, tx pgx.Tx, season uuid.UUID) error

	pool  *pgxpool.Pool
	db    *db.Queries
	jobs  *river.Client[pgx.Tx] // inserts, and works nothing
	log   *slog.Logger
	woken chan struct{}
	// shipped holds [weightsOf] a bundle, by the digest of its archive.
	shipped sync.Map
}

// New returns a service. Nothing moves by itself until [Service.Run].
func New(pool *pgxpool.Pool, shelf *shelf.Shelf, log *slog.Logger) (*Service, error) {
	s := &Service{Shelf: shelf, Blobs: blobs.New(pool), pool: pool, db: db.New(pool), log: log, woken: make(chan struct{}, 1)}
	var err error
	// The cooldown is also the least time between two notices of new jobs.
	s.jobs, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		FetchCooldown: time.Millisecond, Logger: log, Test: river.TestConfig{Time: s.Clock.ForRiver(time.Second)},
	})
	return s, err
}

// A Tx is a transaction that holds one season's lock. Changes to its Season are
// saved when it commits.
type Tx struct {
	Season
	// Now is the database's time when the lock was asked for.
	Now time.Time

	service *Service
	conn    pgx.Tx
	db      *db.Queries
	// rosterChanged has the tables counted again before the commit.
	rosterChanged bool
}

// Edit runs change under a season's lock, and commits if it succeeds.
func (s *Service) Edit(ctx context.Context, id uuid.UUID, change func(*Tx) error) error {
	defer s.wake()
	return pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		row, err := db.New(conn).LockSeason(ctx, id)
		if err != nil {
			return store.OrUnknown(err, "season")
		}
		return s.within(ctx, conn, row.Season, row.Now, change)
	})
}

// tryEdit is Edit, but does nothing if another holds the lock.
func (s *Service) tryEdit(ctx context.Context, id uuid.UUID, change func(*Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		row, err := db.New(conn).TryLockSeason(ctx, id)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		return s.within(ctx, conn, row.Season, row.Now, change)
	})
}

func (s *Service) within(ctx context.Context, conn pgx.Tx, row db.Season, now time.Time, change func(*Tx) error) error {
	before, err := Decode(row, nil)
	if err != nil {
		return err
	}
	t := &Tx{Season: before, Now: now, service: s, conn: conn, db: db.New(conn)}
	if err := change(t); err != nil {
		return err
	}
	if t.rosterChanged {
		if err := t.countTables(ctx); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(t.Season, before) {
		return nil
	}
	spec, err := json.Marshal(t.Spec)
	if err != nil {
		return err
	}
	return t.db.SaveSeason(ctx, db.SaveSeasonParams{
		ID: t.ID, EngineDigest: t.EngineDigest, SpecJSON: spec, Visibility: t.Spec.Visibility, Entry: t.Spec.Entry,
		SubmissionsOpenAt: t.Spec.SubmissionsOpenAt, SubmissionsCloseAt: t.Spec.SubmissionsCloseAt,
		RetentionDays: t.Spec.Rules.Replays.RetentionDays, Solo: t.Solo, Round: t.Round, LogSeq: t.LogSeq,
		MatchesPlayed: t.MatchesPlayed, Totals: t.Totals, CloseRequestedAt: t.CloseRequestedAt, ClosedAt: t.ClosedAt,
	})
}

func (t *Tx) rules() ladder.Rules { return t.Spec.Rules }

// rowsPerOwner is how many rows of one table an owner may hold.
func (t *Tx) rowsPerOwner() int {
	if most := t.rules().Standings.RankedPerUserMax; most > 0 {
		return most
	}
	return math.MaxInt32
}

func (t *Tx) countTables(ctx context.Context) error {
	tables, err := t.db.CountTables(ctx, t.rowsPerOwner(), t.ID)
	t.Totals = map[string]int64{}
	for _, table := range tables {
		t.Totals[table.Ladder] = table.Total
	}
	return err
}

func (t *Tx) audit(ctx context.Context, action, target string, detail map[string]any) error {
	if detail == nil {
		return web.Audit(ctx, t.conn, action, t.ID, target, nil)
	}
	return web.Audit(ctx, t.conn, action, t.ID, target, detail)
}

func (t *Tx) requireLive() error {
	if t.ClosedAt != nil {
		return refusal.Conflict.New("season_closed", "the season has closed")
	}
	return nil
}

// State returns "scheduled", "open", "settling" or "closed".
func State(s Season, now time.Time) string {
	switch {
	case s.ClosedAt != nil:
		return "closed"
	case s.CloseRequestedAt != nil:
		return "settling"
	case now.Before(s.Spec.SubmissionsOpenAt):
		return "scheduled"
	case now.Before(s.Spec.SubmissionsCloseAt):
		return "open"
	}
	return "settling"
}

// newID returns an id that sorts by age, which lists page by.
func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
