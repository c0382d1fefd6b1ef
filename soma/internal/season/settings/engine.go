package settings

import (
	"context"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
)

// PatchEngine moves the season to another engine of its game, which checks the boards in play anew.
func PatchEngine(ctx context.Context, t *season.Tx, patch client.EnginePatch) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	engine, err := t.DB.AcceptedCartridge(ctx, patch.EngineDigest)
	if err != nil {
		return store.OrUnknown(err, "cartridge")
	}
	if engine.Game != t.Game {
		return refusal.Conflict.New("engine_mismatch", "that engine is of %s, not of %s", engine.Game, t.Game)
	}
	previous := t.EngineDigest
	t.EngineDigest = patch.EngineDigest
	if err := queue.Cancel(ctx, t, queue.Cancellation{Reason: "ENGINE_RETIRED", Statuses: queue.Unrated, Kinds: queue.EveryKind}); err != nil {
		return err
	}
	boards, err := t.DB.Boards(ctx, false, t.ID)
	if err != nil {
		return err
	}
	for _, board := range boards {
		if !board.Enabled && board.Status != lifecycle.Checking {
			continue
		}
		if err := queue.OrderBoardCheck(ctx, t, board.ID); err != nil {
			return err
		}
	}
	count := 0
	if patch.Void {
		matches, err := t.DB.MatchesOfOtherEngines(ctx, t.ID, t.EngineDigest)
		if err != nil {
			return err
		}
		if count, err = rating.Void(ctx, t, matches, patch.Reason); err != nil {
			return err
		}
	}
	return t.Audit(ctx, "season.patch_engine", t.EngineDigest, map[string]any{
		"changes": []auditlog.Change{{Field: "engine", From: previous, To: t.EngineDigest}}, "voided": count, "reason": patch.Reason,
	})
}
