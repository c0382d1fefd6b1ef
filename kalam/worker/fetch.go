package worker

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge"
)

// boardsKept bounds the cache of boards, which never change once uploaded.
const boardsKept = 128

func (w *Worker) board(ctx context.Context, id uuid.UUID) (cartridge.Board, error) {
	if board, ok := w.boards.Get(id); ok {
		return board, nil
	}
	body, err := w.db.BoardBody(ctx, id)
	if err != nil {
		return cartridge.Board{}, err
	}
	board, err := cartridge.ParseBoard("board", body)
	if err == nil {
		w.boards.Add(id, board)
	}
	return board, err
}
