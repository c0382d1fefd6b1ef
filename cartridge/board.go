package cartridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// MaxBoardBytes is the size of the largest board, without its white space.
const MaxBoardBytes = 512 << 10

// A Board is what a match is opened on. The host reads its header; the rest is
// its cartridge's business.
type Board struct {
	// ID names the board, and its file in a bundle.
	ID string
	// Players is the number of seats, from 1 to 64.
	Players int
	// Rows and Cols are zero in a game without a grid.
	Rows, Cols int
	// JSON is the whole board, compact.
	JSON json.RawMessage
}

var boardIDPattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._ -]{0,127}$`)

// ParseBoard reads a board file's header. It fails with a refusal that
// mentions name.
func ParseBoard(name string, data []byte) (Board, error) {
	var header struct {
		ID      string `json:"id"`
		Players int    `json:"players"`
		Rows    int    `json:"rows"`
		Cols    int    `json:"cols"`
	}
	if err := userfile.JSON(name, data, &header); err != nil {
		return Board{}, refuse(codeBoardHeader, "%v", err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, userfile.Text(data)); err != nil {
		return Board{}, refuse(codeBoardHeader, "%s: %v", name, err)
	}
	board := Board{header.ID, header.Players, header.Rows, header.Cols, compact.Bytes()}
	if err := board.checkHeader(); err != nil {
		return Board{}, refuse(codeBoardHeader, "%s: %v", name, err)
	}
	return board, nil
}

func (b Board) checkHeader() error {
	switch {
	case len(b.JSON) > MaxBoardBytes:
		return fmt.Errorf("the board is %d bytes; the most is %d", len(b.JSON), MaxBoardBytes)
	case !boardIDPattern.MatchString(b.ID):
		return errors.New(`"id" must be a letter or digit, then at most 127 letters, digits, spaces, dots, hyphens and underscores`)
	case b.Players < 1 || b.Players > manifest.MaxSeats:
		return fmt.Errorf(`"players" must be from 1 to %d`, manifest.MaxSeats)
	case (b.Rows != 0 || b.Cols != 0) && (min(b.Rows, b.Cols) < 1 || max(b.Rows, b.Cols) > maxSide):
		return fmt.Errorf(`"rows" and "cols" must both be from 1 to %d, or both be left out`, maxSide)
	}
	// Go's decoder ignores the case of keys, and a cartridge does not.
	for key := range rawjson.New(b.JSON).Object() {
		if lower := strings.ToLower(string(key)); lower != string(key) && slices.Contains([]string{"id", "players", "rows", "cols"}, lower) {
			return fmt.Errorf("%q must be written %q", key, lower)
		}
	}
	if err := rawjson.Portable(b.JSON); err != nil {
		return fmt.Errorf("the board %w", err)
	}
	return nil
}

// CheckBoard judges a board as an upload does: by the game's limits, then by
// opening a match on it. A refusal carries the cartridge's own code and
// message where the cartridge refused.
func (g *Game) CheckBoard(ctx context.Context, board Board) error {
	if err := g.Manifest.Limits.Boards.Check(board.Players, board.Rows, board.Cols); err != nil {
		return err
	}
	_, err := g.Worldgen(ctx, g.Manifest.Limits.MaxTurns, Opening{Board: board})
	return asRefusal(err)
}

// asRefusal makes a refusal of a guest's complaint about its input.
func asRefusal(err error) error {
	if failure, ok := errors.AsType[*sandbox.Error](err); ok && failure.Refused() {
		return &refusal.Error{Code: failure.Code, Detail: failure.Message}
	}
	return err
}
