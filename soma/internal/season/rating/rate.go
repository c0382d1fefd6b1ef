// Package rating keeps a season's log, and the ratings and final standings that follow
// from it. It also has results played again, and voids those that must not count.
package rating

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// rateBatch is how many results one transaction takes in.
const rateBatch = 512

// Rate takes a batch of results into account, in the order in which they
// finished, and returns them. Marking a match, logging it and moving the ratings
// commit together, so each counts once. Only ladder matches move ratings.
func Rate(ctx context.Context, t *season.Tx) ([]db.FinishedMatchesRow, error) {
	finished, err := t.DB.FinishedMatches(ctx, t.ID, rateBatch)
	if err != nil || len(finished) == 0 {
		return nil, err
	}
	var lines []seasonlog.Line
	var boards []uuid.UUID
	thinkMS := map[uuid.UUID]float64{}
	for _, m := range finished {
		if m.Kind != lifecycle.LadderMatch {
			continue
		}
		lines = append(lines, seasonlog.Line{Kind: seasonlog.Match, MatchID: &m.ID, Versions: m.Versions, Ranks: m.Ranks, Scores: m.Scores})
		boards = append(boards, m.BoardID)
		for seat, version := range m.Versions {
			thinkMS[version] = m.ThinkMS[seat]
		}
	}
	before, err := Record(ctx, t, lines, thinkMS)
	if err != nil {
		return nil, err
	}
	if err := markRated(ctx, t, finished, before); err != nil {
		return nil, err
	}
	t.MatchesPlayed += int64(len(boards))
	return finished, t.DB.CountBoardMatches(ctx, 1, boards)
}

// markRated lists the ladder matches, for each of which before has the accounts of its seats.
func markRated(ctx context.Context, t *season.Tx, finished []db.FinishedMatchesRow, before [][]ladder.Account) error {
	n := len(finished)
	ids, listed, margins, upsets := make([]uuid.UUID, n), make([]bool, n), make([]float64, n), make([]float64, n)
	for i, m := range finished {
		ids[i], margins[i] = m.ID, margin(m.Scores)
		if m.Kind == lifecycle.LadderMatch {
			listed[i], upsets[i] = true, upset(before[0], m.Ranks)
			before = before[1:]
		}
	}
	return t.DB.MarkRated(ctx, ids, listed, margins, upsets)
}

// margin is the gap between the two best scores.
func margin(scores []int64) float64 {
	if len(scores) < 2 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(scores))
	return float64(sorted[len(sorted)-1]) - float64(sorted[len(sorted)-2])
}

// upset is by how much mu a sole winner trailed the best of those it beat.
func upset(before []ladder.Account, ranks []int) (gap float64) {
	winner := slices.Index(ranks, slices.Min(ranks))
	for seat, account := range before {
		if ranks[seat] > ranks[winner] {
			gap = max(gap, account.Mu-before[winner].Mu)
		}
	}
	return gap
}

// Record gives lines the next places in the log and folds them. It returns the accounts
// as they were before each line. ThinkMS, which may be nil, has what versions spent on their last match.
func Record(ctx context.Context, t *season.Tx, lines []seasonlog.Line, thinkMS map[uuid.UUID]float64) ([][]ladder.Account, error) {
	if len(lines) == 0 {
		return nil, nil
	}
	book, err := openLedger(ctx, t, lines)
	if err != nil {
		return nil, err
	}
	before := make([][]ladder.Account, len(lines))
	rows := make([]db.AppendLogParams, len(lines))
	var eventRows []db.InsertEventsParams
	for i, line := range lines {
		t.LogSeq++
		line.Seq = t.LogSeq
		var after []ladder.Account
		if before[i], after, err = book.Fold(line); err != nil {
			return nil, err
		}
		rows[i] = db.AppendLogParams{
			SeasonID: t.ID, Seq: line.Seq, Kind: line.Kind, MatchID: line.MatchID, At: t.Now,
			Versions: append([]uuid.UUID{}, line.Versions...), Ranks: line.Ranks, Scores: line.Scores, Numbers: line.Numbers,
		}
		eventRows = appendEvents(eventRows, db.SeasonLog(rows[i]), before[i], after)
	}
	if _, err := t.DB.AppendLog(ctx, rows); err != nil {
		return nil, err
	}
	if _, err := t.DB.InsertEvents(ctx, eventRows); err != nil {
		return nil, err
	}
	return before, saveAccounts(ctx, t, book, thinkMS)
}

