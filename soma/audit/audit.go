// Package audit proves a season's standings from outside. It asks a server only
// for what the caller may see, trusts none of its arithmetic, and runs the
// cartridges itself.
package audit

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	// Tolerance is how far a recomputed figure may lie from the server's, relative
	// to its size once that is above 1. Processors differ in the last bits of exp.
	Tolerance = 1e-6

	maxFindings = 100
)

// Options say how far an audit goes.
type Options struct {
	// Sandbox re-simulates the replays. Without one, only the ratings are checked.
	Sandbox *sandbox.Sandbox
	// Progress, if set, is told of each replay done.
	Progress func(done, total int)
}

type audit struct {
	Options
	server *client.Client
	id     client.SeasonID
	// engines are the cartridges fetched so far, by digest.
	engines *lend.Cache[string, *cartridge.Game]

	mu sync.Mutex
	seasonlog.Audit
}

func (a *audit) findf(format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.Findings) < maxFindings {
		a.Findings = append(a.Findings, fmt.Sprintf(format, args...))
	}
}

// Season audits a season, which may be running. An error means that it could not be done.
func Season(ctx context.Context, server *client.Client, id client.SeasonID, opts Options) (seasonlog.Audit, error) {
	a := &audit{Options: opts, server: server, id: id, Audit: seasonlog.Audit{Findings: []string{}}}
	err := a.run(ctx)
	return a.Audit, err
}

func (a *audit) run(ctx context.Context) error {
	season, err := a.server.Season(ctx, a.id)
	if err != nil {
		return err
	}
	// Whatever is listed before the snapshot is taken must be in its log.
	listed, err := a.listedMatches(ctx)
	if err != nil {
		return err
	}
	snapshot, err := a.server.Snapshot(ctx, a.id)
	if err != nil {
		return err
	}
	lines, err := a.readLog(ctx, snapshot.Seq)
	if err != nil {
		return err
	}
	book, counted := a.fold(season, lines, listed)
	a.compareRatings(book, snapshot)
	if snapshot.Closed {
		if err := a.compareStandings(ctx, book, snapshot, season.Rules.Standings.RankedPerUserMax > 0); err != nil {
			return err
		}
	}
	if a.Sandbox == nil {
		return nil
	}
	return a.replayAll(ctx, counted)
}

func (a *audit) listedMatches(ctx context.Context) (map[string]bool, error) {
	listed := map[string]bool{}
	query := client.MatchQuery{Game: a.id.Game, Season: a.id.Slug, Page: client.Page{Limit: 200}}
	for {
		page, err := a.server.Matches(ctx, query)
		for _, match := range page.Matches {
			if !match.IsTrial {
				listed[match.MatchID] = true
			}
		}
		if err != nil || page.NextCursor == nil {
			return listed, err
		}
		query.Cursor = *page.NextCursor
	}
}

func (a *audit) readLog(ctx context.Context, through int64) (lines []seasonlog.Line, err error) {
	for a.Lines < through {
		page, err := a.server.SeasonLog(ctx, a.id, a.Lines)
		if err != nil {
			return nil, err
		}
		if len(page) == 0 || page[0].Seq <= a.Lines {
			a.findf("the log ends at line %d, and should reach %d", a.Lines, through)
			break
		}
		for _, wire := range page {
			if wire.Seq > through {
				a.Lines = through
				break
			}
			if wire.Seq != a.Lines+1 {
				a.findf("the log goes from line %d to line %d", a.Lines, wire.Seq)
			}
			a.Lines, lines = wire.Seq, append(lines, lineOf(wire))
		}
	}
	return lines, nil
}

// lineOf leaves a malformed id as the nil one, which no version has entered under.
func lineOf(wire client.LogLine) seasonlog.Line {
	line := seasonlog.Line{Seq: wire.Seq, Kind: seasonlog.Kind(wire.Kind), Ranks: wire.Ranks, Scores: wire.Scores, Numbers: wire.Numbers}
	if id, err := uuid.Parse(wire.MatchID); err == nil {
		line.MatchID = &id
	}
	for _, text := range wire.Versions {
		id, _ := uuid.Parse(text)
		line.Versions = append(line.Versions, id)
	}
	return line
}

