package season

import (
	"context"
	"math/rand/v2"

	"github.com/google/uuid"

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
	format := ladder.Finals{Games: games, SelfPairing: t.rules().Pairing.SelfPairing}
	for _, v := range field {
		format.Finalists = append(format.Finalists, ladder.Finalist{ID: key(v.ID), Owner: key(v.OwnerID), Filler: v.Baseline})
	}
	for _, board := range boards {
		format.Boards = append(format.Boards, ladder.Board{ID: key(board.ID), Seats: board.Players})
	}
	played := make([]ladder.Pairing, len(earlier))
	for i, m := range earlier {
		played[i] = pairingOf(m.BoardID, m.Versions)
	}
	bookings := bookingsOf(format.Schedule(played, drawBatch, newRand()))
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
	return t.cancel(ctx, db.CancelMatchesParams{Reason: "FINALS_REDRAWN", Statuses: []string{"planned"}, Kinds: []string{"ladder"}})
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

func pairingOf(board uuid.UUID, versions []uuid.UUID) ladder.Pairing {
	pairing := ladder.Pairing{Board: key(board)}
	for _, version := range versions {
		pairing.Seats = append(pairing.Seats, key(version))
	}
	return pairing
}

func bookingsOf(pairings []ladder.Pairing) (bookings []booking) {
	for _, pairing := range pairings {
		b := booking{board: fromKey(pairing.Board), seeds: randomSeeds()}
		for _, seat := range pairing.Seats {
			b.versions = append(b.versions, fromKey(seat))
		}
		bookings = append(bookings, b)
	}
	return bookings
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) }
