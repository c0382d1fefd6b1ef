package schedule

import (
	"context"
	"slices"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
)

// tendFinals keeps matches planned until every finalist has had its share, and
// saves how far the finals have come. A solo season's are paired as any of its rounds.
func tendFinals(ctx context.Context, t *season.Tx, round *db.Round) error {
	if err := t.DB.RevealBoards(ctx, t.ID); err != nil {
		return err
	}
	boards, err := t.DB.BoardsInPlay(ctx, t.ID)
	if err != nil {
		return err
	}
	tally, err := tallyOf(ctx, t, *round, boards)
	if err != nil {
		return err
	}
	if !t.Solo && tally.Planned == 0 && tally.OwedSeats > 0 {
		earlier, err := t.DB.RoundMatches(ctx, t.ID, round.Number, *round.StartedAt)
		if err != nil {
			return err
		}
		if _, err := drawAhead(ctx, t, boards, round.Games, earlier); err != nil {
			return err
		}
		if tally, err = tallyOf(ctx, t, *round, boards); err != nil {
			return err
		}
	}
	matches := tally.Played + tally.Booked + matchesToSeat(tally.OwedSeats, boards)
	if round.Played == tally.Played && round.Matches == matches {
		return nil
	}
	round.Played, round.Matches = tally.Played, matches
	return saveFinals(ctx, t, *round)
}

func tallyOf(ctx context.Context, t *season.Tx, round db.Round, boards []db.BoardsInPlayRow) (db.RoundTallyRow, error) {
	if t.Solo {
		round.Games = t.Rules().Pairing.SoloSeeds * len(boards)
	}
	return t.DB.RoundTally(ctx, t.ID, *round.StartedAt, round.Number, round.Games)
}

// matchesToSeat is about how many matches hold so many seats, shared equally among boards.
func matchesToSeat(seats int64, boards []db.BoardsInPlayRow) int64 {
	matches := 0.0
	for _, board := range boards {
		matches += float64(seats) / float64(board.Players)
	}
	return int64(matches) / int64(max(len(boards), 1))
}

func saveFinals(ctx context.Context, t *season.Tx, round db.Round) error {
	return t.DB.SaveFinals(ctx, db.SaveFinalsParams{
		SeasonID: t.ID, Number: round.Number, Played: round.Played, Matches: round.Matches, Outcome: round.Outcome,
	})
}

// closeAfterFinals closes the season once its finals have nothing left to play.
func closeAfterFinals(ctx context.Context, t *season.Tx, round db.Round) error {
	if state, err := t.DB.Unsettled(ctx, t.ID); err != nil || state.Admitting || state.Playing {
		return err
	}
	round.Outcome, round.Matches = lifecycle.Complete, round.Played
	if err := saveFinals(ctx, t, round); err != nil {
		return err
	}
	return closeSeason(ctx, t)
}

// CutFinalsShort closes the season now, on the finals' matches so far. Unless
// that is confirmed, it only says how many would be lost.
func CutFinalsShort(ctx context.Context, t *season.Tx, confirmed bool) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	round, err := t.RunningFinals(ctx)
	if err != nil {
		return err
	}
	if round == nil {
		return refusal.Conflict.New("no_finals", "no finals are under way")
	}
	rated, err := rating.Rate(ctx, t)
	if err != nil {
		return err
	}
	if err := admission.DecideTrials(ctx, t, rated); err != nil {
		return err
	}
	if err := tendFinals(ctx, t, round); err != nil {
		return err
	}
	if !confirmed {
		return refusal.Conflict.New("not_confirmed", "the finals have played %d of %d matches; confirm that those alone shall decide the season",
			round.Played, round.Matches)
	}
	round.Outcome = lifecycle.CutShort
	if err := saveFinals(ctx, t, *round); err != nil {
		return err
	}
	if err := t.Audit(ctx, "finals.cut_short", t.Slug, map[string]any{"played": round.Played, "matches": round.Matches}); err != nil {
		return err
	}
	return closeSeason(ctx, t)
}

// finalsBeforeClose returns the finals that a season must play before it may close, if any: those
// whose time has come or, in a solo season, new ones. Every seed played so far has been
// shown, and an entry could be fitted to it, so a solo season is decided on fresh ones.
func finalsBeforeClose(ctx context.Context, t *season.Tx, scheduled []db.Round) (*db.Round, error) {
	if i := slices.IndexFunc(scheduled, isFinals); i >= 0 && !scheduled[i].StartsAt.After(t.Now) {
		return &scheduled[i], nil
	}
	if !t.Solo {
		return nil, nil
	}
	field, err := t.DB.Finalists(ctx, t.ID)
	if err != nil || !slices.ContainsFunc(field, func(f db.FinalistsRow) bool { return !f.Baseline }) {
		return nil, err
	}
	boards, err := t.DB.BoardsInPlay(ctx, t.ID)
	if err != nil || len(boards) == 0 {
		return nil, err
	}
	round, err := t.DB.InsertRound(ctx, db.InsertRoundParams{
		SeasonID: t.ID, Kind: lifecycle.Finals, Games: t.Rules().Pairing.SoloSeeds * len(boards), StartsAt: t.Now,
	})
	return &round, err
}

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
