package season

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// StartGauntlet plans a gauntlet while its season plays on. The matches are
// written without the season's lock, and nobody sees them before the commit.
// The lock is taken only for that, to make sure that the plan still holds.
func (s *Service) StartGauntlet(ctx context.Context, id uuid.UUID, plan client.GauntletPlan) (gauntlet db.Gauntlet, err error) {
	if err := s.SettleLineup(ctx, id); err != nil {
		return gauntlet, err
	}
	defer s.wake()
	err = pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		t := &Tx{service: s, conn: conn, db: db.New(conn)}
		if err := t.db.LockGauntletPlanning(ctx, id); err != nil {
			return err
		}
		row, err := t.db.PeekSeason(ctx, id)
		if err != nil {
			return store.OrUnknown(err, "season")
		}
		if t.Season, err = Decode(row.Season, nil); err != nil {
			return err
		}
		t.Now = row.Now
		disqualified, err := t.db.CountDisqualified(ctx, id)
		if err != nil {
			return err
		}
		if gauntlet, err = t.StartGauntlet(ctx, plan); err != nil {
			return err
		}
		return t.confirmPlan(ctx, disqualified)
	})
	return gauntlet, err
}

// confirmPlan takes the season's lock, and refuses a plan that was overtaken by
// one of the two remedies that cancel a gauntlet's matches.
func (t *Tx) confirmPlan(ctx context.Context, disqualifiedBefore int64) error {
	locked, err := t.db.LockSeason(ctx, t.ID)
	if err != nil {
		return err
	}
	disqualified, err := t.db.CountDisqualified(ctx, t.ID)
	if err == nil && (disqualified != disqualifiedBefore || locked.Season.EngineDigest != t.EngineDigest) {
		return refusal.Conflict.New("season_changed", "the engine was changed or an entry was disqualified while the gauntlet was planned; start it again")
	}
	return err
}
