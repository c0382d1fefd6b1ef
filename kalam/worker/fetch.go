package worker

import (
	"context"
	"fmt"
	"runtime"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
)

// largeFile is the size from which the driver's copy of a file is collected at
// once. Left to itself, the heap grows to twice what all such copies take.
const largeFile = 16 << 20

// artifact returns the bytes that have a digest, and none for an empty digest.
func (w *Worker) artifact(ctx context.Context, want string) ([]byte, error) {
	if want == "" {
		return nil, nil
	}
	body, err := w.db.Artifact(ctx, want)
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", want, err)
	}
	if len(body) >= largeFile {
		runtime.GC()
	}
	if digest.Of(body) != want {
		return nil, fmt.Errorf("the database's copy of %s is damaged", want)
	}
	return body, nil
}

func (w *Worker) fetchEntry(ctx context.Context, digests entry.Digests) (files entry.Files, err error) {
	if files.Program, err = w.artifact(ctx, digests.ProgramHash); err != nil {
		return files, err
	}
	if files.Model, err = w.artifact(ctx, digests.WeightsHash); err != nil {
		return files, err
	}
	files.Manifest, err = w.artifact(ctx, digests.ManifestHash)
	return files, err
}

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
