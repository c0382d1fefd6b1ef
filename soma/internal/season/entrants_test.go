package season_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAPersonStandsOnce(t *testing.T) {
	c, ctx := openClass(t, nil, "ada", "bob", "cy", "dee"), t.Context()
	ada, bob := c.as("ada"), c.as("bob")
	own := must(c.send("ada", "", "solo"))
	c.team("crew", "ada", "bob", "stranger")
	refused(c.send("ada", "crew", "second"))(t, "stands_elsewhere", "an entry of your own")
	refused(c.send("bob", "crew", "second"))(t, "member_stands_elsewhere", "ada has an entry")
	must(ada.Withdraw(ctx, own.VersionID))
	refused(c.send("bob", "crew", "ours"))(t, "member_not_a_participant", "stranger")
	check(t, c.as("stranger").RemoveMember(ctx, "crew", "stranger"))
	must(c.send("bob", "crew", "ours"))

	// With no owner named, a member's upload is the team's next version.
	second := must(c.send("ada", "", "ours"))
	if second.Owner != "crew" || second.Version != 2 {
		t.Fatalf("%+v", second)
	}
	refused(c.send("ada", "ada", "solo"))(t, "stands_elsewhere", "crew")
	refused(ada.Reenter(ctx, client.Reentry{VersionID: own.VersionID}))(t, "stands_elsewhere")
	wantText(t, c.visit("ada", "/entries/"+second.ModelID), "model=ours&owner=crew")
	wantText(t, c.visit("ada", "/submit?game=cycles&model=ours&owner=crew"), `<select name="owner"><option value="crew">`)

	must(c.send("cy", "", "mine"))
	refused(ada.AddMember(ctx, "crew", "stranger"))(t, "member_not_a_participant")
	refused(ada.AddMember(ctx, "crew", "cy"))(t, "member_stands_elsewhere")
	must(ada.AddMember(ctx, "crew", "dee"))
	must(c.send("dee", "", "hers")) // An invitation binds nobody.
	refused(c.as("dee").AddMember(ctx, "crew", "dee"))(t, "member_stands_elsewhere")
	c.wantMarks("ada crew ours v2 played", "bob crew ours v2 played", "cy mine v1 played", "dee hers v1 played")

	check(t, ada.RemoveMember(ctx, "crew", "ada"))
	refused(0, bob.RemoveMember(ctx, "crew", "bob"))(t, "last_member")
	c.endWindow(c.id)
	refused(0, bob.RemoveMember(ctx, "crew", "bob"))(t, "team_frozen")

	// Once the season has closed, neither leaving nor joining changes whose the entry was.
	c.close()
	must(bob.AddMember(ctx, "crew", "ada"))
	must(ada.AddMember(ctx, "crew", "ada"))
	check(t, bob.RemoveMember(ctx, "crew", "bob"))
	c.wantMarks("ada no_entry", "bob crew ours v2 played", "cy mine v1 played", "dee hers v1 played")
}

func TestANewTeamStartsNoNewQuota(t *testing.T) {
	c := openClass(t, table{"entries": table{"cooldown_s": 600}}, "ada")
	must(c.as("ada").Withdraw(t.Context(), must(c.send("ada", "", "solo")).VersionID))
	c.team("crew", "ada")
	refused(c.send("ada", "crew", "ours"))(t, "cooling_down")
}

func TestTheOrganisersTeamComesFirst(t *testing.T) {
	c, ctx := openClass(t, nil), t.Context()
	must(c.Admin.Enrol(ctx, c.id, []byte("handle\nann\nben\n"), client.ListOptions{Confirm: true}))
	own := must(c.send("ann", "", "solo"))
	must(c.Admin.Enrol(ctx, c.id, []byte("handle,team\nann,reds\nben,reds\n"), client.ListOptions{Confirm: true}))
	c.wantState(own, "withdrawn STANDS_ELSEWHERE")
	c.wantMarks("ann reds no_entry", "ben reds no_entry")
	c.as("stranger")
	refused(c.Admin.AddMember(ctx, "reds", "stranger"))(t, "member_not_a_participant")

	shared := must(c.send("ann", "", "ours"))
	check(t, c.Admin.RemoveMember(ctx, "reds", "ann"))
	c.wantState(own, "active")
	c.wantMarks("ann solo v1 played", "ben reds ours v1 played")

	// Nor does an entry play on for a last member who deletes their account.
	check(t, c.as("ben").DeleteMe(ctx))
	c.gauntlet()
	c.wantState(shared, "withdrawn NOT_A_PARTICIPANT")
}

