package season_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAStudentCannotUndoADisqualification(t *testing.T) {
	c, ctx := openClass(t, nil, "ada", "bob"), t.Context()
	ada := c.as("ada")
	older, newer := must(c.send("ada", "", "hers")), must(c.send("ada", "", "hers"))
	must(c.Admin.Disqualify(ctx, newer.VersionID, "copied"))
	refused(ada.ChooseFinal(ctx, older.VersionID))(t, "disqualified", "an older one")
	refused(ada.Reenter(ctx, client.Reentry{VersionID: newer.VersionID}))(t, "weights_already_entered", "disqualified")
	wantText(t, c.visit("ada", "/versions/"+older.VersionID), "!Make it my final version")
	c.team("crew", "bob")
	must(c.send("bob", "crew", "his"))
	refused(c.as("bob").AddMember(ctx, "crew", "ada"))(t, "member_stands_elsewhere")
	c.wantMarks("ada disqualified", "bob crew his v1 played")

	// A new version may follow one that was disqualified alone, and the marks tell of both.
	third := must(c.send("ada", "", "hers"))
	if row := c.wantMarks("ada hers v3 played", "bob crew his v1 played").Rows[0]; row.Reason != "hers v2 is disqualified: copied" {
		t.Errorf("%+v", row)
	}

	c.visit("admin", "/versions/"+third.VersionID+"/disqualify", url.Values{"scope": {"entry"}, "reason": {"again"}})
	c.wantState(older, "disqualified DISQUALIFIED")
	refused(c.send("ada", "", "hers"))(t, "disqualified", "this entry")
	refused(c.send("ada", "", "renamed"))(t, "entries_max", "still counts")
	must(ada.ChangeModel(ctx, third.ModelID, client.ModelChange{Retired: new(true)}))
	must(ada.ChangeModel(ctx, third.ModelID, client.ModelChange{Retired: new(false)}))
	c.wantMarks("ada disqualified", "bob crew his v1 played")

	// Lifting one leaves what another reaches.
	inForce := must(c.Admin.Disqualifications(ctx, c.id))
	check(t, c.Admin.Reinstate(ctx, c.id, inForce[1].DisqualificationID))
	c.wantState(older, "superseded")
	c.wantState(newer, "disqualified DISQUALIFIED")
	c.wantState(third, "active")
	c.auditClean(c.id)
}

func TestDisqualifyingParticipants(t *testing.T) {
	c, ctx := openClass(t, nil, "ada", "bob", "cy"), t.Context()
	c.team("crew", "ada", "bob")
	shared := c.enter(c.as("cy"), c.id, "his", somatest.Files(t, game, "hugger"))
	ours := must(c.send("ada", "crew", "ours"))
	before := c.wantMarks("ada crew ours v1 played", "bob crew ours v1 played", "cy his v1 played")
	disqualify := func(handle string) ([]client.Disqualification, error) {
		return c.Admin.AddDisqualification(ctx, c.id, client.NewDisqualification{Participant: handle, Reason: "=cheated"})
	}
	c.as("stranger")
	refused(disqualify("stranger"))(t, "not_a_participant")
	refused(c.Admin.AddDisqualification(ctx, c.id, client.NewDisqualification{Participant: "ada", ModelID: ours.ModelID, Reason: "x"}))(t, "invalid_request")

	// A member has no more say, and the team plays on until none is left.
	must(disqualify("ada"))
	c.wantState(ours, "active")
	refused(c.send("ada", "", "ours"))(t, "disqualified")
	refused(c.as("ada").Withdraw(ctx, ours.VersionID))(t, "disqualified")
	refused(c.as("ada").ChangeModel(ctx, ours.ModelID, client.ModelChange{Retired: new(true)}))(t, "disqualified")
	refused(0, c.as("bob").RemoveMember(ctx, "crew", "bob"))(t, "last_member")
	c.wantMarks("ada crew ours v1 disqualified", "bob crew ours v1 played", "cy his v1 played")
	must(disqualify("bob"))
	c.wantState(ours, "disqualified DISQUALIFIED")

	// Marks that were already given lose their points, and keep their tallies.
	c.close()
	must(disqualify("cy"))
	inForce := must(disqualify("cy"))
	was, is := before.Rows[2], must(c.Admin.Gauntlet(ctx, c.id, before.Number)).Rows[2]
	if len(inForce) != 3 || was.Points+was.MeanScore == 0 || is.Points+is.MeanScore != 0 || is.Record != was.Record || len(must(c.Admin.Podium(ctx, c.id))) > 0 {
		t.Fatalf("%+v became %+v under %+v", was, is, inForce)
	}
	if sheet := string(must(c.Admin.GauntletCSV(ctx, c.id, before.Number))); !strings.Contains(sheet, ",disqualified,cy is disqualified: =cheated") {
		t.Error(sheet)
	}
	home := "/admin/seasons/" + c.id.String()
	wantText(t, c.visit("admin", home+"/gauntlets/1"), "cy is disqualified: =cheated")
	wantText(t, c.visit("admin", home+"/conduct"), inForce[2].DisqualificationID+"/lift")

	c.visit("admin", home+"/conduct/"+inForce[2].DisqualificationID+"/lift", url.Values{})
	c.wantState(shared, "active")
	if is = must(c.Admin.Gauntlet(ctx, c.id, before.Number)).Rows[2]; is != was {
		t.Errorf("%+v came back as %+v", was, is)
	}
	c.auditClean(c.id)
}

func TestADisqualificationHoldsWithoutAnEntryInAnOpenSeason(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	c := class{l, l.Season(t, game, brief(nil), oneRival)}
	disqualify := func(handle string) {
		must(c.Admin.AddDisqualification(ctx, c.id, client.NewDisqualification{Participant: handle, Reason: "cheated"}))
	}
	c.team("crew", "ada", "bob")
	must(c.send("bob", "crew", "ours"))
	disqualify("ada")
	check(t, c.as("ada").RemoveMember(ctx, "crew", "ada"))
	refused(c.send("ada", "", "hers"))(t, "disqualified")

	// This team has only an upload that was rejected.
	c.team("gang", "cy")
	target := client.SubmissionTarget{Season: c.id.Slug, Model: "broken", Owner: "gang"}
	_, _ = c.as("cy").Submit(ctx, client.Submission{Game: game, SubmissionTarget: target, Files: client.Files{Program: []byte("not a program")}})
	c.DB.Await(t, "the rejection", func() bool { return c.count("versions WHERE status = 'rejected'") == 1 })
	disqualify("gang")
	refused(c.send("cy", "gang", "theirs"))(t, "disqualified")
	c.as("dee")
	refused(c.as("cy").AddMember(ctx, "gang", "dee"))(t, "disqualified", "whoever joined")
	c.wantMarks("ada disqualified", "bob crew ours v1 played", "cy gang disqualified")
}
