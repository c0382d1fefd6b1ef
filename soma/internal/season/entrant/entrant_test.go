package entrant_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAPersonStandsOnce(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, nil, "ada", "bob", "cy", "dee"), t.Context()
	ada, bob := c.As("ada"), c.As("bob")
	own := must(c.Send("ada", "", "solo"))
	c.Team("crew", "ada", "bob", "stranger")
	seasontest.Refused(c.Send("ada", "crew", "second"))(t, "stands_elsewhere", "an entry of your own")
	seasontest.Refused(c.Send("bob", "crew", "second"))(t, "member_stands_elsewhere", "ada has an entry")
	must(ada.Withdraw(ctx, own.VersionID))
	seasontest.Refused(c.Send("bob", "crew", "ours"))(t, "member_not_a_participant", "stranger")
	check(t, c.As("stranger").RemoveMember(ctx, "crew", "stranger"))
	must(c.Send("bob", "crew", "ours"))

	// With no owner named, a member's upload is the team's next version.
	second := must(c.Send("ada", "", "ours"))
	if second.Owner != "crew" || second.Version != 2 {
		t.Fatalf("%+v", second)
	}
	seasontest.Refused(c.Send("ada", "ada", "solo"))(t, "stands_elsewhere", "crew")
	seasontest.Refused(ada.Reenter(ctx, client.Reentry{VersionID: own.VersionID}))(t, "stands_elsewhere")
	seasontest.WantText(t, c.Visit("ada", "/entries/"+second.ModelID), "model=ours&owner=crew")
	seasontest.WantText(t, c.Visit("ada", "/submit?game=cycles&model=ours&owner=crew"), `<select name="owner"><option value="crew">`)

	must(c.Send("cy", "", "mine"))
	seasontest.Refused(ada.AddMember(ctx, "crew", "stranger"))(t, "member_not_a_participant")
	seasontest.Refused(ada.AddMember(ctx, "crew", "cy"))(t, "member_stands_elsewhere")
	must(ada.AddMember(ctx, "crew", "dee"))
	must(c.Send("dee", "", "hers")) // An invitation binds nobody.
	seasontest.Refused(c.As("dee").AddMember(ctx, "crew", "dee"))(t, "member_stands_elsewhere")
	c.WantMarks("ada crew ours v2 played", "bob crew ours v2 played", "cy mine v1 played", "dee hers v1 played")

	check(t, ada.RemoveMember(ctx, "crew", "ada"))
	seasontest.Refused(0, bob.RemoveMember(ctx, "crew", "bob"))(t, "last_member")
	c.EndWindow(c.ID)
	seasontest.Refused(0, bob.RemoveMember(ctx, "crew", "bob"))(t, "team_frozen")

	// Once the season has closed, neither leaving nor joining changes whose the entry was.
	c.Close()
	must(bob.AddMember(ctx, "crew", "ada"))
	must(ada.AddMember(ctx, "crew", "ada"))
	check(t, bob.RemoveMember(ctx, "crew", "bob"))
	c.WantMarks("ada no_entry", "bob crew ours v2 played", "cy mine v1 played", "dee hers v1 played")
}

func TestANewTeamStartsNoNewQuota(t *testing.T) {
	c := seasontest.OpenClass(t, table{"entries": table{"cooldown_s": 600}}, "ada")
	must(c.As("ada").Withdraw(t.Context(), must(c.Send("ada", "", "solo")).VersionID))
	c.Team("crew", "ada")
	seasontest.Refused(c.Send("ada", "crew", "ours"))(t, "cooling_down")
}

func TestTheOrganisersTeamComesFirst(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, nil), t.Context()
	must(c.Admin.Enrol(ctx, c.ID, []byte("handle\nann\nben\n"), client.ListOptions{Confirm: true}))
	own := must(c.Send("ann", "", "solo"))
	must(c.Admin.Enrol(ctx, c.ID, []byte("handle,team\nann,reds\nben,reds\n"), client.ListOptions{Confirm: true}))
	c.WantState(own, "withdrawn STANDS_ELSEWHERE")
	c.WantMarks("ann reds no_entry", "ben reds no_entry")
	c.As("stranger")
	seasontest.Refused(c.Admin.AddMember(ctx, "reds", "stranger"))(t, "member_not_a_participant")

	shared := must(c.Send("ann", "", "ours"))
	check(t, c.Admin.RemoveMember(ctx, "reds", "ann"))
	c.WantState(own, "active")
	c.WantMarks("ann solo v1 played", "ben reds ours v1 played")

	// Nor does an entry play on for a last member who deletes their account.
	check(t, c.As("ben").DeleteMe(ctx))
	c.Gauntlet()
	c.WantState(shared, "withdrawn NOT_A_PARTICIPANT")
}

