package stock_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestBoardsAreJudgedByTheCartridge(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(nil, seasontest.Endless), client.Shipped{Baselines: seasontest.Duel.Baselines})
	l.AwaitProblem("no_boards")
	board, _ := somatest.Bundle(t, seasontest.Game).Board("duel-2p")
	upload := func(file []byte) (client.Board, error) {
		b, err := l.Admin.UploadBoard(ctx, id, file, client.BoardOptions{})
		if b.Status == client.Checking {
			if b = must(l.Admin.AwaitBoard(ctx, id, b.MapID)); b.Status == client.Refused {
				err = &client.Error{Code: b.Code, Detail: b.Detail}
			}
		}
		return b, err
	}
	seasontest.Refused(upload([]byte(`{"id": "x",`)))(t, "MAP_BAD_HEADER", "board:1:")
	seasontest.Refused(upload(bytes.Replace(board.JSON, []byte(`"players":2`), []byte(`"players":9`), 1)))(t, "MAP_OUTSIDE_LIMITS", "9 seats")
	if _, err := upload(bytes.Replace(board.JSON, []byte(`[7,2,"E"]`), []byte(`[70,2,"E"]`), 1)); err == nil || !strings.HasPrefix(err.Error(), "MAP_") {
		t.Fatalf("a start off the board: %v", err)
	}
	if shown := must(l.Anonymous.Boards(ctx, id, client.BoardQuery{})); len(shown) != 0 {
		t.Fatalf("a refused board is shown: %+v", shown)
	}

	if b := must(upload(append([]byte("\xef\xbb\xbf"), board.JSON...))); b.Status != client.Accepted || b.Enabled {
		t.Fatalf("%+v", b)
	}
	seasontest.Refused(upload(bytes.Replace(board.JSON, []byte(`"rubble":6`), []byte(`"rubble":4`), 1)))(t, "map_exists")
	solo, _ := somatest.Bundle(t, seasontest.Game).Board("solo-1p")
	seasontest.Refused(upload(solo.JSON))(t, "map_seats_differ")

	checks := l.Count("checks WHERE kind = 'board'")
	must(l.Admin.ToggleBoard(ctx, id, "duel-2p", true))
	l.AwaitMatches(t, id, 3)
	if l.Count("checks WHERE kind = 'board'") != checks+1 {
		t.Error("putting it in play did not check it again")
	}
	must(l.Admin.ToggleBoard(ctx, id, "duel-2p", false))
	l.Settle(id, 0)
}
