package roster_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAStudentCannotUndoADisqualification(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, nil, "ada", "bob"), t.Context()
	ada := c.As("ada")
	older, newer := must(c.Send("ada", "", "hers")), must(c.Send("ada", "", "hers"))
	must(c.Admin.Disqualify(ctx, newer.VersionID, "copied"))
	seasontest.Refused(ada.ChooseFinal(ctx, older.VersionID))(t, "disqualified", "an older one")
	seasontest.Refused(ada.Reenter(ctx, client.Reentry{VersionID: newer.VersionID}))(t, "weights_already_entered", "disqualified")
	seasontest.WantText(t, c.Visit("ada", "/versions/"+older.VersionID), "!Make it my final version")
	c.Team("crew", "bob")
	must(c.Send("bob", "crew", "his"))
	seasontest.Refused(c.As("bob").AddMember(ctx, "crew", "ada"))(t, "member_stands_elsewhere")
	c.WantMarks("ada disqualified", "bob crew his v1 played")

	// A new version may follow one that was disqualified alone, and the marks tell of both.
	third := must(c.Send("ada", "", "hers"))
	if row := c.WantMarks("ada hers v3 played", "bob crew his v1 played").Rows[0]; row.Reason != "hers v2 is disqualified: copied" {
		t.Errorf("%+v", row)
	}

	c.Visit("admin", "/versions/"+third.VersionID+"/disqualify", url.Values{"scope": {"entry"}, "reason": {"again"}})
	c.WantState(older, "disqualified DISQUALIFIED")
	seasontest.Refused(c.Send("ada", "", "hers"))(t, "disqualified", "this entry")
	seasontest.Refused(c.Send("ada", "", "renamed"))(t, "entries_max", "still counts")
	must(ada.ChangeModel(ctx, third.ModelID, client.ModelChange{Retired: new(true)}))
	must(ada.ChangeModel(ctx, third.ModelID, client.ModelChange{Retired: new(false)}))
	c.WantMarks("ada disqualified", "bob crew his v1 played")

	// Lifting one leaves what another reaches.
	inForce := must(c.Admin.Disqualifications(ctx, c.ID))
	check(t, c.Admin.Reinstate(ctx, c.ID, inForce[1].DisqualificationID))
	c.WantState(older, "superseded")
	c.WantState(newer, "disqualified DISQUALIFIED")
	c.WantState(third, "active")
	c.AuditClean(c.ID)
}

func TestDisqualifyingParticipants(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, nil, "ada", "bob", "cy"), t.Context()
	c.Team("crew", "ada", "bob")
	shared := c.Enter(c.As("cy"), c.ID, "his", somatest.Files(t, seasontest.Game, "hugger"))
	ours := must(c.Send("ada", "crew", "ours"))
	before := c.WantMarks("ada crew ours v1 played", "bob crew ours v1 played", "cy his v1 played")
	disqualify := func(handle string) ([]client.Disqualification, error) {
		return c.Admin.AddDisqualification(ctx, c.ID, client.NewDisqualification{Participant: handle, Reason: "=cheated"})
	}
	c.As("stranger")
	seasontest.Refused(disqualify("stranger"))(t, "not_a_participant")
	seasontest.Refused(c.Admin.AddDisqualification(ctx, c.ID, client.NewDisqualification{Participant: "ada", ModelID: ours.ModelID, Reason: "x"}))(t, "invalid_request")

	// A member has no more say, and the team plays on until none is left.
	must(disqualify("ada"))
	c.WantState(ours, "active")
	seasontest.Refused(c.Send("ada", "", "ours"))(t, "disqualified")
	seasontest.Refused(c.As("ada").Withdraw(ctx, ours.VersionID))(t, "disqualified")
	seasontest.Refused(c.As("ada").ChangeModel(ctx, ours.ModelID, client.ModelChange{Retired: new(true)}))(t, "disqualified")
	seasontest.Refused(0, c.As("bob").RemoveMember(ctx, "crew", "bob"))(t, "last_member")
	c.WantMarks("ada crew ours v1 disqualified", "bob crew ours v1 played", "cy his v1 played")
	must(disqualify("bob"))
	c.WantState(ours, "disqualified DISQUALIFIED")

	// Marks that were already given lose their points, and keep their tallies.
	c.Close()
	must(disqualify("cy"))
	inForce := must(disqualify("cy"))
	was, is := before.Rows[2], must(c.Admin.Gauntlet(ctx, c.ID, before.Number)).Rows[2]
	if len(inForce) != 3 || was.Points+was.MeanScore == 0 || is.Points+is.MeanScore != 0 || is.Record != was.Record || len(must(c.Admin.Podium(ctx, c.ID))) > 0 {
		t.Fatalf("%+v became %+v under %+v", was, is, inForce)
	}
	if sheet := string(must(c.Admin.GauntletCSV(ctx, c.ID, before.Number))); !strings.Contains(sheet, ",disqualified,cy is disqualified: =cheated") {
		t.Error(sheet)
	}
	home := "/admin/seasons/" + c.ID.String()
	seasontest.WantText(t, c.Visit("admin", home+"/gauntlets/1"), "cy is disqualified: =cheated")
	seasontest.WantText(t, c.Visit("admin", home+"/conduct"), inForce[2].DisqualificationID+"/lift")

	c.Visit("admin", home+"/conduct/"+inForce[2].DisqualificationID+"/lift", url.Values{})
	c.WantState(shared, "active")
	if is = must(c.Admin.Gauntlet(ctx, c.ID, before.Number)).Rows[2]; is != was {
		t.Errorf("%+v came back as %+v", was, is)
	}
	c.AuditClean(c.ID)
}

func TestADisqualificationHoldsWithoutAnEntryInAnOpenSeason(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	c := seasontest.Class{Ladder: l, ID: l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.OneRival)}
	disqualify := func(handle string) {
		must(c.Admin.AddDisqualification(ctx, c.ID, client.NewDisqualification{Participant: handle, Reason: "cheated"}))
	}
	c.Team("crew", "ada", "bob")
	must(c.Send("bob", "crew", "ours"))
	disqualify("ada")
	check(t, c.As("ada").RemoveMember(ctx, "crew", "ada"))
	seasontest.Refused(c.Send("ada", "", "hers"))(t, "disqualified")

	// This team has only an upload that was rejected.
	c.Team("gang", "cy")
	target := client.SubmissionTarget{Season: c.ID.Slug, Model: "broken", Owner: "gang"}
	_, _ = c.As("cy").Submit(ctx, client.Submission{Game: seasontest.Game, SubmissionTarget: target, Files: client.Files{Program: []byte("not a program")}})
	c.DB.Await(t, "the rejection", func() bool { return c.Count("versions WHERE status = 'rejected'") == 1 })
	disqualify("gang")
	seasontest.Refused(c.Send("cy", "gang", "theirs"))(t, "disqualified")
	c.As("dee")
	seasontest.Refused(c.As("cy").AddMember(ctx, "gang", "dee"))(t, "disqualified", "whoever joined")
	c.WantMarks("ada disqualified", "bob crew ours v1 played", "cy gang disqualified")
}
