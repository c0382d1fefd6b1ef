package season

import (
	"context"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

// drawBatch is how many matches are planned at once. It bounds the time for which a draw holds the season's lock.
const drawBatch = 2000

// draw plans matches that bring every version in play to so many games, evenly
// over rivals, boards and seats. It returns how many it planned.
func (t *Tx) draw(ctx context.Context, boards []db.BoardsInPlayRow, games int, earlier []db.RoundMatchesRow) (int, error) {
	field, err := t.db.Finalists(ctx, t.ID)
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
	bookings := t.bookingsOf(ladder.DrawFinals(pool, t.rules(), games, drawBatch, t.Rand))
	return len(bookings), t.plan(ctx, bookings)
}

// welcomeBoard sees that a board which has just come into play gets matches,
// even if every version has settled or the finals are drawn.
func (t *Tx) welcomeBoard(ctx context.Context, board db.Board) error {
	round, err := t.runningFinals(ctx)
	switch {
	case err != nil || t.Solo: // Every solo version is owed each board anyway.
		return err
	case round != nil:
		return t.redrawFinals(ctx)
	}
	return t.db.SetAwaitsMatches(ctx, board.ID, t.MatchesPlayed > 0 && !board.Hidden)
}

// welcomeFinalist sees that a version which comes into play during the finals
// meets rivals who would otherwise have all their matches drawn.
func (t *Tx) welcomeFinalist(ctx context.Context) error {
	if round, err := t.runningFinals(ctx); err != nil || round == nil {
		return err
	}
	return t.redrawFinals(ctx)
}

// redrawFinals drops the matches that are only planned, which [Tx.tendFinals] then draws anew.
func (t *Tx) redrawFinals(ctx context.Context) error {
	return t.cancel(ctx, cancellation{Reason: "FINALS_REDRAWN", Statuses: []lifecycle.MatchStatus{lifecycle.MatchPlanned}, Kinds: onLadder})
}

// playLateBoard gives each version, on one board that came late, that board's share of a newcomer's first matches.
func (t *Tx) playLateBoard(ctx context.Context) error {
	late, err := t.db.LateBoards(ctx, t.ID)
	if err != nil || len(late) == 0 {
		return err
	}
	boards, err := t.db.BoardsInPlay(ctx, t.ID)
	if err != nil {
		return err
	}
	games := max(t.rules().Pairing.Burst/len(boards), 1)
	for _, board := range late {
		switch planned, err := t.draw(ctx, []db.BoardsInPlayRow{db.BoardsInPlayRow(board)}, games, nil); {
		case err != nil:
			return err
		case planned > 0:
			return t.db.SetAwaitsMatches(ctx, board.ID, false)
		}
	}
	return nil
}

func (t *Tx) bookingsOf(pairings []ladder.Pairing) (bookings []booking) {
	for _, pairing := range pairings {
		bookings = append(bookings, booking{board: pairing.Board, versions: pairing.Seats, seeds: t.randomSeeds()})
	}
	return bookings
}
