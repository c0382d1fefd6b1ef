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

	"github.com/rung-ladder/rung/cartridge/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

const (
	// MaxBoardBytes is the size of the largest board, without its white space.
	MaxBoardBytes = 512 << 10
	// maxDepth bounds the nesting of boards and actions, which guests parse.
	maxDepth = 32
)

// A Board is what a match is opened on. The host reads its header; the rest is
// its cartridge's business.
type Board struct {
	ID      string
	Players int
	// Rows and Cols are zero in a game without a grid.
	Rows, Cols int
	// JSON is the whole board, compact.
	JSON json.RawMessage
}

var boardIDPattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._ -]{0,127}$`)

// ParseBoard reads a board file's header. It fails with a [*Refusal] that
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
	case b.Players < 1 || b.Players > maxSeats:
		return fmt.Errorf(`"players" must be from 1 to %d`, maxSeats)
	case (b.Rows != 0 || b.Cols != 0) && (min(b.Rows, b.Cols) < 1 || max(b.Rows, b.Cols) > maxSide):
		return fmt.Errorf(`"rows" and "cols" must both be from 1 to %d, or both be left out`, maxSide)
	}
	// Go's decoder ignores the case of keys, and a cartridge does not.
	for key := range rawjson.New(b.JSON).Object() {
		if lower := strings.ToLower(string(key)); lower != string(key) && slices.Contains([]string{"id", "players", "rows", "cols"}, lower) {
			return fmt.Errorf("%q must be written %q", key, lower)
		}
	}
	if err := rawjson.Portable(b.JSON, maxDepth); err != nil {
		return fmt.Errorf("the board %w", err)
	}
	return nil
}

// Check returns a [*Refusal] if the board's header is outside the limits.
func (l BoardLimits) Check(b Board) error {
	outside := func(n int, bounds [2]int) bool { return bounds[1] > 0 && (n < bounds[0] || n > bounds[1]) }
	switch {
	case outside(b.Players, l.Players):
		return refuse(codeBoardLimits, "the board has %d seats; this game takes %d to %d", b.Players, l.Players[0], l.Players[1])
	case outside(b.Rows, l.Sides) || outside(b.Cols, l.Sides):
		return refuse(codeBoardLimits, "the board is %d by %d; this game takes sides of %d to %d", b.Rows, b.Cols, l.Sides[0], l.Sides[1])
	case l.CellsMax > 0 && b.Rows*b.Cols > l.CellsMax:
		return refuse(codeBoardLimits, "the board has %d squares; this game takes at most %d", b.Rows*b.Cols, l.CellsMax)
	}
	return nil
}

// CheckBoard judges a board as an upload does: by the game's limits, then by
// opening a match on it. A [*Refusal] carries the cartridge's own code and
// message where the cartridge refused.
func (g *Game) CheckBoard(ctx context.Context, board Board) error {
	if err := g.Manifest.Limits.Boards.Check(board); err != nil {
		return err
	}
	_, err := g.Worldgen(ctx, g.Manifest.Limits.MaxTurns, Opening{Board: board})
	return asRefusal(err)
}

// asRefusal makes a [*Refusal] of a guest's complaint about its input.
func asRefusal(err error) error {
	var failure *sandbox.Error
	if errors.As(err, &failure) && failure.Refused() {
		return &Refusal{Code: failure.Code, Message: failure.Message}
	}
	return err
}