// fold recomputes the ratings, and returns the matches that count.
func (a *audit) fold(season client.Season, lines []seasonlog.Line, listed map[string]bool) (book *ladder.Ledger, counted []seasonlog.Line) {
	voided := map[uuid.UUID]bool{}
	for _, line := range lines {
		if line.Kind == seasonlog.Void && line.MatchID != nil {
			voided[*line.MatchID] = true
		}
	}
	book = ladder.NewLedger(season.Rules.Rating, season.Solo, slices.Collect(maps.Keys(voided)))
	logged := map[string]bool{}
	for _, line := range lines {
		if _, _, err := book.Fold(line); err != nil {
			a.findf("%v", err)
			continue
		}
		if line.Kind != seasonlog.Match {
			continue
		}
		if logged[line.MatchID.String()] {
			a.findf("match %s is in the log twice", line.MatchID)
		}
		logged[line.MatchID.String()] = true
		if !voided[*line.MatchID] {
			counted = append(counted, line)
		}
	}
	for match := range listed {
		if !logged[match] {
			a.findf("match %s is shown as rated, and is not in the log", match)
		}
	}
	a.Matches, a.Voided, a.Versions = len(counted), len(voided), len(book.Accounts)
	return book, counted
}

func (a *audit) compare(version, what string, shown, computed float64) {
	gap := math.Abs(shown-computed) / max(1, math.Abs(computed))
	if a.LargestGap = max(a.LargestGap, gap); !(gap <= Tolerance) {
		a.findf("version %s: %s is %v, and the log gives %v", version, what, shown, computed)
	}
}

func (a *audit) compareRatings(book *ladder.Ledger, snapshot client.Snapshot) {
	if len(snapshot.Ratings) != len(book.Accounts) {
		a.findf("%d versions have a rating, and %d enter in the log", len(snapshot.Ratings), len(book.Accounts))
	}
	if snapshot.Matches != int64(a.Matches) {
		a.findf("the season has played %d matches, and the log counts %d", snapshot.Matches, a.Matches)
	}
	for _, shown := range snapshot.Ratings {
		id, _ := uuid.Parse(shown.VersionID)
		account := book.Accounts[id]
		a.compare(shown.VersionID, "mu", shown.Mu, account.Mu)
		a.compare(shown.VersionID, "sigma", shown.Sigma, account.Sigma)
		a.compare(shown.VersionID, "the rating", shown.Rating, account.Shown)
		a.compare(shown.VersionID, "the number of matches", float64(shown.Matches), float64(account.Matches))
	}
}

// compareStandings fits the history again. Capped says that the table may leave out an owner's further versions.
func (a *audit) compareStandings(ctx context.Context, book *ladder.Ledger, snapshot client.Snapshot, capped bool) error {
	table, err := a.server.Standings(ctx, a.id, "open")
	if err != nil {
		return err
	}
	var ranked []uuid.UUID
	for _, rating := range snapshot.Ratings {
		if id, _ := uuid.Parse(rating.VersionID); rating.Ranked {
			ranked = append(ranked, id)
		}
	}
	rounds, err := a.server.Rounds(ctx, a.id)
	if err != nil {
		return err
	}
	finals := slices.ContainsFunc(rounds, func(r client.Round) bool { return r.Progress != nil })
	places, _ := book.Final(ranked, finals)
	index := map[string]int{}
	for i, place := range places {
		index[place.Version.String()] = i
	}
	if len(table.Entries) != len(places) && !capped {
		a.findf("the final table has %d rows, and %d versions were in play", len(table.Entries), len(places))
	}
	above := 0
	for _, row := range table.Entries {
		i, inPlay := index[row.VersionID]
		if !inPlay {
			a.findf("version %s is in the final table, and was not in play", row.VersionID)
			continue
		}
		if places[i].Played {
			a.compare(row.VersionID, "the final strength", row.Rating, places[i].Strength)
		}
		if i < above && math.Abs(places[i].Strength-places[above].Strength) > Tolerance {
			a.findf("version %s is ranked %d, below a weaker one", row.VersionID, row.Rank)
		}
		above = i
	}
	a.Fitted = true
	return nil
}
