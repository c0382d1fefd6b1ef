package account_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A class is a private season with an admin of its own.
type class struct {
	*somatest.Ladder
	t       *testing.T
	season  client.SeasonID
	teacher *client.Client
}

func newClass(t *testing.T, l *somatest.Ladder, name string) class {
	c := class{l, t, l.Season(t, "cycles", map[string]any{"name": name, "visibility": "private"}, client.Shipped{}), l.User(t, "teacher-"+name)}
	must(0, l.Admin.AddSeasonAdmins(t.Context(), c.season, []string{"teacher-" + name}))
	return c
}

func (c class) send(list string) []client.Participant {
	return must(c.teacher.Invite(c.t.Context(), c.season, []byte(list)))
}

func (c class) redeem(link string) *client.Client {
	return holding(c.Ladder, must(c.Anonymous.RedeemLink(c.t.Context(), tokenIn(link), somatest.Password)).Token)
}

func (c class) admits(who *client.Client) bool {
	return failure(who.Season(c.t.Context(), c.season)) == nil
}

// wants holds the season's participants to lines of handle, id, name and team.
func (c class) wants(want ...string) {
	c.t.Helper()
	var got []string
	for _, p := range must(c.teacher.Participants(c.t.Context(), c.season)) {
		got = append(got, strings.Join([]string{p.Handle, p.ParticipantID, p.DisplayName, p.TeamName}, "|"))
	}
	equal(c.t, "the participants", got, want)
}

// changes returns what the audit log says of the latest class list.
func (c class) changes() (changes []string) {
	for _, line := range must(c.teacher.SeasonAuditLog(c.t.Context(), c.season, client.Page{})).Lines {
		if line.Action != "participants.invite" {
			continue
		}
		var detail struct {
			Changes []struct{ Of, Field, From, To string }
		}
		must(0, json.Unmarshal(line.Detail, &detail))
		for _, change := range detail.Changes {
			changes = append(changes, fmt.Sprintf("%s %s: %s > %s", line.Names[change.Of].Name, change.Field, change.From, change.To))
		}
		break
	}
	return changes
}

func TestClassLists(t *testing.T) {
	t.Parallel()
	l := somatest.Start(t, somatest.Options{Games: []string{"cycles"}, NoWorker: true})
	for name, test := range map[string]func(*testing.T, class){
		"stranger":   testAStrangerWithTheHandle,
		"confirmed":  testConfirmingAnAccount,
		"courses":    testTwoCourses,
		"shared":     testAWaitingAccountInTwoCourses,
		"corrected":  testACorrectedList,
		"namesakes":  testNamesakes,
		"forgotten":  testAForgottenPassword,
		"team-names": testTeamNames,
		"remade":     testADeletedSeasonFreesItsHandles,
		"returned":   testADeletedAccountKeepsNoSecondRow,
	} {
		t.Run(name, func(t *testing.T) { test(t, newClass(t, l, name)) })
	}
}

func testAStrangerWithTheHandle(t *testing.T, c class) {
	const list = "handle,id,name,team\nann,007,Ann Lee,Reds\n"
	ctx, stranger := t.Context(), c.User(t, "ann")
	row := c.send(list)[0]
	equal(t, "the account that was held back", row.Existing, "ann")
	student := c.redeem(row.InvitationURL)
	equal(t, "who is in", []bool{c.admits(stranger), c.admits(student)}, []bool{false, true})
	refused(t, c.teacher.ConfirmParticipants(ctx, c.season, []string{"ann"}), "nothing_to_confirm")
	must(c.teacher.Enrol(ctx, c.season, []byte(list), client.ListOptions{Confirm: true}))
	c.wants("ann-2|007|Ann Lee|Reds")
}

func testConfirmingAnAccount(t *testing.T, c class) {
	const list = "email,id,name,team\nbea@uni.example,1,Bea,Blues\nbo@uni.example,2,Bo,Blues\n"
	ctx, bea, bo := t.Context(), c.User(t, "bea"), c.User(t, "bo")
	must(c.teacher.Enrol(ctx, c.season, []byte(list), client.ListOptions{Confirm: true, DryRun: true}))
	c.wants()
	rows := c.send(list)
	must(0, c.teacher.ConfirmParticipants(ctx, c.season, []string{"bea"}))
	equal(t, "who is in", []bool{c.admits(bea), c.admits(bo)}, []bool{true, false})
	equal(t, "whom the row's history names", c.changes()[0], "bea account:  > added")
	refused(t, failure(c.Anonymous.InspectLink(ctx, tokenIn(rows[0].InvitationURL))), "unknown_link")
	refused(t, failure(c.Admin.User(ctx, "bea-2")), "unknown_user")
	refused(t, failure(bea.AcceptLink(ctx, tokenIn(rows[1].InvitationURL))), "already_listed")

	must(c.teacher.Enrol(ctx, c.season, []byte(list), client.ListOptions{Confirm: true}))
	c.wants("bea|1|Bea|Blues", "bo|2|Bo|Blues")
	equal(t, "her account's own name", must(bea.Me(ctx)).DisplayName, "")
}

