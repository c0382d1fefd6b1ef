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
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"reflect"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/ladder"
)

// OpenLadder is the table of all classes together.
const OpenLadder = "open"

// Server is the actor of what no user asked for.
var Server = uuid.Nil

// A Service is one server's hand on the seasons.
type Service struct {
	Shelf *kalam.Shelf
	Blobs *blobs.Store
	// Clock is what windows and deadlines are held against outside a [Tx].
	Clock store.Clock
	// ForgetList removes what a season's list made, in the transaction that deletes the season.
	ForgetList func(ctx context.Context, tx pgx.Tx, season uuid.UUID) error

	pool    *pgxpool.Pool
	db      *db.Queries
	jobs    *river.Client[pgx.Tx] // inserts, and works nothing
	log     *slog.Logger
	entropy io.Reader
	woken   chan struct{}
	// shipped holds [weightsOf] a bundle, by the digest of its archive.
	shipped sync.Map
}

// New returns a service. Entropy seeds the randomness of each [Tx], and is read from several goroutines.
func New(pool *pgxpool.Pool, shelf *kalam.Shelf, log *slog.Logger, entropy io.Reader) (*Service, error) {
	s := &Service{Shelf: shelf, Blobs: blobs.New(pool), pool: pool, db: db.New(pool), log: log, entropy: entropy, woken: make(chan struct{}, 1)}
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
	// Actor is the user whom the audit log names, or [Server].
	Actor uuid.UUID
	// Rand decides pairings and seeds. What it has given tells nothing of what it will.
	Rand *rand.Rand

	service *Service
	conn    pgx.Tx
	db      *db.Queries
	// rosterChanged has the tables counted again before the commit.
	rosterChanged bool
}

// Edit runs change under a season's lock, and commits if it succeeds.
func (s *Service) Edit(ctx context.Context, actor, id uuid.UUID, change func(*Tx) error) error {
	defer s.wake()
	return pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		row, err := db.New(conn).LockSeason(ctx, id)
		if err != nil {
			return store.OrUnknown(err, "season")
		}
		return s.within(ctx, conn, actor, row.Season, row.Now, change)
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
		return s.within(ctx, conn, Server, row.Season, row.Now, change)
	})
}

// draft is Edit without the season's lock, for long work that nobody sees before its
// commit. The drafts of one season take turns, and changes to their Season are not saved.
func (s *Service) draft(ctx context.Context, actor, id uuid.UUID, change func(*Tx) error) error {
	defer s.wake()
	return pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		if err := q.LockGauntletPlanning(ctx, id); err != nil {
			return err
		}
		row, err := q.PeekSeason(ctx, id)
		if err != nil {
			return store.OrUnknown(err, "season")
		}
		t, err := s.newTx(conn, actor, row.Season, row.Now)
		if err != nil {
			return err
		}
		return change(t)
	})
}

func (s *Service) newTx(conn pgx.Tx, actor uuid.UUID, row db.Season, now time.Time) (*Tx, error) {
	var seed [32]byte
	if _, err := io.ReadFull(s.entropy, seed[:]); err != nil {
		return nil, err
	}
	decoded, err := Decode(row, nil)
	return &Tx{Season: decoded, Now: now, Actor: actor, Rand: rand.New(rand.NewChaCha8(seed)), service: s, conn: conn, db: db.New(conn)}, err
}

func (s *Service) within(ctx context.Context, conn pgx.Tx, actor uuid.UUID, row db.Season, now time.Time, change func(*Tx) error) error {
	t, err := s.newTx(conn, actor, row, now)
	if err != nil {
		return err
	}
	before := t.Season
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

// audit records an act of the actor's in this season. Detail may be nil.
func (t *Tx) audit(ctx context.Context, action, target string, detail any) error {
	return auditlog.Write(ctx, t.conn, t.Actor, action, t.ID, target, detail)
}

// requireLive refuses a change to a season that has closed.
func (t *Tx) requireLive() error {
	if t.ClosedAt != nil {
		return refusal.Conflict.New("season_closed", "the season has closed")
	}
	return nil
}

// State says how far a season has come at a time.
func State(s Season, now time.Time) lifecycle.SeasonState {
	switch {
	case s.ClosedAt != nil:
		return lifecycle.SeasonClosed
	case s.CloseRequestedAt != nil:
		return lifecycle.SeasonSettling
	case now.Before(s.Spec.SubmissionsOpenAt):
		return lifecycle.SeasonScheduled
	case now.Before(s.Spec.SubmissionsCloseAt):
		return lifecycle.SeasonOpen
	}
	return lifecycle.SeasonSettling
}

// newID returns an id that sorts by age, which lists page by.
func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