func TestARemovedParticipantTakesNoPlace(t *testing.T) {
	for _, visibility := range []string{"private", "public"} {
		t.Run(visibility, func(t *testing.T) {
			l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
			c := seasontest.Class{Ladder: l, ID: l.Season(t, seasontest.Game, seasontest.Brief(table{"closure": table{"policy": "finals"}}, table{"visibility": visibility}), seasontest.OneRival)}
			c.List("ada", "bob")
			first, second := must(c.Send("ada", "", "hers")), must(c.Send("ada", "", "hers"))
			must(c.As("ada").ChooseFinal(ctx, first.VersionID))
			gone := must(c.Send("bob", "", "his"))

			// Whoever is put back on the list has lost nothing.
			check(t, c.Admin.RemoveParticipants(ctx, c.ID, []string{"ada", "bob"}))
			if rows := c.Table(c.ID); len(rows) != 1 {
				t.Fatalf("%+v", rows)
			}
			c.List("ada")
			c.WantState(second, "active")
			c.WantMarks("ada hers v1 played")

			c.As("adam")
			seasontest.Refused(c.Admin.Extend(ctx, c.ID, client.Extension{Owner: "adam", Until: time.Now().AddDate(0, 1, 0)}))(t, "not_a_participant", "adam")
			if listed := must(c.Admin.Participants(ctx, c.ID)); len(listed) != 1 {
				t.Fatalf("%+v", listed)
			}

			c.EndWindow(c.ID)
			must(c.Admin.ScheduleRound(ctx, c.ID, client.RoundPlan{Kind: "finals", Games: 2}))
			c.AwaitClose(c.ID)
			podium := must(c.Admin.Podium(ctx, c.ID))
			if len(podium) == 0 || slices.ContainsFunc(podium, func(p client.Place) bool { return p.VersionID != first.VersionID }) {
				t.Errorf("%+v", podium)
			}
			if n := c.Count("match_seats s JOIN matches m ON m.id = s.match_id WHERE m.round > 0 AND s.version_id = $1", gone.VersionID); n > 0 {
				t.Errorf("it played %d of the finals", n)
			}
			c.AuditClean(c.ID)
		})
	}
}

// An earlier Rung let anyone into any team, and so stored seasons in which people stand twice.
func TestAStoredSeasonWhereSomeStandTwice(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, nil, "ada", "bob"), t.Context()
	c.Team("crew", "bob")
	shared, own := must(c.Send("bob", "crew", "hushed-team")), must(c.Send("ada", "", "solo"))
	stranger := c.As("stranger")
	c.Exec(`INSERT INTO team_members SELECT t.id, u.id, now() FROM users t, users u WHERE t.handle = 'crew' AND u.handle IN ('ada', 'stranger')`)
	c.WantMarks("ada solo v1 played", "bob crew hushed-team v1 played")

	seasontest.Refused(stranger.Version(ctx, shared.VersionID))(t, "unknown_version")
	seasontest.Refused(stranger.Match(ctx, shared.Trial.MatchID))(t, "unknown_match")
	seasontest.Refused(stranger.Log(ctx, shared.Trial.MatchID, 0))(t, "unknown_match")
	seasontest.Refused(stranger.ChangeModel(ctx, shared.ModelID, client.ModelChange{Retired: new(true)}))(t, "unknown_model")
	if page := must(stranger.MyMatches(ctx, client.Page{Limit: 1})); len(page.Matches) > 0 || page.NextCursor != nil {
		t.Errorf("%+v", page)
	}

	// With nobody left to stand for it, the team's entry is set aside until ada chooses it over her own.
	c.Exec(`DELETE FROM participants WHERE user_id = (SELECT id FROM users WHERE handle = 'bob')`)
	c.WantMarks("ada solo v1 played")
	c.WantState(shared, "withdrawn STANDS_ELSEWHERE")
	must(c.As("ada").Withdraw(ctx, own.VersionID))
	c.DB.Await(t, "the team's entry to come back", func() bool { return c.Current(shared).Status == "active" })
	c.WantMarks("ada crew hushed-team v1 played")
	c.AuditClean(c.ID)
}

func TestTeamsAreFixedOnceASeasonIsToldToClose(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "only")
	c := seasontest.Class{Ladder: l, ID: l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.OneRival)}
	c.Team("crew", "ada", "bob")
	must(c.Send("ada", "crew", "ours"))
	late := c.As("cy")
	must(c.As("ada").AddMember(ctx, "crew", "cy"))
	stop()

	// A season of one seat plays finals when it is closed before its deadline. These stand in for them.
	c.Exec(`INSERT INTO rounds (season_id, number, kind, games, sigma_floor, mu_shrink, warn_minutes, starts_at, started_at)
		SELECT id, 1, 'finals', 1000, 0, 0, 0, now(), now() FROM seasons`)
	must(c.Admin.CloseSeason(ctx, c.ID))
	seasontest.Refused(late.AddMember(ctx, "crew", "cy"))(t, "team_frozen")
	seasontest.Refused(0, c.As("bob").RemoveMember(ctx, "crew", "bob"))(t, "team_frozen")
}

func TestLeavingAndClosingGoByTheDatabasesClock(t *testing.T) {
	// By this machine's clock the deadline passed half an hour ago.
	l := seasontest.Start(t, somatest.Options{DB: storetest.Skewed(t, -time.Hour)})
	brief := seasontest.Brief(nil, table{"submissions_close_at": time.Now().Add(-30 * time.Minute)})
	c := seasontest.Class{Ladder: l, ID: l.Season(t, seasontest.Game, brief, seasontest.OneRival)}
	c.Team("crew", "ada", "bob")
	must(c.Send("ada", "crew", "ours"))
	check(t, c.As("bob").RemoveMember(t.Context(), "crew", "bob"))
	seasontest.WantText(t, c.Visit("admin", "/admin/seasons/"+c.ID.String()), "entries will stop now")
}
