package season

import (
	"context"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

// logPage is how many lines of a log are in memory at once.
const logPage = 10_000

// foldLog folds the whole log from nothing. It shows each line with the accounts
// that it moved to seen, and calls flush after each page.
func (t *Tx) foldLog(ctx context.Context, seen func(line db.SeasonLog, before, after []ladder.Account), flush func() error) (*ladder.Ledger, error) {
	voids, err := t.db.Voids(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	book := ladder.NewLedger(t.rules().Rating, t.Solo, voids)
	for after := int64(0); after < t.LogSeq; after += logPage {
		rows, err := t.db.Log(ctx, t.ID, after, after+logPage, logPage)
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

// refold recomputes every rating, and the events from a place in the log on.
func (t *Tx) refold(ctx context.Context, from int64) error {
	if err := t.db.DeleteEventsFrom(ctx, t.ID, from); err != nil {
		return err
	}
	var rows []db.InsertEventsParams
	book, err := t.foldLog(ctx, func(line db.SeasonLog, before, after []ladder.Account) {
		if line.Seq >= from {
			rows = appendEvents(rows, line, before, after)
		}
	}, func() error {
		_, err := t.db.InsertEvents(ctx, rows)
		rows = rows[:0]
		return err
	})
	if err != nil {
		return err
	}
	return t.saveAccounts(ctx, book, nil)
}