// openLedger loads the accounts that lines name, but for those that they open.
func openLedger(ctx context.Context, t *season.Tx, lines []seasonlog.Line) (*ladder.Ledger, error) {
	var versions []uuid.UUID
	for _, line := range lines {
		if line.Kind == seasonlog.Enter {
			line.Versions = line.Versions[1:]
		}
		versions = append(versions, line.Versions...)
	}
	rows, err := t.DB.Ratings(ctx, versions)
	book := ladder.NewLedger(t.Rules().Rating, t.Solo, nil)
	for _, r := range rows {
		book.Accounts[r.VersionID] = ladder.Account{
			Mu: r.Mu, Sigma: r.Sigma, Shown: r.Rating, Trend: r.Trend, Matches: r.Matches, RoundMatches: r.RoundMatches,
		}
	}
	return book, err
}

func appendEvents(rows []db.InsertEventsParams, line db.SeasonLog, before, after []ladder.Account) []db.InsertEventsParams {
	for i := range after {
		rows = append(rows, db.InsertEventsParams{
			VersionID: line.Versions[i], Seq: line.Seq, SeasonID: line.SeasonID, At: line.At,
			MuBefore: before[i].Mu, SigmaBefore: before[i].Sigma, RatingBefore: before[i].Shown,
			MuAfter: after[i].Mu, SigmaAfter: after[i].Sigma, RatingAfter: after[i].Shown,
		})
	}
	return rows
}

func saveAccounts(ctx context.Context, t *season.Tx, book *ladder.Ledger, thinkMS map[uuid.UUID]float64) error {
	var p db.SaveRatingsParams
	for version, a := range book.Accounts {
		spent, played := thinkMS[version]
		if !played {
			spent = -1
		}
		p.Versions, p.ThinkMS = append(p.Versions, version), append(p.ThinkMS, spent)
		p.Mus, p.Sigmas = append(p.Mus, a.Mu), append(p.Sigmas, a.Sigma)
		p.Ratings, p.Trends = append(p.Ratings, a.Shown), append(p.Trends, a.Trend)
		p.Matches, p.RoundMatches = append(p.Matches, a.Matches), append(p.RoundMatches, a.RoundMatches)
	}
	return t.DB.SaveRatings(ctx, p)
}

// logPage is how many lines of a log are in memory at once.
const logPage = 10_000

// foldLog folds the whole log from nothing, and writes the events of its lines from a place on.
func foldLog(ctx context.Context, t *season.Tx, from int64) (*ladder.Ledger, error) {
	voids, err := t.DB.Voids(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	book := ladder.NewLedger(t.Rules().Rating, t.Solo, voids)
	for read := int64(0); read < t.LogSeq; read += logPage {
		rows, err := t.DB.Log(ctx, t.ID, read, read+logPage, logPage)
		if err != nil {
			return nil, err
		}
		var events []db.InsertEventsParams
		for _, row := range rows {
			before, after, err := book.Fold(seasonlog.Line{
				Seq: row.Seq, Kind: row.Kind, MatchID: row.MatchID,
				Versions: row.Versions, Ranks: row.Ranks, Scores: row.Scores, Numbers: row.Numbers,
			})
			if err != nil {
				return nil, err
			}
			if row.Seq >= from {
				events = appendEvents(events, row, before, after)
			}
		}
		if _, err := t.DB.InsertEvents(ctx, events); err != nil {
			return nil, err
		}
	}
	return book, nil
}

// Refold recomputes every rating, and the events from a place in the log on.
func Refold(ctx context.Context, t *season.Tx, from int64) error {
	if err := t.DB.DeleteEventsFrom(ctx, t.ID, from); err != nil {
		return err
	}
	book, err := foldLog(ctx, t, from)
	if err != nil {
		return err
	}
	return saveAccounts(ctx, t, book, nil)
}