func testTwoCourses(t *testing.T, c class) {
	ctx, other := t.Context(), newClass(t, c.Ladder, "courses-2")
	here, there := c.send("handle,id\ncy,1")[0], other.send("handle,id,name\ncy,9,Cy")[0]
	if again := c.send("handle,id\ncy,1")[0]; again.Handle != "cy" || again.InvitationURL == "" {
		t.Errorf("the other course took the link away: %+v", again)
	}
	cy := c.redeem(here.InvitationURL)
	equal(t, "whether one course's link opens the other", other.admits(cy), false)
	equal(t, "the link's season", must(cy.AcceptLink(ctx, tokenIn(there.InvitationURL))).Season, other.season.String())
	refused(t, failure(cy.AcceptLink(ctx, tokenIn(there.InvitationURL))), "unknown_link")
	equal(t, "a later link", other.send("handle,id,name\ncy,9,Cy")[0].InvitationURL, "")
	c.wants("cy|1||")
	other.wants("cy|9|Cy|")
}

func testAWaitingAccountInTwoCourses(t *testing.T, c class) {
	other := newClass(t, c.Ladder, "shared-2")
	c.send("handle,team\ndee,Greens")
	must(other.teacher.AddParticipants(t.Context(), other.season, []string{"dee"}))
	there, here := other.redeem(other.send("handle\ndee")[0].InvitationURL), c.redeem(c.send("handle\ndee")[0].InvitationURL)
	equal(t, "what each link opens", []bool{c.admits(here), other.admits(here), c.admits(there), other.admits(there)}, []bool{true, false, false, true})
	c.wants("dee|||Greens")
}

func testACorrectedList(t *testing.T, c class) {
	ctx := t.Context()
	first := c.send("handle,id,name,team\neve,1,Eva,Pinks\nfay,2,Fay,Pinks\ngsu,3,Gus,Gray\nhal,4,Hal,")
	eve, fay := c.redeem(first[0].InvitationURL), c.redeem(first[1].InvitationURL)
	must(fay.ChangeMe(ctx, client.ProfileChange{DisplayName: new("F.")}))

	second := must(c.teacher.Enrol(ctx, c.season, []byte("handle,id,name,team\neve,2,Ève,Pinks\nfay,1,Faye,\ngus,3,Gus,Grey"), client.ListOptions{}))
	c.wants("eve|2|Ève|Pinks", "fay|1|Faye|", "gus|3|Gus|Grey", "hal|4|Hal|")
	equal(t, "the report", fmt.Sprint(second.Report.Added, second.Report.Changed, second.Report.Unlisted), "0 3 [hal]")
	equal(t, "the renamed team", second.Participants[2].Team, first[2].Team)
	equal(t, "the accounts' names", []string{must(eve.Me(ctx)).DisplayName, must(fay.Me(ctx)).DisplayName}, []string{"Ève", "F."})
	equal(t, "the audit line", c.changes(), []string{
		"eve name: Eva > Ève", "eve participant_id: 1 > 2",
		"fay name: Fay > Faye", "fay participant_id: 2 > 1", "fay team: Pinks > ",
		"gus account:  > replaced", "gus team: Gray > Grey",
	})
	refused(t, failure(c.Anonymous.InspectLink(ctx, tokenIn(first[2].InvitationURL))), "unknown_link")

	must(0, eve.DeleteMe(ctx))
	equal(t, "whether a deleted account's name stays", strings.Contains(fmt.Sprint(c.changes(), must(c.teacher.Participants(ctx, c.season))), "Ève"), false)
	equal(t, "the team, after a list with no teams", c.send("handle\ngus")[0].TeamName, "Grey")
	equal(t, "the changes of that list", c.changes(), nil)

	must(0, c.teacher.RemoveParticipants(ctx, c.season, []string{"hal"}))
	equal(t, "the handle of one who is listed again", c.send("handle\nhal")[0].Handle, "hal")
}

