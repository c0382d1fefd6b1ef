package ladderapi

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/stock"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// maxBoardFile leaves room for a board's white space.
const maxBoardFile = 8 * cartridge.MaxBoardBytes

func describeBoard(b db.Board) client.Board {
	return client.Board{
		MapID: b.MapID, Players: b.Players, Rows: b.Rows, Cols: b.Cols, Status: string(b.Status), Code: b.RejectCode, Detail: b.RejectDetail,
		Enabled: b.Enabled, Hidden: b.Hidden, AddedAt: b.AddedAt, Matches: b.Matches, Board: b.Body,
	}
}

func seesBoard(ctx context.Context, b db.Board) bool {
	return auth.From(ctx).AdminOf(b.SeasonID) || !b.Hidden && (b.Status == lifecycle.Accepted || b.Matches > 0)
}

func (r *Routes) listBoards(ctx context.Context, in *struct {
	web.InSeason
	client.BoardQuery
}) (client.BoardList, error) {
	rows, err := r.db.Boards(ctx, in.Boards, web.SeasonID(ctx))
	if err != nil {
		return client.BoardList{}, err
	}
	boards := slices.DeleteFunc(route.Each(rows, func(row db.BoardsRow) db.Board { return db.Board(row) }), func(b db.Board) bool {
		return !seesBoard(ctx, b) || in.Enabled != "" && in.Enabled != strconv.FormatBool(b.Enabled)
	})
	described, err := r.describeBoards(ctx, boards...)
	return client.BoardList{Maps: described}, err
}

// OnBoard is the input of a route that names a board.
type OnBoard struct {
	web.InSeason
	MapID string `path:"map_id" maxLength:"200"`
}

func (r *Routes) getBoard(ctx context.Context, in *OnBoard) (client.Board, error) {
	board, err := r.db.Board(ctx, web.SeasonID(ctx), in.MapID)
	if err == nil && !seesBoard(ctx, board) {
		err = refusal.Unknown("map")
	}
	if err != nil {
		return client.Board{}, store.OrUnknown(err, "map")
	}
	described, err := r.describeBoards(ctx, board)
	return described[0], err
}

func (r *Routes) uploadBoard(ctx context.Context, in *struct {
	web.InSeason
	client.BoardOptions
	RawBody []byte `contentType:"application/json"`
}) (*uploaded[client.Board], error) {
	board, err := cartridge.ParseBoard("board", in.RawBody)
	if err != nil {
		return nil, err
	}
	id, err := editFor(ctx, r, func(t *season.Tx) (string, error) { return stock.AddBoard(ctx, t, board, in.BoardOptions) })
	if err != nil {
		return nil, err
	}
	return r.awaitBoard(ctx, OnBoard{in.InSeason, id}, http.StatusCreated, true)
}

func (r *Routes) toggleBoard(ctx context.Context, in *struct {
	OnBoard
	Body client.Toggle
}) (*uploaded[client.Board], error) {
	if err := r.edit(ctx, func(t *season.Tx) error { return stock.ToggleBoard(ctx, t, in.MapID, in.Body.Enabled) }); err != nil {
		return nil, err
	}
	return r.awaitBoard(ctx, in.OnBoard, http.StatusOK, in.Body.Enabled)
}

func (r *Routes) removeBoard(ctx context.Context, in *OnBoard) error {
	return r.edit(ctx, func(t *season.Tx) error { return stock.RemoveBoard(ctx, t, in.MapID) })
}

// awaitBoard answers with a board. With checked, it waits for the verdict.
func (r *Routes) awaitBoard(ctx context.Context, at OnBoard, status int, checked bool) (*uploaded[client.Board], error) {
	location := "/v1/games/" + at.Game + "/seasons/" + at.Slug + "/maps/" + url.PathEscape(at.MapID)
	return awaitVerdict(ctx, location, status, func() (client.Board, bool, error) {
		board, err := r.db.Board(ctx, web.SeasonID(ctx), at.MapID)
		if checked && board.Status == lifecycle.Refused {
			err = refusal.Invalid.New(board.RejectCode, "%s", board.RejectDetail)
		}
		if err != nil {
			return client.Board{}, false, err
		}
		board.Body = nil
		described, err := r.describeBoards(ctx, board)
		return described[0], !checked || board.Status != lifecycle.Checking, err
	})
}

func (r *Routes) addShipped(ctx context.Context, s season.Season, in *web.SeasonBody[client.Shipped]) (client.Shipped, error) {
	bundle, err := r.bundle(ctx, s.EngineDigest)
	if err != nil {
		return client.Shipped{}, err
	}
	shipment, err := stock.Unpack(ctx, r.seasons, bundle, in.Body.Baselines)
	if err != nil {
		return client.Shipped{}, err
	}
	return editFor(ctx, r, func(t *season.Tx) (client.Shipped, error) { return stock.AddShipped(ctx, t, shipment, in.Body) })
}

// describeBoards tells a season's admin, of each board that gets no matches, why.
func (r *Routes) describeBoards(ctx context.Context, boards ...db.Board) ([]client.Board, error) {
	described := route.Each(boards, describeBoard)
	if !auth.From(ctx).AdminOf(web.SeasonID(ctx)) {
		return described, nil
	}
	o, err := r.outlook(ctx)
	for i := range described {
		described[i].Idle = o.whyIdle(described[i])
	}
	return described, err
}

// An outlook is what decides whether a season's boards are played.
type outlook struct {
	season.Season
	// rivals is how many seats of one match the versions in play can fill.
	rivals                   int
	scheduled, finalsPlanned bool
}

func (r *Routes) outlook(ctx context.Context) (o outlook, err error) {
	if o.Season, err = r.thisSeason(ctx); err != nil {
		return o, err
	}
	field, err := r.db.FieldSize(ctx, o.ID)
	if err != nil {
		return o, err
	}
	o.rivals, o.scheduled = field.Owners, season.State(o.Season, r.seasons.Clock.Now()) == lifecycle.SeasonScheduled
	if o.Spec.Rules.Pairing.SelfPairing {
		o.rivals = field.Versions
	}
	rounds, err := r.db.OpenRounds(ctx, o.ID)
	o.finalsPlanned = o.Solo || slices.ContainsFunc(rounds, func(round db.Round) bool { return round.Kind == lifecycle.Finals })
	return o, err
}

func (o outlook) whyIdle(b client.Board) string {
	switch {
	case b.Status != client.Accepted, b.Matches > 0 && (!b.Enabled || o.ClosedAt != nil):
		return ""
	case !b.Enabled:
		return "it is out of play"
	case o.ClosedAt != nil:
		return "the season closed before it was played"
	case b.Hidden && !o.finalsPlanned:
		return "it is kept for the finals, and none are planned yet"
	case o.scheduled:
		return "the season has not opened"
	case o.rivals < b.Players:
		return fmt.Sprintf("it seats %d, and the entries and baselines in play can fill only %d; add baselines or wait for entrants", b.Players, o.rivals)
	case b.Hidden:
		return "it is kept for the finals"
	}
	return ""
}
