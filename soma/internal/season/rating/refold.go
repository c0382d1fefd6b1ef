package rating

import (
	"context"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// logPage is how many lines of a log are in memory at once.
const logPage = 10_000

// foldLog folds the whole log from nothing. It shows each line with the accounts
// that it moved to seen, and calls flush after each page.
func foldLog(ctx context.Context, t *season.Tx, seen func(line db.SeasonLog, before, after []ladder.Account), flush func() error) (*ladder.Ledger, error) {
	voids, err := t.DB.Voids(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	book := ladder.NewLedger(t.Rules().Rating, t.Solo, voids)
	for after := int64(0); after < t.LogSeq; after += logPage {
		rows, err := t.DB.Log(ctx, t.ID, after, after+logPage, logPage)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			before, after, err := book.Fold(lineOf(row))
			if err != nil {
				return nil, err
			}
			seen(row, before, after)
		}
		if err := flush(); err != nil {
			return nil, err
		}
	}
	return book, nil
}

func lineOf(row db.SeasonLog) seasonlog.Line {
	return seasonlog.Line{
		Seq: row.Seq, Kind: row.Kind, MatchID: row.MatchID,
		Versions: row.Versions, Ranks: row.Ranks, Scores: row.Scores, Numbers: row.Numbers,
	}
}

// Refold recomputes every rating, and the events from a place in the log on.
func Refold(ctx context.Context, t *season.Tx, from int64) error {
	if err := t.DB.DeleteEventsFrom(ctx, t.ID, from); err != nil {
		return err
	}
	var rows []db.InsertEventsParams
	book, err := foldLog(ctx, t, func(line db.SeasonLog, before, after []ladder.Account) {
		if line.Seq >= from {
			rows = appendEvents(rows, line, before, after)
		}
	}, func() error {
		_, err := t.DB.InsertEvents(ctx, rows)
		rows = rows[:0]
		return err
	})
	if err != nil {
		return err
	}
	return saveAccounts(ctx, t, book, nil)
}
