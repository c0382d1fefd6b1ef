package ladderapi

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const chartLines = 10

// leaderboard returns some rows of a table: the live one, or the one frozen at the close.
func (r *Routes) leaderboard(ctx context.Context, s season.Season, name string, skip, size int) (client.Leaderboard, error) {
	board := client.Leaderboard{
		Season: s.Slug, SeasonName: s.Name, Ladder: name, Closed: s.ClosedAt != nil, Hidden: hidesStandings(ctx, s),
		Basis: "rating", Entries: []client.Standing{},
	}
	if s.Solo {
		board.Basis = "score"
	} else if board.Closed {
		board.Basis = "fit"
	}
	if err := r.addRounds(ctx, s, &board); err != nil || board.Hidden {
		return board, err
	}
	ids, frozen, err := r.tablePage(ctx, s, name, skip, size)
	if err != nil {
		return board, err
	}
	rows, err := r.db.TableRows(ctx, ids)
	if err != nil {
		return board, err
	}
	rater, err := r.rater(ctx, s)
	for i, row := range rows {
		var final db.Standing
		if board.Closed {
			final, board.ByFinals = frozen[i], frozen[i].ByFinals
		}
		standing := describeStanding(row, skip+i+1, rater.rate(row.Rating, final))
		standing.RankLow, standing.RankHigh = final.RankLow, final.RankHigh
		board.Entries = append(board.Entries, standing)
	}
	if board.Total = s.Totals[name]; int64(skip+size) < board.Total {
		board.NextCursor = new(strconv.Itoa(skip + size))
	}
	return board, err
}

func (r *Routes) addRounds(ctx context.Context, s season.Season, board *client.Leaderboard) error {
	if s.ClosedAt != nil {
		finals, err := r.db.DecidingFinals(ctx, s.ID)
		if len(finals) > 0 {
			board.Finals = new(describeRound(finals[0]))
		}
		return err
	}
	running, scheduled, err := season.Rounds(ctx, r.db, s.ID)
	if running != nil {
		board.Round = new(describeRound(*running))
	}
	if len(scheduled) > 0 && scheduled[0].StartsAt.Sub(r.seasons.Clock.Now()) <= time.Duration(scheduled[0].WarnMinutes)*time.Minute {
		board.NextRound = new(describeRound(scheduled[0]))
	}
	return err
}

func (r *Routes) tablePage(ctx context.Context, s season.Season, name string, skip, size int) (ids []uuid.UUID, frozen []db.Standing, err error) {
	switch perOwner := s.Spec.Rules.Standings.RankedPerUserMax; {
	case s.ClosedAt != nil:
		frozen, err = r.db.FrozenTable(ctx, s.ID, name, skip, size)
		ids = route.Each(frozen, func(row db.Standing) uuid.UUID { return row.VersionID })
	case name == season.OpenLadder:
		ids, err = r.db.OpenTable(ctx, s.ID, perOwner, skip, size)
	default:
		ids, err = r.db.ClassTable(ctx, db.ClassTableParams{SeasonID: s.ID, Class: name, PerOwner: perOwner, Skip: skip, Size: size})
	}
	return ids, frozen, err
}

func describeStanding(row db.TableRowsRow, rank int, shown client.Rating) client.Standing {
	slices.Reverse(row.History)
	r := row.Rating
	return client.Standing{
		Rank: rank, VersionID: r.VersionID.String(), ModelID: row.ModelID.String(), Model: row.Model, Owner: row.Owner, OwnerName: row.OwnerName,
		Version: row.Number, Kind: row.Kind, Class: r.Class, SizeBytes: row.SizeBytes, Baseline: row.Baseline,
		Rating: shown.Rating, Mu: shown.Mu, Sigma: shown.Sigma, Provisional: shown.Provisional,
		Matches: shown.Matches, RoundMatches: int64(r.RoundMatches), Trend: r.Trend, History: row.History,
	}
}

func (r *Routes) getLeaderboard(ctx context.Context, in *struct {
	InGame
	client.LeaderboardQuery
}) (client.Leaderboard, error) {
	skip, err := offsetOf(in.Page)
	if err != nil {
		return client.Leaderboard{}, err
	}
	s, err := r.findSeason(ctx, in.Game, in.Season)
	if err != nil {
		return client.Leaderboard{}, err
	}
	return r.leaderboard(ctx, s, in.Ladder, skip, in.Limit)
}

