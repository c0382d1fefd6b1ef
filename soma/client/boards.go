package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// A Board is a board in one season. The API calls it a map.
type Board struct {
	MapID   string          `json:"map_id"`
	Players int             `json:"players"`
	Rows    int             `json:"rows,omitempty"`
	Cols    int             `json:"cols,omitempty"`
	Status  string          `json:"status" enum:"checking,accepted,refused"`
	Code    string          `json:"code,omitempty" doc:"Why it was refused."`
	Detail  string          `json:"detail,omitempty"`
	Enabled bool            `json:"enabled" doc:"Whether it is in play."`
	Hidden  bool            `json:"hidden" doc:"Neither shown nor played on the ladder before the finals."`
	Idle    string          `json:"idle,omitempty" doc:"Why it gets no matches, if it gets none. Only the season's admins are told."`
	AddedAt time.Time       `json:"added_at"`
	Matches int64           `json:"matches"`
	Board   json.RawMessage `json:"board,omitempty" doc:"The file."`
}

// A BoardList holds boards in the order of their upload.
type BoardList struct {
	Maps []Board `json:"maps"`
}

// A BoardQuery filters a season's boards.
type BoardQuery struct {
	Enabled string `query:"enabled" enum:"true,false"`
	Boards  bool   `query:"boards" doc:"Include each file."`
}

// BoardOptions say what becomes of an accepted board.
type BoardOptions struct {
	Enabled bool `query:"enabled" doc:"Put it in play once accepted."`
	Hidden  bool `query:"hidden" doc:"Keep it secret until the finals, and play it in them."`
}

// A Toggle puts a board or a baseline in or out of play.
type Toggle struct {
	Enabled bool `json:"enabled"`
}

// A Baseline is an entry of the organiser's, which takes no podium place.
type Baseline struct {
	Version
	Slug    string `json:"slug"`
	Enabled bool   `json:"enabled"`
}

// A BaselineList holds a season's baselines.
type BaselineList struct {
	Baselines []Baseline `json:"baselines"`
}

// Boards lists a season's boards. Only its admins see refused and hidden ones.
func (c *Client) Boards(ctx context.Context, id SeasonID, q BoardQuery) ([]Board, error) {
	list, err := get[BoardList](ctx, c, id.path("/maps")+query(q))
	return list.Maps, err
}

// Board returns one board with its file.
func (c *Client) Board(ctx context.Context, id SeasonID, mapID string) (Board, error) {
	return get[Board](ctx, c, id.path("/maps/%s", mapID))
}

// UploadBoard sends a board's file. A refusal is an [Error] with status 422 and
// the cartridge's code. The result may still be [Checking]: see [Client.AwaitBoard].
func (c *Client) UploadBoard(ctx context.Context, id SeasonID, file []byte, opts BoardOptions) (Board, error) {
	return call[Board](ctx, c, http.MethodPost, id.path("/maps")+query(opts), payload{"application/json", file})
}

// A ListedBoard is a board that a season's file lists.
type ListedBoard struct {
	// ID is the id that File gives.
	ID string
	// File is the board's JSON.
	File []byte
	// Hidden keeps the board secret until the finals.
	Hidden bool
}

// AddBoards puts in play those of the boards that a season lacks, and returns them. One that
// the season has stays in or out of play as it is, and is refused if its file has changed.
func (c *Client) AddBoards(ctx context.Context, id SeasonID, boards []ListedBoard) ([]Board, error) {
	added := []Board{}
	present, err := c.Boards(ctx, id, BoardQuery{})
	if err != nil {
		return added, err
	}
	revealed, err := c.FinalsBegun(ctx, id)
	if err != nil {
		return added, err
	}
	for _, board := range boards {
		opts := BoardOptions{Enabled: true, Hidden: board.Hidden}
		at := slices.IndexFunc(present, func(b Board) bool { return b.MapID == board.ID && b.Status != Refused })
		if at >= 0 && (revealed || present[at].Hidden || !board.Hidden) {
			opts = BoardOptions{Hidden: present[at].Hidden}
		}
		uploaded, err := c.UploadBoard(ctx, id, board.File, opts)
		if err != nil {
			return added, fmt.Errorf("the board %s: %w", board.ID, err)
		}
		if opts.Enabled {
			added = append(added, uploaded)
		}
	}
	return added, nil
}

// AwaitBoard returns a board once it is accepted or refused.
func (c *Client) AwaitBoard(ctx context.Context, id SeasonID, mapID string) (Board, error) {
	return follow(ctx,
		func() (Board, error) { return c.Board(ctx, id, mapID) },
		func(board Board) bool { return board.Status != Checking }, nil)
}

// ToggleBoard puts a board in play, after checking it again, or takes it out.
func (c *Client) ToggleBoard(ctx context.Context, id SeasonID, mapID string, enabled bool) (Board, error) {
	return call[Board](ctx, c, http.MethodPatch, id.path("/maps/%s", mapID), Toggle{enabled})
}

// RemoveBoard deletes a refused board on which no match was played.
func (c *Client) RemoveBoard(ctx context.Context, id SeasonID, mapID string) error {
	return c.send(ctx, http.MethodDelete, id.path("/maps/%s", mapID), nil)
}

// Baselines lists a season's baselines.
func (c *Client) Baselines(ctx context.Context, id SeasonID) ([]Baseline, error) {
	list, err := get[BaselineList](ctx, c, id.path("/baselines"))
	return list.Baselines, err
}

// UploadBaseline sends a baseline to admission, and with enabled on into play.
// [Client.AwaitVersion] follows it.
func (c *Client) UploadBaseline(ctx context.Context, id SeasonID, name string, files Files, enabled bool) (Baseline, error) {
	fields := map[string]string{"name": name}
	if enabled {
		fields["enabled"] = "true"
	}
	return call[Baseline](ctx, c, http.MethodPost, id.path("/baselines"), multipartPayload(fields, files))
}

// ToggleBaseline puts a baseline in or out of play.
func (c *Client) ToggleBaseline(ctx context.Context, id SeasonID, slug string, enabled bool) (Baseline, error) {
	return call[Baseline](ctx, c, http.MethodPatch, id.path("/baselines/%s", slug), Toggle{enabled})
}

// AddShipped puts boards and baselines of the season's own bundle in play, once
// they pass their checks. It skips those that the season already has, and returns the rest.
func (c *Client) AddShipped(ctx context.Context, id SeasonID, shipped Shipped) (Shipped, error) {
	return call[Shipped](ctx, c, http.MethodPost, id.path("/shipped"), shipped)
}
