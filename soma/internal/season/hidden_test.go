package season_test

import (
	"slices"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// everyMatch pages through a query, a few matches at a time.
func (l ladder) everyMatch(user *client.Client, query client.MatchQuery) (all []client.Match) {
	for query.Limit = 3; ; {
		page := must(user.Matches(l.t.Context(), query))
		all = append(all, page.Matches...)
		if page.NextCursor == nil {
			return all
		}
		query.Cursor = *page.NextCursor
	}
}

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
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"standings": table{"visibility": "hidden_until_close"}}), duel)
	shown := l.Season(t, game, brief(nil, table{"name": "Shown"}), duel)
	ada, bob, cy := l.User(t, "ada"), l.User(t, "bob"), l.User(t, "cy")
	own := l.enter(ada, id, "north", rider("N"))
	rival := l.enter(bob, id, "south", rider("S"))
	l.settle(shown, 4)
	l.settle(id, 4)

	for _, query := range []client.MatchQuery{
		{}, {Game: game, Season: id.Slug}, {Owner: "bob"}, {Owner: "ada"}, {Model: rival.ModelID}, {Version: rival.VersionID},
		{Vs: rival.ModelID}, {Map: "duel-2p"}, {Sort: "longest"}, {Owner: "bob", Outcome: "loss"},
	} {
		all := l.everyMatch(l.Admin, query)
		for handle, user := range map[string]*client.Client{"ada": ada, "cy": cy, "": l.Anonymous} {
			want := matchIDs(all, func(m client.Match) bool { return m.Season == shown.Slug || seats(handle)(m) })
			if got := matchIDs(l.everyMatch(user, query), nil); !slices.Equal(got, want) {
				t.Errorf("%+v shows %q %d matches, not %d", query, handle, len(got), len(want))
			}
		}
	}

	all := l.everyMatch(l.Admin, client.MatchQuery{Game: game, Season: id.Slug})
	for _, m := range all {
		if seats("ada")(m) {
			must(ada.Frames(ctx, m.MatchID, 0, 1))
			if related := must(ada.RelatedMatches(ctx, m.MatchID)); len(matchIDs(related, seats("ada"))) != len(related) {
				t.Errorf("another's match is related to %s", m.MatchID)
			}
			continue
		}
		refused(ada.Match(ctx, m.MatchID))(t, "unknown_match")
		refused(ada.Replay(ctx, m.MatchID))(t, "unknown_match")
		refused(ada.Frames(ctx, m.MatchID, 0, 1))(t, "unknown_match")
		refused(ada.RelatedMatches(ctx, m.MatchID))(t, "unknown_match")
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
	l.exec("UPDATE matches SET status = 'failed' WHERE id = $1", failed)
	l.awaitProblem("match_failed")
	if slices.ContainsFunc(must(cy.Status(ctx)).Problems, func(p client.Problem) bool { return p.MatchID == failed }) {
		t.Error("the status names the seats of a hidden match")
	}
	l.exec("UPDATE matches SET status = 'rated' WHERE id = $1", failed)

	must(l.Admin.CloseSeason(ctx, id))
	l.awaitClose(id)
	if after := l.everyMatch(l.Anonymous, client.MatchQuery{Game: game, Season: id.Slug}); len(after) != len(all) {
		t.Errorf("the close shows %d of %d matches", len(after), len(all))
	}
}
