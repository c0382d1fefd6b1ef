// Package stock keeps what seasons play with: cartridges, boards, and what a bundle ships.
package stock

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
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
)

// maxBoards bounds a season's boards.
const maxBoards = 1000

// AddBoard stores a board and has a worker check it. The same board again is no
// error, and only takes the options' Enabled. A new hidden board is always for playing in the finals.
func AddBoard(ctx context.Context, t *season.Tx, board cartridge.Board, opts client.BoardOptions) (mapID string, err error) {
	if err := t.RequireLive(); err != nil {
		return "", err
	}
	switch old, err := t.DB.Board(ctx, t.ID, board.ID); {
	case errors.Is(err, pgx.ErrNoRows):
	case err != nil:
		return "", err
	case old.Status != lifecycle.Refused && opts.Hidden && !old.Hidden:
		return "", refusal.Conflict.New("map_exists", "the board %q has been public, so it cannot be kept secret for the finals; use another board", old.MapID)
	case old.Status == lifecycle.Refused || !bytes.Equal(old.Body, board.JSON) || old.Hidden != opts.Hidden:
		if err := makeWay(ctx, t, old); err != nil {
			return "", err
		}
	case opts.Enabled:
		return board.ID, ToggleBoard(ctx, t, board.ID, true)
	default:
		return board.ID, nil
	}
	if err := admitSeats(ctx, t, board.Players); err != nil {
		return "", err
	}
	id := season.NewID()
	err = t.DB.InsertBoard(ctx, db.InsertBoardParams{
		ID: id, SeasonID: t.ID, MapID: board.ID, Players: board.Players, Rows: board.Rows, Cols: board.Cols,
		Body: board.JSON, Enabling: opts.Enabled || opts.Hidden, Hidden: opts.Hidden,
	})
	if err != nil {
		return "", err
	}
	if err := queue.OrderBoardCheck(ctx, t, id); err != nil {
		return "", err
	}
	return board.ID, t.Audit(ctx, "board.upload", board.ID, map[string]any{"enabled": opts.Enabled, "hidden": opts.Hidden})
}

// makeWay deletes a refused board that no match names, so that its id is free.
func makeWay(ctx context.Context, t *season.Tx, old db.Board) error {
	used, err := t.DB.BoardWasUsed(ctx, old.ID)
	if err != nil {
		return err
	}
	if used || old.Status != lifecycle.Refused {
		return refusal.Conflict.New("map_exists", "the season has a board %q that differs from this one; give this one another id", old.MapID)
	}
	return t.DB.DeleteBoard(ctx, old.ID)
}

// RemoveBoard deletes a refused board that no match names.
func RemoveBoard(ctx context.Context, t *season.Tx, mapID string) error {
	board, err := t.DB.Board(ctx, t.ID, mapID)
	if err != nil {
		return store.OrUnknown(err, "map")
	}
	switch used, err := t.DB.BoardWasUsed(ctx, board.ID); {
	case err != nil:
		return err
	case board.Status != lifecycle.Refused:
		return refusal.Conflict.New("map_not_refused", "only a refused board can be removed; take %s out of play instead", mapID)
	case used:
		return refusal.Conflict.New("map_in_use", "matches were played on %s before it was refused, so it stays as their record", mapID)
	}
	if err := t.DB.DeleteBoard(ctx, board.ID); err != nil {
		return err
	}
	return t.Audit(ctx, "board.remove", mapID, map[string]any{"refused_as": board.RejectCode})
}

// admitSeats lets a season's first board decide whether it is ranked by score.
func admitSeats(ctx context.Context, t *season.Tx, seats int) error {
	boards, err := t.DB.Boards(ctx, false, t.ID)
	if err != nil {
		return err
	}
	if len(boards) >= maxBoards {
		return refusal.Conflict.New("too_many_maps", "a season has at most %d boards", maxBoards)
	}
	decided := t.MatchesPlayed > 0 || slices.ContainsFunc(boards, func(b db.BoardsRow) bool { return b.Status != lifecycle.Refused })
	switch solo := seats == 1; {
	case solo == t.Solo:
		return nil
	case decided:
		return refusal.Conflict.New("map_seats_differ", "boards of one seat are ranked by score, so they need a season of their own")
	default:
		t.Solo = solo
		return rating.Refold(ctx, t, 1)
	}
}

// ToggleBoard takes a board out of play, or puts it in once it passes its check again.
func ToggleBoard(ctx context.Context, t *season.Tx, mapID string, enabled bool) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	board, err := t.DB.Board(ctx, t.ID, mapID)
	if err != nil {
		return store.OrUnknown(err, "map")
	}
	if enabled == (board.Enabled || board.Enabling) {
		return nil
	}
	action := "board.disable"
	if board.Enabling = enabled; enabled {
		if err := admitSeats(ctx, t, board.Players); err != nil {
			return err
		}
		action, board.Status = "board.enable", lifecycle.Checking
		err = queue.OrderBoardCheck(ctx, t, board.ID)
	} else {
		err = takeOut(ctx, t, &board)
	}
	if err != nil {
		return err
	}
	if err := saveBoard(ctx, t, board); err != nil {
		return err
	}
	return t.Audit(ctx, action, mapID, nil)
}

func takeOut(ctx context.Context, t *season.Tx, board *db.Board) error {
	inPlay := board.Enabled && !board.Hidden
	board.Enabled, board.Enabling = false, false
	if !inPlay {
		return nil
	}
	if t.Solo { // Means are only comparable over one set of boards.
		return schedule.RestartSolo(ctx, t)
	}
	return queue.Cancel(ctx, t, queue.Cancellation{Reason: "MAP_DISABLED", Statuses: queue.Unclaimed, Kinds: queue.LiveKinds, BoardID: &board.ID})
}

// JudgeBoard accepts or refuses a board on a worker's report, and puts it in play if it was to be.
func JudgeBoard(ctx context.Context, t *season.Tx, id uuid.UUID, report store.Report) error {
	board, err := t.DB.BoardByID(ctx, id)
	if err != nil {
		return err
	}
	board.Status, board.RejectCode, board.RejectDetail = lifecycle.Accepted, "", ""
	if refused := report.Refusal; refused != nil {
		board.Status, board.RejectCode, board.RejectDetail = lifecycle.Refused, store.Text(refused.Code), store.Text(refused.Detail)
		if err := takeOut(ctx, t, &board); err != nil {
			return err
		}
	}
	if board.Enabling {
		if err := schedule.WelcomeBoard(ctx, t, board); err != nil {
			return err
		}
	}
	board.Enabled, board.Enabling = board.Enabled || board.Enabling, false
	return saveBoard(ctx, t, board)
}

func saveBoard(ctx context.Context, t *season.Tx, b db.Board) error {
	return t.DB.SaveBoard(ctx, db.SaveBoardParams{
		ID: b.ID, Status: b.Status, Enabled: b.Enabled, Enabling: b.Enabling, RejectCode: b.RejectCode, RejectDetail: b.RejectDetail,
	})
}
