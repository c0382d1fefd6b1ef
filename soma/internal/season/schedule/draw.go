package schedule

import (
	"context"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

// drawBatch is how many matches are planned at once. It bounds the time for which a draw holds the season's lock.
const drawBatch = 2000

// drawAhead plans matches that bring every version in play to so many games, evenly
// over rivals, boards and seats. It returns how many it planned.
func drawAhead(ctx context.Context, t *season.Tx, boards []db.BoardsInPlayRow, games int, earlier []db.RoundMatchesRow) (int, error) {
	field, err := t.DB.Finalists(ctx, t.ID)
	if err != nil {
		return 0, err
	}
	var pool ladder.Pool
	for _, v := range field {
		finalist := ladder.Contender{ID: v.ID, Owner: v.OwnerID}
		if v.Baseline { // It fills the seats that are left over.
			finalist.Spare = 1
		}
		pool.Contenders = append(pool.Contenders, finalist)
	}
	for _, board := range boards {
		pool.Boards = append(pool.Boards, ladder.Board{ID: board.ID, Seats: board.Players})
	}
	for _, m := range earlier {
		pool.Recent = append(pool.Recent, ladder.Pairing{Board: m.BoardID, Seats: m.Versions})
	}
	bookings := bookingsOf(t, ladder.DrawFinals(pool, t.Rules(), games, drawBatch, t.Rand))
	return len(bookings), queue.Plan(ctx, t, bookings)
}

// WelcomeBoard sees that a board which has just come into play gets matches,
// even if every version has settled or the finals are drawn.
func WelcomeBoard(ctx context.Context, t *season.Tx, board db.Board) error {
	round, err := t.RunningFinals(ctx)
	switch {
	case err != nil || t.Solo: // Every solo version is owed each board anyway.
		return err
	case round != nil:
		return queue.RedrawFinals(ctx, t)
	}
	return t.DB.SetAwaitsMatches(ctx, board.ID, t.MatchesPlayed > 0 && !board.Hidden)
}

// playLateBoard gives each version, on one board that came late, that board's share of a newcomer's first matches.
func playLateBoard(ctx context.Context, t *season.Tx) error {
	late, err := t.DB.LateBoards(ctx, t.ID)
	if err != nil || len(late) == 0 {
		return err
	}
	boards, err := t.DB.BoardsInPlay(ctx, t.ID)
	if err != nil {
		return err
	}
	games := max(t.Rules().Pairing.Burst/len(boards), 1)
	for _, board := range late {
		switch planned, err := drawAhead(ctx, t, []db.BoardsInPlayRow{db.BoardsInPlayRow(board)}, games, nil); {
		case err != nil:
			return err
		case planned > 0:
			return t.DB.SetAwaitsMatches(ctx, board.ID, false)
		}
	}
	return nil
}

func bookingsOf(t *season.Tx, pairings []ladder.Pairing) (bookings []queue.Booking) {
	for _, pairing := range pairings {
		bookings = append(bookings, queue.Booking{Board: pairing.Board, Versions: pairing.Seats, Seeds: queue.RandomSeeds(t)})
	}
	return bookings
}
