package ladderapi_test

import (
	"slices"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func seats(owner string) func(client.Match) bool {
	return func(m client.Match) bool {
		return slices.ContainsFunc(m.Players, func(p client.Player) bool { return p.Owner == owner })
	}
}

func matchIDs(matches []client.Match, keep func(client.Match) bool) (ids []string) {
	for _, m := range matches {
		if keep == nil || keep(m) {
			ids = append(ids, m.MatchID)
		}
	}
	return ids
}

func TestHiddenStandingsShowEachPersonOnlyTheirOwnMatches(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"standings": table{"visibility": "hidden_until_close"}}), seasontest.Duel)
	shown := l.Season(t, seasontest.Game, seasontest.Brief(nil, table{"name": "Shown"}), seasontest.Duel)
	ada, bob, cy := l.User(t, "ada"), l.User(t, "bob"), l.User(t, "cy")
	own := l.Enter(ada, id, "north", seasontest.Rider("N"))
	rival := l.Enter(bob, id, "south", seasontest.Rider("S"))
	l.Settle(shown, 4)
	l.Settle(id, 4)

	for _, query := range []client.MatchQuery{
		{}, {Game: seasontest.Game, Season: id.Slug}, {Owner: "bob"}, {Owner: "ada"}, {Model: rival.ModelID}, {Version: rival.VersionID},
		{Vs: rival.ModelID}, {Map: "duel-2p"}, {Sort: "longest"}, {Owner: "bob", Outcome: "loss"},
	} {
		all := l.EveryMatch(l.Admin, query)
		for handle, user := range map[string]*client.Client{"ada": ada, "cy": cy, "": l.Anonymous} {
			want := matchIDs(all, func(m client.Match) bool { return m.Season == shown.Slug || seats(handle)(m) })
			if got := matchIDs(l.EveryMatch(user, query), nil); !slices.Equal(got, want) {
				t.Errorf("%+v shows %q %d matches, not %d", query, handle, len(got), len(want))
			}
		}
	}

	all := l.EveryMatch(l.Admin, client.MatchQuery{Game: seasontest.Game, Season: id.Slug})
	for _, m := range all {
		if seats("ada")(m) {
			must(ada.Frames(ctx, m.MatchID, 0, 1))
			if related := must(ada.RelatedMatches(ctx, m.MatchID)); len(matchIDs(related, seats("ada"))) != len(related) {
				t.Errorf("another's match is related to %s", m.MatchID)
			}
			continue
		}
		seasontest.Refused(ada.Match(ctx, m.MatchID))(t, "unknown_match")
		seasontest.Refused(ada.Replay(ctx, m.MatchID))(t, "unknown_match")
		seasontest.Refused(ada.Frames(ctx, m.MatchID, 0, 1))(t, "unknown_match")
		seasontest.Refused(ada.RelatedMatches(ctx, m.MatchID))(t, "unknown_match")
	}

	met := len(matchIDs(all, func(m client.Match) bool { return seats("ada")(m) && seats("bob")(m) }))
	if record := must(ada.ModelRecord(ctx, rival.ModelID, id.Slug)); !record.Hidden || record.Matches != int64(met) {
		t.Errorf("they met %d times, and the rival's record is %+v", met, record)
	}
	if record := must(ada.ModelRecord(ctx, own.ModelID, id.Slug)); record.Matches < 4 {
		t.Errorf("her own record is %+v", record)
	}
	if record := must(cy.ModelRecord(ctx, rival.ModelID, id.Slug)); record.Matches > 0 || len(must(cy.Rivals(ctx, rival.ModelID, id.Slug))) > 0 {
		t.Errorf("a bystander sees %+v", record)
	}
	if v := must(ada.Version(ctx, rival.VersionID)); v.LastPlayedAt != nil || v.Trial != nil || len(v.Ratings) > 0 {
		t.Errorf("%+v", v)
	}

	failed := all[slices.IndexFunc(all, func(m client.Match) bool { return !m.IsTrial })].MatchID
	l.Exec("UPDATE matches SET status = 'failed' WHERE id = $1", failed)
	l.AwaitProblem("match_failed")
	if slices.ContainsFunc(must(cy.Status(ctx)).Problems, func(p client.Problem) bool { return p.MatchID == failed }) {
		t.Error("the status names the seats of a hidden match")
	}
	l.Exec("UPDATE matches SET status = 'rated' WHERE id = $1", failed)

	must(l.Admin.CloseSeason(ctx, id))
	l.AwaitClose(id)
	if after := l.EveryMatch(l.Anonymous, client.MatchQuery{Game: seasontest.Game, Season: id.Slug}); len(after) != len(all) {
		t.Errorf("the close shows %d of %d matches", len(after), len(all))
	}
}

