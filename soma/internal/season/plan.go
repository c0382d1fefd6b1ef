package season

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// StartGauntlet plans a gauntlet while its season plays on. The matches are
// written without the season's lock, and nobody sees them before the commit.
// The lock is taken only for that, to make sure that the plan still holds.
func (s *Service) StartGauntlet(ctx context.Context, actor, id uuid.UUID, plan client.GauntletPlan) (gauntlet db.Gauntlet, err error) {
	if err := s.SettleLineup(ctx, actor, id); err != nil {
		return gauntlet, err
	}
	err = s.draft(ctx, actor, id, func(t *Tx) error {
		disqualified, err := t.db.CountDisqualified(ctx, id)
		if err != nil {
			return err
		}
		if gauntlet, err = t.planGauntlet(ctx, plan); err != nil {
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