type wholeTable struct {
	web.InSeason
	Ladder string `query:"ladder" enum:"open,nano,micro,mini,small,large" default:"open"`
}

func (r *Routes) getStandings(ctx context.Context, s season.Season, in *wholeTable) (client.Leaderboard, error) {
	return r.leaderboard(ctx, s, in.Ladder, 0, math.MaxInt32)
}

func (r *Routes) getStandingsCSV(ctx context.Context, s season.Season, in *wholeTable) (*file, error) {
	table, err := r.getStandings(ctx, s, in)
	if err != nil {
		return nil, err
	}
	if table.Hidden {
		return nil, errHidden()
	}
	// The organiser's own ids, such as student numbers, are for admins alone.
	ids := map[string]string{}
	if auth.From(ctx).AdminOf(s.ID) {
		rows, err := r.db.ParticipantIDs(ctx, s.ID)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			ids[row.Handle] = row.ParticipantID
		}
	}
	rows := [][]any{{"rank", "rank_low", "rank_high", "participant_id", "owner", "model", "version", "class", "baseline", "rating", "mu", "sigma", "matches", "version_id", "owner_name", "finals_matches"}}
	for _, e := range table.Entries {
		var inFinals any = ""
		if table.ByFinals {
			inFinals = e.RoundMatches
		}
		rows = append(rows, []any{
			e.Rank, blankIfZero(e.RankLow), blankIfZero(e.RankHigh), ids[e.Owner], e.Owner, e.Model, e.Version, e.Class, e.Baseline,
			e.Rating, e.Mu, e.Sigma, e.Matches, e.VersionID, e.OwnerName, inFinals,
		})
	}
	return spreadsheet(in.Slug+"-standings.csv", rows)
}

func (r *Routes) getChart(ctx context.Context, in *struct {
	InGame
	client.SeriesQuery
}) (client.Chart, error) {
	s, err := r.findSeason(ctx, in.Game, in.Season)
	chart := client.Chart{Season: s.Slug, Series: []client.Series{}}
	if err != nil || hidesStandings(ctx, s) {
		return chart, err
	}
	ids := make([]uuid.UUID, 1)
	if in.Version != "" {
		ids[0], err = store.ParseID(in.Version, "version")
	} else {
		ids, _, err = r.tablePage(ctx, s, in.Ladder, 0, chartLines)
	}
	if err != nil {
		return client.Chart{}, err
	}
	rows, err := r.db.TableRows(ctx, ids)
	if err != nil {
		return client.Chart{}, err
	}
	for _, row := range rows {
		if row.Rating.SeasonID != s.ID {
			continue
		}
		points, err := r.points(ctx, row.Rating.VersionID, in.Since, in.Points)
		if err != nil {
			return client.Chart{}, err
		}
		chart.Series = append(chart.Series, client.Series{
			VersionID: row.Rating.VersionID.String(), ModelID: row.ModelID.String(), Model: row.Model, Owner: row.Owner, OwnerName: row.OwnerName, Version: row.Number, Points: points,
		})
	}
	return chart, nil
}

// points samples a version's ratings at evenly spaced places of the log.
func (r *Routes) points(ctx context.Context, version uuid.UUID, since time.Time, count int) ([]client.Point, error) {
	span, err := r.db.EventSpan(ctx, version, since)
	if err != nil || span.First == 0 {
		return []client.Point{}, err
	}
	marks := lo.Times(count, func(i int) int64 { return span.First + (span.Last-span.First)*int64(i)/int64(count-1) })
	rows, err := r.db.EventsAt(ctx, version, marks)
	return route.Each(rows, func(e db.EventsAtRow) client.Point { return client.Point(e) }), err
}

func (r *Routes) getPodium(ctx context.Context, _ *web.InSeason) (client.Podium, error) {
	rows, err := r.db.Podium(ctx, web.SeasonID(ctx))
	return client.Podium{Places: route.Each(rows, func(p db.PodiumRow) client.Place { return client.Place(p) })}, err
}
