package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
)

// void takes rated matches out of the ratings, as if they had never been played.
// In a closed season the standings are then fitted again.
func (t *Tx) void(ctx context.Context, matches []uuid.UUID, reason string) (int, error) {
	voided, err := t.db.VoidMatches(ctx, store.Text(reason), matches, t.ID)
	if err != nil {
		return 0, err
	}
	var lines []seasonlog.Line
	var boards []uuid.UUID
	from := t.LogSeq
	for _, m := range voided {
		if m.Seq > 0 { // A gauntlet's match is not in the log.
			lines, boards, from = append(lines, seasonlog.Line{Kind: seasonlog.Void, MatchID: &m.ID}), append(boards, m.BoardID), min(from, m.Seq)
		}
	}
	if len(lines) > 0 {
		if _, err := t.record(ctx, lines, nil); err != nil {
			return 0, err
		}
		t.MatchesPlayed -= int64(len(lines))
		if err := t.db.CountBoardMatches(ctx, -1, boards); err != nil {
			return 0, err
		}
		if err := t.refold(ctx, from); err != nil {
			return 0, err
		}
	}
	if t.ClosedAt != nil {
		err = t.freezeStandings(ctx)
	}
	return len(voided), err
}

// Void takes the listed matches, and all those on a board, out of the ratings.
func (t *Tx) Void(ctx context.Context, v client.Voiding) (int, error) {
	if len(v.Matches) == 0 && v.Map == "" {
		return 0, refusal.Invalid.New("nothing_to_void", "name some matches, or a map")
	}
	matches, err := t.ownMatches(ctx, v.Matches)
	if err != nil {
		return 0, err
	}
	if v.Map != "" {
		board, err := t.db.Board(ctx, t.ID, v.Map)
		if err != nil {
			return 0, store.OrUnknown(err, "map")
		}
		err = t.cancel(ctx, cancellation{Reason: "VOIDED", Statuses: unrated, Kinds: onLadder, BoardID: &board.ID})
		if err != nil {
			return 0, err
		}
		onBoard, err := t.db.MatchesOnBoard(ctx, board.ID)
		if err != nil {
			return 0, err
		}
		matches = append(matches, onBoard...)
	}
	count, err := t.void(ctx, matches, v.Reason)
	if err != nil {
		return 0, err
	}
	return count, t.audit(ctx, "match.void", v.Map, map[string]any{"matches": v.Matches, "voided": count, "reason": v.Reason})
}

// ownMatches refuses an id that names no match of the season.
func (t *Tx) ownMatches(ctx context.Context, texts []string) ([]uuid.UUID, error) {
	ids := make([]uuid.UUID, len(texts))
	for i, text := range texts {
		ids[i], _ = uuid.Parse(text) // A malformed id is found nowhere.
	}
	rows, err := t.db.DescribeMatches(ctx, ids)
	if err != nil {
		return nil, err
	}
	own := map[uuid.UUID]bool{}
	for _, row := range rows {
		own[row.ID] = row.SeasonID == t.ID
	}
	if i := slices.IndexFunc(ids, func(id uuid.UUID) bool { return !own[id] }); i >= 0 {
		return nil, refusal.Invalid.New("unknown_match", "the season has no match %.50q", texts[i])
	}
	return ids, nil
}

// PatchEngine moves the season to another engine of its game, which checks the boards in play anew.
func (t *Tx) PatchEngine(ctx context.Context, patch client.EnginePatch) error {
	if err := t.requireLive(); err != nil {
		return err
	}
	engine, err := t.db.AcceptedCartridge(ctx, patch.EngineDigest)
	if err != nil {
		return store.OrUnknown(err, "cartridge")
	}
	if engine.Game != t.Game {
		return refusal.Conflict.New("engine_mismatch", "that engine is of %s, not of %s", engine.Game, t.Game)
	}
	previous := t.EngineDigest
	t.EngineDigest = patch.EngineDigest
	if err := t.cancel(ctx, cancellation{Reason: "ENGINE_RETIRED", Statuses: unrated, Kinds: everyKind}); err != nil {
		return err
	}
	boards, err := t.db.Boards(ctx, false, t.ID)
	if err != nil {
		return err
	}
	for _, board := range boards {
		if !board.Enabled && board.Status != lifecycle.Checking {
			continue
		}
		if err := t.checkBoard(ctx, board.ID); err != nil {
			return err
		}
	}
	count := 0
	if patch.Void {
		matches, err := t.db.MatchesOfOtherEngines(ctx, t.ID, t.EngineDigest)
		if err != nil {
			return err
		}
		if count, err = t.void(ctx, matches, patch.Reason); err != nil {
			return err
		}
	}
	return t.audit(ctx, "season.patch_engine", t.EngineDigest, map[string]any{
		"changes": []auditlog.Change{{Field: "engine", From: previous, To: t.EngineDigest}}, "voided": count, "reason": patch.Reason,
	})
}
