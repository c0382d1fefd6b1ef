package season

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// MaxBoards bounds a season's boards.
const MaxBoards = 1000

// ReadBoard parses an uploaded board, or refuses it.
func ReadBoard(file []byte) (cartridge.Board, error) {
	board, err := cartridge.ParseBoard("board", file)
	return board, asVerdict(err)
}

// AddBoard stores a board and has a worker check it. The same board again is no
// error, and only takes the options' Enabled. A new hidden board is always for playing in the finals.
func (t *Tx) AddBoard(ctx context.Context, board cartridge.Board, opts client.BoardOptions) (mapID string, err error) {
	if err := t.requireLive(); err != nil {
		return "", err
	}
	switch old, err := t.db.Board(ctx, t.ID, board.ID); {
	case errors.Is(err, pgx.ErrNoRows):
	case err != nil:
		return "", err
	case old.Status != lifecycle.Refused && opts.Hidden && !old.Hidden:
		return "", refusal.Conflict.New("map_exists", "the board %q has been public, so it cannot be kept secret for the finals; use another board", old.MapID)
	case old.Status == lifecycle.Refused || !bytes.Equal(old.Body, board.JSON) || old.Hidden != opts.Hidden:
		if err := t.makeWay(ctx, old); err != nil {
			return "", err
		}
	case opts.Enabled:
		return board.ID, t.ToggleBoard(ctx, board.ID, true)
	default:
		return board.ID, nil
	}
	if err := t.admitSeats(ctx, board.Players); err != nil {
		return "", err
	}
	id := newID()
	err = t.db.InsertBoard(ctx, db.InsertBoardParams{
		ID: id, SeasonID: t.ID, MapID: board.ID, Players: board.Players, Rows: board.Rows, Cols: board.Cols,
		Body: board.JSON, Enabling: opts.Enabled || opts.Hidden, Hidden: opts.Hidden,
	})
	if err != nil {
		return "", err
	}
	if err := t.checkBoard(ctx, id); err != nil {
		return "", err
	}
	return board.ID, t.audit(ctx, "board.upload", board.ID, map[string]any{"enabled": opts.Enabled, "hidden": opts.Hidden})
}

// makeWay deletes a refused board that no match names, so that its id is free.
func (t *Tx) makeWay(ctx context.Context, old db.Board) error {
	used, err := t.db.BoardWasUsed(ctx, old.ID)
	if err != nil {
		return err
	}
	if used || old.Status != lifecycle.Refused {
		return refusal.Conflict.New("map_exists", "the season has a board %q that differs from this one; give this one another id", old.MapID)
	}
	return t.db.DeleteBoard(ctx, old.ID)
}

// RemoveBoard deletes a refused board that no match names.
func (t *Tx) RemoveBoard(ctx context.Context, mapID string) error {
	board, err := t.db.Board(ctx, t.ID, mapID)
	if err != nil {
		return store.OrUnknown(err, "map")
	}
	switch used, err := t.db.BoardWasUsed(ctx, board.ID); {
	case err != nil:
		return err
	case board.Status != lifecycle.Refused:
		return refusal.Conflict.New("map_not_refused", "only a refused board can be removed; take %s out of play instead", mapID)
	case used:
		return refusal.Conflict.New("map_in_use", "matches were played on %s before it was refused, so it stays as their record", mapID)
	}
	if err := t.db.DeleteBoard(ctx, board.ID); err != nil {
		return err
	}
	return t.audit(ctx, "board.remove", mapID, map[string]any{"refused_as": board.RejectCode})
}

// admitSeats lets a season's first board decide whether it is ranked by score.
func (t *Tx) admitSeats(ctx context.Context, seats int) error {
	boards, err := t.db.Boards(ctx, false, t.ID)
	if err != nil {
		return err
	}
	if len(boards) >= MaxBoards {
		return refusal.Conflict.New("too_many_maps", "a season has at most %d boards", MaxBoards)
	}
	decided := t.MatchesPlayed > 0 || slices.ContainsFunc(boards, func(b db.BoardsRow) bool { return b.Status != lifecycle.Refused })
	switch solo := seats == 1; {
	case solo == t.Solo:
		return nil
	case decided:
		return refusal.Conflict.New("map_seats_differ", "boards of one seat are ranked by score, so they need a season of their own")
	default:
		t.Solo = solo
		return t.refold(ctx, 1)
	}
}

func (t *Tx) checkBoard(ctx context.Context, id uuid.UUID) error {
	if err := t.db.DropChecksOf(ctx, id); err != nil {
		return err
	}
	return t.order(ctx, lifecycle.BoardCheck, id, store.Check{Board: &store.BoardCheck{EngineDigest: t.EngineDigest, BoardID: id}})
}

// ToggleBoard takes a board out of play, or puts it in once it passes its check again.
func (t *Tx) ToggleBoard(ctx context.Context, mapID string, enabled bool) error {
	if err := t.requireLive(); err != nil {
		return err
	}
	board, err := t.db.Board(ctx, t.ID, mapID)
	if err != nil {
		return store.OrUnknown(err, "map")
	}
	if enabled == (board.Enabled || board.Enabling) {
		return nil
	}
	action := "board.disable"
	if board.Enabling = enabled; enabled {
		if err := t.admitSeats(ctx, board.Players); err != nil {
			return err
		}
		action, board.Status = "board.enable", lifecycle.Checking
		err = t.checkBoard(ctx, board.ID)
	} else {
		err = t.takeOut(ctx, &board)
	}
	if err != nil {
		return err
	}
	if err := t.saveBoard(ctx, board); err != nil {
		return err
	}
	return t.audit(ctx, action, mapID, nil)
}

func (t *Tx) takeOut(ctx context.Context, board *db.Board) error {
	inPlay := board.Enabled && !board.Hidden
	board.Enabled, board.Enabling = false, false
	if !inPlay {
		return nil
	}
	if t.Solo { // Means are only comparable over one set of boards.
		return t.restartSolo(ctx)
	}
	return t.cancel(ctx, cancellation{Reason: "MAP_DISABLED", Statuses: waiting, Kinds: liveKinds, BoardID: &board.ID})
}

func (t *Tx) judgeBoard(ctx context.Context, id uuid.UUID, report store.Report) error {
	board, err := t.db.BoardByID(ctx, id)
	if err != nil {
		return err
	}
	board.Status, board.RejectCode, board.RejectDetail = lifecycle.Accepted, "", ""
	if refused := report.Refusal; refused != nil {
		board.Status, board.RejectCode, board.RejectDetail = lifecycle.Refused, store.Text(refused.Code), store.Text(refused.Detail)
		if err := t.takeOut(ctx, &board); err != nil {
			return err
		}
	}
	if board.Enabling {
		if err := t.welcomeBoard(ctx, board); err != nil {
			return err
		}
	}
	board.Enabled, board.Enabling = board.Enabled || board.Enabling, false
	return t.saveBoard(ctx, board)
}

func (t *Tx) saveBoard(ctx context.Context, b db.Board) error {
	return t.db.SaveBoard(ctx, db.SaveBoardParams{
		ID: b.ID, Status: b.Status, Enabled: b.Enabled, Enabling: b.Enabling, RejectCode: b.RejectCode, RejectDetail: b.RejectDetail,
	})
}