func TestARemovedParticipantTakesNoPlace(t *testing.T) {
	for _, visibility := range []string{"private", "public"} {
		t.Run(visibility, func(t *testing.T) {
			l, ctx := start(t, somatest.Options{}), t.Context()
			c := class{l, l.Season(t, game, brief(table{"closure": table{"policy": "finals"}}, table{"visibility": visibility}), oneRival)}
			c.list("ada", "bob")
			first, second := must(c.send("ada", "", "hers")), must(c.send("ada", "", "hers"))
			must(c.as("ada").ChooseFinal(ctx, first.VersionID))
			gone := must(c.send("bob", "", "his"))

			// Whoever is put back on the list has lost nothing.
			check(t, c.Admin.RemoveParticipants(ctx, c.id, []string{"ada", "bob"}))
			if rows := c.table(c.id); len(rows) != 1 {
				t.Fatalf("%+v", rows)
			}
			c.list("ada")
			c.wantState(second, "active")
			c.wantMarks("ada hers v1 played")

			c.as("adam")
			refused(c.Admin.Extend(ctx, c.id, client.Extension{Owner: "adam", Until: time.Now().AddDate(0, 1, 0)}))(t, "not_a_participant", "adam")
			if listed := must(c.Admin.Participants(ctx, c.id)); len(listed) != 1 {
				t.Fatalf("%+v", listed)
			}

			c.endWindow(c.id)
			must(c.Admin.ScheduleRound(ctx, c.id, client.RoundPlan{Kind: "finals", Games: 2}))
			c.awaitClose(c.id)
			podium := must(c.Admin.Podium(ctx, c.id))
			if len(podium) == 0 || slices.ContainsFunc(podium, func(p client.Place) bool { return p.VersionID != first.VersionID }) {
				t.Errorf("%+v", podium)
			}
			if n := c.count("match_seats s JOIN matches m ON m.id = s.match_id WHERE m.round > 0 AND s.version_id = $1", gone.VersionID); n > 0 {
				t.Errorf("it played %d of the finals", n)
			}
			c.auditClean(c.id)
		})
	}
}

// An earlier Rung let anyone into any team, and so stored seasons in which people stand twice.
func TestAStoredSeasonWhereSomeStandTwice(t *testing.T) {
	c, ctx := openClass(t, nil, "ada", "bob"), t.Context()
	c.team("crew", "bob")
	shared, own := must(c.send("bob", "crew", "hushed-team")), must(c.send("ada", "", "solo"))
	stranger := c.as("stranger")
	c.exec(`INSERT INTO team_members SELECT t.id, u.id, now() FROM users t, users u WHERE t.handle = 'crew' AND u.handle IN ('ada', 'stranger')`)
	c.wantMarks("ada solo v1 played", "bob crew hushed-team v1 played")

	refused(stranger.Version(ctx, shared.VersionID))(t, "unknown_version")
	refused(stranger.Match(ctx, shared.Trial.MatchID))(t, "unknown_match")
	refused(stranger.Log(ctx, shared.Trial.MatchID, 0))(t, "unknown_match")
	refused(stranger.ChangeModel(ctx, shared.ModelID, client.ModelChange{Retired: new(true)}))(t, "unknown_model")
	if page := must(stranger.MyMatches(ctx, client.Page{Limit: 1})); len(page.Matches) > 0 || page.NextCursor != nil {
		t.Errorf("%+v", page)
	}

	// With nobody left to stand for it, the team's entry is set aside until ada chooses it over her own.
	c.exec(`DELETE FROM participants WHERE user_id = (SELECT id FROM users WHERE handle = 'bob')`)
	c.wantMarks("ada solo v1 played")
	c.wantState(shared, "withdrawn STANDS_ELSEWHERE")
	must(c.as("ada").Withdraw(ctx, own.VersionID))
	c.DB.Await(t, "the team's entry to come back", func() bool { return c.now(shared).Status == "active" })
	c.wantMarks("ada crew hushed-team v1 played")
	c.auditClean(c.id)
}

func TestTeamsAreFixedOnceASeasonIsToldToClose(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "only")
	c := class{l, l.Season(t, game, brief(nil), oneRival)}
	c.team("crew", "ada", "bob")
	must(c.send("ada", "crew", "ours"))
	late := c.as("cy")
	must(c.as("ada").AddMember(ctx, "crew", "cy"))
	stop()

	// A season of one seat plays finals when it is closed before its deadline. These stand in for them.
	c.exec(`INSERT INTO rounds (season_id, number, kind, games, sigma_floor, mu_shrink, warn_minutes, starts_at, started_at)
		SELECT id, 1, 'finals', 1000, 0, 0, 0, now(), now() FROM seasons`)
	must(c.Admin.CloseSeason(ctx, c.id))
	refused(late.AddMember(ctx, "crew", "cy"))(t, "team_frozen")
	refused(0, c.as("bob").RemoveMember(ctx, "crew", "bob"))(t, "team_frozen")
}
