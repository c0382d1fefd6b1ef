package season

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

// Server is the actor of what no user asked for.
var Server = uuid.Nil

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

	Service *Service
	Conn    pgx.Tx
	DB      *db.Queries
	// RosterChanged has the tables counted again before the commit.
	RosterChanged bool
}

// Edit runs change under a season's lock, and commits if it succeeds.
func (s *Service) Edit(ctx context.Context, actor, id uuid.UUID, change func(*Tx) error) error {
	defer s.Wake()
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		row, err := db.New(conn).LockSeason(ctx, id)
		if err != nil {
			return store.OrUnknown(err, "season")
		}
		return s.within(ctx, conn, actor, row.Season, row.Now, change)
	})
}

// EditFor is [Service.Edit] for a change that has a result.
func EditFor[T any](ctx context.Context, s *Service, actor, id uuid.UUID, change func(*Tx) (T, error)) (result T, err error) {
	err = s.Edit(ctx, actor, id, func(t *Tx) (err error) {
		result, err = change(t)
		return err
	})
	return result, err
}

// TryEdit is Edit, but does nothing if another holds the lock.
func (s *Service) TryEdit(ctx context.Context, id uuid.UUID, change func(*Tx) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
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

// Draft is Edit without the season's lock, for long work that nobody sees before its
// commit. The drafts of one season take turns, and changes to their Season are not saved.
func (s *Service) Draft(ctx context.Context, actor, id uuid.UUID, change func(*Tx) error) error {
	defer s.Wake()
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		if err := q.LockName(ctx, "gauntlets of "+id.String()); err != nil {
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
	return &Tx{Season: decoded, Now: now, Actor: actor, Rand: rand.New(rand.NewChaCha8(seed)), Service: s, Conn: conn, DB: db.New(conn)}, err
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
	if t.RosterChanged {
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
	return t.DB.SaveSeason(ctx, db.SaveSeasonParams{
		ID: t.ID, EngineDigest: t.EngineDigest, SpecJSON: spec, Visibility: t.Spec.Visibility, Entry: t.Spec.Entry,
		SubmissionsOpenAt: t.Spec.SubmissionsOpenAt, SubmissionsCloseAt: t.Spec.SubmissionsCloseAt,
		RetentionDays: t.Spec.Rules.Replays.RetentionDays, Solo: t.Solo, Round: t.Round, LogSeq: t.LogSeq,
		MatchesPlayed: t.MatchesPlayed, Totals: t.Totals, CloseRequestedAt: t.CloseRequestedAt, ClosedAt: t.ClosedAt,
	})
}

// Rules returns the season's rules.
func (t *Tx) Rules() ladder.Rules { return t.Spec.Rules }

// RowsPerOwner is how many rows of one table an owner may hold.
func (t *Tx) RowsPerOwner() int {
	return cmp.Or(t.Rules().Standings.RankedPerUserMax, math.MaxInt32)
}

func (t *Tx) countTables(ctx context.Context) error {
	tables, err := t.DB.CountTables(ctx, t.RowsPerOwner(), t.ID)
	t.Totals = lo.Associate(tables, func(table db.CountTablesRow) (string, int64) { return table.Ladder, table.Total })
	return err
}

// Audit records an act of the actor's in this season. Detail may be nil.
func (t *Tx) Audit(ctx context.Context, action, target string, detail any) error {
	return auditlog.Write(ctx, t.Conn, t.Actor, action, t.ID, target, detail)
}

// RequireLive refuses a change to a season that has closed.
func (t *Tx) RequireLive() error {
	if t.ClosedAt != nil {
		return refusal.Conflict.New("season_closed", "the season has closed")
	}
	return nil
}

// RequireExtendable refuses a change to a season that has closed, or whose finals have begun.
func (t *Tx) RequireExtendable(ctx context.Context) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	running, err := t.RunningFinals(ctx)
	if running != nil {
		return refusal.Conflict.New("finals_started", "the finals have begun")
	}
	return err
}

// VersionsIn returns the season's versions that have one of the statuses, oldest first.
func (t *Tx) VersionsIn(ctx context.Context, statuses ...lifecycle.VersionStatus) ([]db.Version, error) {
	return t.DB.VersionsIn(ctx, t.ID, lifecycle.Texts(statuses))
}

// RunningFinals returns nil unless the finals are under way.
func (t *Tx) RunningFinals(ctx context.Context) (*db.Round, error) {
	running, _, err := Rounds(ctx, t.DB, t.ID)
	if err != nil || running == nil || running.Kind != lifecycle.Finals {
		return nil, err
	}
	return running, nil
}