func testNamesakes(t *testing.T, c class) {
	const list = "email,id,name\nida@a.example,1,Ida\nida@b.example,2,Ida\nida-2@a.example,3,Ida Two\n,4,Зоя Пример\n"
	want := []string{"ida|1|Ida|", "ida-2|3|Ida Two|", "ida-3|2|Ida|", "zoia-primer|4|Зоя Пример|"}
	c.send(list)
	c.send("handle,participant_id\nida-3,2\nzoia-primer,4")
	c.send(list)
	c.wants(want...)
	refused(t, failure(c.teacher.Invite(t.Context(), c.season, []byte("handle,id,name\njo,1,Jo"))), "participant_id_taken")
	c.wants(want...)
}

func testAForgottenPassword(t *testing.T, c class) {
	ctx, other := t.Context(), newClass(t, c.Ladder, "forgotten-2")
	c.User(t, "lou")
	must(c.teacher.AddParticipants(ctx, c.season, []string{"lou"}))
	old := c.redeem(c.send("handle\nkim")[0].InvitationURL)
	listed := must(c.teacher.Participants(ctx, c.season))
	equal(t, "whom the teacher can help", []bool{listed[0].Resettable, listed[1].Resettable}, []bool{true, false})

	kim := c.redeem(must(c.teacher.ResetLink(ctx, "kim")).URL)
	equal(t, "the old session and the new", []bool{c.admits(old), c.admits(kim)}, []bool{false, true})
	equal(t, "the audit line", must(c.teacher.SeasonAuditLog(ctx, c.season, client.Page{})).Lines[0].Action, "user.reset")
	for _, handle := range []string{"lou", "admin", "teacher-forgotten-2"} {
		refused(t, failure(c.teacher.ResetLink(ctx, handle)), "account_elsewhere")
	}

	kept := must(c.teacher.ResetLink(ctx, "kim"))
	must(kim.AcceptLink(ctx, tokenIn(other.send("handle\nkim")[0].InvitationURL)))
	refused(t, failure(c.Anonymous.RedeemLink(ctx, tokenIn(kept.URL), somatest.Password)), "account_elsewhere")
	refused(t, failure(c.teacher.ResetLink(ctx, "kim")), "account_elsewhere")
	refused(t, failure(other.teacher.ResetLink(ctx, "kim")), "account_elsewhere")
	must(0, c.Admin.AddSeasonAdmins(ctx, other.season, []string{"teacher-forgotten"}))
	c.redeem(must(c.teacher.ResetLink(ctx, "kim")).URL)
}

func testTeamNames(t *testing.T, c class) {
	var got []string
	for _, p := range c.send("handle,team,team slug\nm1,Équipe Rouge,\nm2,ÉQUIPE ROUGE,\nm3,红队,\nm4,洪队,\nm5,🐜,\nm6,蓝队,blue") {
		got = append(got, p.Team+" "+p.TeamName)
	}
	own := must(c.User(t, "m7").CreateTeam(t.Context(), client.NewTeam{DisplayName: "Équipe Rouge"}))
	equal(t, "the teams", append(got, own.Handle+" "+own.DisplayName), []string{
		"equipe-rouge Équipe Rouge", "equipe-rouge Équipe Rouge", "hong-dui 红队", "hong-dui-2 洪队", "team 🐜", "blue 蓝队", "equipe-rouge-2 Équipe Rouge",
	})
}

func testADeletedSeasonFreesItsHandles(t *testing.T, c class) {
	const list = "handle,id,team\numa,1,Umbers\nuwe,2,Umbers\n"
	ctx, rows := t.Context(), c.send(list)
	uwe := c.redeem(rows[1].InvitationURL)
	must(0, c.Admin.DeleteSeason(ctx, c.season))
	refused(t, failure(c.Anonymous.InspectLink(ctx, tokenIn(rows[0].InvitationURL))), "unknown_link")
	equal(t, "the teams of one who had joined", len(must(uwe.Teams(ctx))), 0)

	again := newClass(t, c.Ladder, "remade-2").send(list)
	equal(t, "the same list in the next season", []string{again[0].Handle, again[0].Team, again[1].Existing}, []string{"uma", "Umbers", "uwe"})
}

func testADeletedAccountKeepsNoSecondRow(t *testing.T, c class) {
	const list = "handle,id\nvic,1\nval,2\n"
	ctx := t.Context()
	c.send(list)
	must(c.teacher.AddDisqualification(ctx, c.season, client.NewDisqualification{Participant: "val", Reason: "copied"}))
	for _, handle := range []string{"vic", "val"} {
		must(0, c.Admin.DeleteUser(ctx, handle))
	}
	c.send(list)
	rows := map[string]int{}
	for _, p := range must(c.teacher.Participants(ctx, c.season)) {
		rows[fmt.Sprint(p.ParticipantID, " ", p.Disqualified)]++
	}
	equal(t, "the rows by id and disqualification", rows, map[string]int{"1 false": 1, "2 false": 1, "2 true": 1})
}
