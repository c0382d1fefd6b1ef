package rating

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

// Void takes rated matches out of the ratings, as if they had never been played.
// In a closed season the standings are then fitted again.
func Void(ctx context.Context, t *season.Tx, matches []uuid.UUID, reason string) (int, error) {
	voided, err := t.DB.VoidMatches(ctx, store.Text(reason), matches, t.ID)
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
		if _, err := Record(ctx, t, lines, nil); err != nil {
			return 0, err
		}
		t.MatchesPlayed -= int64(len(lines))
		if err := t.DB.CountBoardMatches(ctx, -1, boards); err != nil {
			return 0, err
		}
		if err := Refold(ctx, t, from); err != nil {
			return 0, err
		}
	}
	if t.ClosedAt != nil {
		err = FreezeStandings(ctx, t)
	}
	return len(voided), err
}

// VoidAsAsked takes the listed matches, and all those on a board, out of the ratings.
func VoidAsAsked(ctx context.Context, t *season.Tx, v client.Voiding) (int, error) {
	if len(v.Matches) == 0 && v.Map == "" {
		return 0, refusal.Invalid.New("nothing_to_void", "name some matches, or a map")
	}
	matches, err := ownMatches(ctx, t, v.Matches)
	if err != nil {
		return 0, err
	}
	if v.Map != "" {
		board, err := t.DB.Board(ctx, t.ID, v.Map)
		if err != nil {
			return 0, store.OrUnknown(err, "map")
		}
		err = queue.Cancel(ctx, t, queue.Cancellation{Reason: "VOIDED", Statuses: queue.Unrated, Kinds: queue.OnLadder, BoardID: &board.ID})
		if err != nil {
			return 0, err
		}
		onBoard, err := t.DB.MatchesOnBoard(ctx, board.ID)
		if err != nil {
			return 0, err
		}
		matches = append(matches, onBoard...)
	}
	count, err := Void(ctx, t, matches, v.Reason)
	if err != nil {
		return 0, err
	}
	return count, t.Audit(ctx, "match.void", v.Map, map[string]any{"matches": v.Matches, "voided": count, "reason": v.Reason})
}

// ownMatches refuses an id that names no match of the season.
func ownMatches(ctx context.Context, t *season.Tx, texts []string) ([]uuid.UUID, error) {
	ids := make([]uuid.UUID, len(texts))
	for i, text := range texts {
		ids[i], _ = uuid.Parse(text) // A malformed id is found nowhere.
	}
	rows, err := t.DB.DescribeMatches(ctx, ids)
	if err != nil {
		return nil, err
	}
	own := lo.Associate(rows, func(row db.DescribeMatchesRow) (uuid.UUID, bool) { return row.ID, row.SeasonID == t.ID })
	if i := slices.IndexFunc(ids, func(id uuid.UUID) bool { return !own[id] }); i >= 0 {
		return nil, refusal.Invalid.New("unknown_match", "the season has no match %.50q", texts[i])
	}
	return ids, nil
}
