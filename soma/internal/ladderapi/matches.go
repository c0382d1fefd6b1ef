package ladderapi

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const relatedPerSeat = 6

// A match is what the API shows of one, with what its lists sort by.
type match struct {
	client.Match
	row    db.DescribeMatchesRow
	season season.Season
}

func (m match) mine() bool {
	return slices.ContainsFunc(m.Players, func(p client.Player) bool { return p.Mine })
}

// visible keeps a trial to its owner until it is passed. A gauntlet's match shows
// its board and a seed that others share, so its owner waits for both to be public.
// Hidden standings could be recomputed from results, so each person then sees only their own.
func (m match) visible(ctx context.Context) bool {
	caller := auth.From(ctx)
	switch {
	case caller.AdminOf(m.season.ID):
		return true
	case m.row.Kind == lifecycle.GauntletMatch:
		return m.mine() && m.row.GauntletFrozen && !m.row.BoardHidden
	case hidesStandings(ctx, m.season):
		return m.mine()
	}
	return m.mine() || m.row.Listed && caller.Sees(m.season.ID, m.season.Visibility)
}

// matches describes those of ids that the caller may see, in the same order.
func (r *Routes) matches(ctx context.Context, ids []uuid.UUID) ([]match, error) {
	rows, err := r.db.DescribeMatches(ctx, ids)
	if err != nil {
		return nil, err
	}
	seasons, err := r.seasonsByID(ctx, route.Each(rows, func(row db.DescribeMatchesRow) uuid.UUID { return row.SeasonID }))
	if err != nil {
		return nil, err
	}
	seats, err := r.db.DescribeSeats(ctx, auth.From(ctx).Owners(), ids)
	if err != nil {
		return nil, err
	}
	found := map[uuid.UUID]*match{}
	for _, row := range rows {
		found[row.ID] = describeMatch(row, seasons[row.SeasonID])
	}
	for _, seat := range seats {
		if m := found[seat.MatchSeat.MatchID]; m != nil {
			m.Players = append(m.Players, describeSeat(ctx, m, seat))
		}
	}
	var matches []match
	for _, id := range ids {
		if m := found[id]; m != nil && m.visible(ctx) {
			showPlaces(m.Players)
			matches = append(matches, *m)
		}
	}
	return matches, nil
}

// showPlaces renumbers the stored ranks, in which a forfeit adds the number of seats.
func showPlaces(players []client.Player) {
	ranks := route.Each(players, func(p client.Player) int { return p.Rank })
	if slices.Contains(ranks, 0) {
		return // There is no result.
	}
	for seat, place := range envelope.Places(ranks) {
		players[seat].Rank = place
	}
}

func describeMatch(row db.DescribeMatchesRow, s season.Season) *match {
	m := &match{row: row, season: s, Match: client.Match{
		MatchID: row.ID.String(), Game: s.Game, Season: s.Slug, Status: string(row.Status), Map: row.MapID, EngineDigest: row.EngineDigest,
		IsTrial: row.Kind == lifecycle.TrialMatch, WithdrawnReason: row.WithdrawnReason, CreatedAt: row.CreatedAt,
	}}
	if m.row.Status == lifecycle.MatchFailed {
		m.FaultReason = row.FaultReason
	}
	if !row.Status.Played() {
		return m
	}
	m.Seed, m.Reason, m.Turns, m.FinishedAt, m.ResultDigest = new(uint64(row.Seed)), row.Reason, row.Turns, row.FinishedAt, row.ResultDigest
	if row.HasReplay {
		m.ReplayURL = "/v1/matches/" + m.MatchID + "/replay"
	}
	return m
}

func describeSeat(ctx context.Context, m *match, row db.DescribeSeatsRow) client.Player {
	seat := row.MatchSeat
	p := client.Player{
		Seat: seat.Seat, VersionID: seat.VersionID.String(), ModelID: seat.ModelID.String(), Model: row.Model, Owner: row.Owner, OwnerName: row.OwnerName,
		Version: row.Number, Kind: row.Kind, Class: row.Class, Baseline: row.Baseline, Mine: ownsIn(ctx, m.season, seat.OwnerID),
	}
	if m.row.Status.Played() {
		p.Rank, p.Score, p.Strikes, p.Forfeited, p.HasLog = lo.FromPtr(seat.Rank), lo.FromPtr(seat.Score), seat.Strikes, seat.Forfeited, row.HasLog
	}
	if len(row.RatingChange) > 0 && !hidesStandings(ctx, m.season) {
		p.RatingChange = &row.RatingChange[0]
	}
	return p
}

func (r *Routes) match(ctx context.Context, text string) (match, error) {
	return named(ctx, "match", text, r.matches)
}

func matchList(matches []match, next string, err error) (client.MatchList, error) {
	list := client.MatchList{Matches: route.Each(matches, func(m match) client.Match { return m.Match })}
	if next != "" {
		list.NextCursor = &next
	}
	return list, err
}

func (r *Routes) getMatch(_ context.Context, m match, _ *web.ByID) (client.Match, error) {
	return m.Match, nil
}

func (r *Routes) getOwnMatch(_ context.Context, m match, _ *web.ByID) (client.Match, error) {
	if !m.mine() {
		return client.Match{}, refusal.Unknown("match")
	}
	return m.Match, nil
}

func (r *Routes) listRelated(ctx context.Context, m match, _ *web.ByID) (client.MatchList, error) {
	players := m.Players
	if hidesStandings(ctx, m.season) {
		players = slices.DeleteFunc(players, func(p client.Player) bool { return !p.Mine })
	}
	var ids []uuid.UUID
	for _, p := range players[:min(len(players), 4)] {
		rows, err := r.db.ScanVersion(ctx, db.ScanVersionParams{
			Key: uuid.MustParse(p.VersionID), Seasons: []uuid.UUID{m.season.ID}, At: newest.FinishedAt, Before: newest.ID, Size: relatedPerSeat,
		})
		if err != nil {
			return client.MatchList{}, err
		}
		for _, row := range rows {
			if row.ID != m.row.ID && !slices.Contains(ids, row.ID) {
				ids = append(ids, row.ID)
			}
		}
	}
	matches, err := r.matches(ctx, ids)
	slices.SortFunc(matches, func(a, b match) int { return b.FinishedAt.Compare(*a.FinishedAt) })
	return matchList(matches, "", err)
}

func (r *Routes) listOwnMatches(ctx context.Context, page *client.Page) (client.MatchList, error) {
	return matchList(paged(ctx, *page, uuid.Max, r.matches, func(before uuid.UUID, size int) ([]uuid.UUID, error) {
		seasons, err := r.seenSeasons(ctx)
		if err != nil {
			return nil, err
		}
		return r.db.PageOwnMatches(ctx, auth.From(ctx).Owners(), before, seasons, size)
	}))
}

func (r *Routes) listQueue(ctx context.Context, page *client.Page) (client.MatchList, error) {
	return matchList(paged(ctx, *page, uuid.Nil, r.matches, func(after uuid.UUID, size int) ([]uuid.UUID, error) {
		return r.db.PageQueue(ctx, after, size)
	}))
}