func TestAPrivateSeasonShowsNowhere(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"standings": table{"visibility": "hidden_until_close"}}, table{"visibility": "private"}), seasontest.Duel)
	ada, bob := l.User(t, "ada"), l.User(t, "bob")
	must(l.Admin.AddParticipants(ctx, id, []string{"ada"}))
	v := l.Enter(ada, id, "secret", seasontest.Rider("N"))
	l.Settle(id, 4)
	m := must(ada.Matches(ctx, client.MatchQuery{Version: v.VersionID})).Matches[0]

	for _, outsider := range []*client.Client{bob, l.Anonymous} {
		seasontest.Refused(outsider.Leaderboard(ctx, seasontest.Game, client.LeaderboardQuery{Season: id.Slug}))(t, "unknown_season")
		seasontest.Refused(outsider.Chart(ctx, seasontest.Game, client.SeriesQuery{Version: v.VersionID}))(t, "unknown_season")
		seasontest.Refused(outsider.Version(ctx, v.VersionID))(t, "unknown_version")
		seasontest.Refused(outsider.Model(ctx, v.ModelID))(t, "unknown_model")
		seasontest.Refused(outsider.Rivals(ctx, v.ModelID, id.Slug))(t, "unknown_model")
		seasontest.Refused(outsider.Match(ctx, m.MatchID))(t, "unknown_match")
		seasontest.Refused(outsider.Frames(ctx, m.MatchID, 0, 1))(t, "unknown_match")
		for _, query := range []client.MatchQuery{{}, {Owner: "ada"}, {Version: v.VersionID}, {Map: "duel-2p"}} {
			if page := must(outsider.Matches(ctx, query)); len(page.Matches) > 0 || page.NextCursor != nil {
				t.Errorf("%+v shows %+v", query, page)
			}
		}
		if len(must(outsider.Seasons(ctx, seasontest.Game))) > 0 || must(outsider.Game(ctx, seasontest.Game)).Season != nil || len(must(outsider.Profile(ctx, "ada")).Models) > 0 {
			t.Error("it is listed")
		}
	}

	// Its participants see the matches, and no rating until the close.
	board := must(ada.Leaderboard(ctx, seasontest.Game, client.LeaderboardQuery{}))
	if !board.Hidden || len(board.Entries) > 0 || m.Players[0].RatingChange != nil || len(must(ada.Version(ctx, v.VersionID)).Ratings) > 0 ||
		len(must(ada.Chart(ctx, seasontest.Game, client.SeriesQuery{})).Series) > 0 {
		t.Fatalf("ratings show: %+v", board)
	}
	seasontest.Refused(ada.SeasonLog(ctx, id, 0))(t, "forbidden")
	seasontest.Refused(ada.Snapshot(ctx, id))(t, "forbidden")
	seasontest.Refused(ada.StandingsCSV(ctx, id, "open"))(t, "forbidden")
	must(l.Admin.CloseSeason(ctx, id))
	l.AwaitClose(id)
	if board := must(ada.Leaderboard(ctx, seasontest.Game, client.LeaderboardQuery{})); len(board.Entries) != 3 {
		t.Fatalf("%+v", board)
	}
}
