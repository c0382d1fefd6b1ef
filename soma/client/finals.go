package client

import (
	"context"
	"net/http"
	"slices"

	"github.com/rung-ladder/rung/internal/lifecycle"
)

// Progress is how far the finals have come.
type Progress struct {
	Played   int64 `json:"played" doc:"Matches that have been counted."`
	Matches  int64 `json:"matches" doc:"Matches in all. It is an estimate until the last is drawn, and changes if a finalist leaves."`
	CutShort bool  `json:"cut_short" doc:"An admin closed the season before the rest were played."`
}

// A Confirmation says that an act which cannot be undone is meant.
type Confirmation struct {
	Confirm bool `json:"confirm,omitempty" doc:"Without it nothing changes, and the refusal says what would be lost."`
}

// CutFinalsShort closes a season at once, on the matches that its finals have played.
// Unless confirmed, it is refused with the code not_confirmed.
func (c *Client) CutFinalsShort(ctx context.Context, id SeasonID, confirmed bool) (Season, error) {
	return call[Season](ctx, c, http.MethodPost, id.path("/finals/cut-short"), Confirmation{confirmed})
}

// FinalsBegun reports whether a season's finals have started, which brings out its hidden boards.
func (c *Client) FinalsBegun(ctx context.Context, id SeasonID) (bool, error) {
	rounds, err := c.Rounds(ctx, id)
	return slices.ContainsFunc(rounds, func(r Round) bool {
		state := lifecycle.RoundState(r.State)
		return lifecycle.RoundKind(r.Kind) == lifecycle.Finals && (state == lifecycle.RoundRunning || state == lifecycle.RoundEnded)
	}), err
}
