package season_test

import (
	"net/url"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAFinalVersionSaysWhatItDoesAndCanBeUndone(t *testing.T) {
	c, ctx := openClass(t, table{"entries": table{"max_per_user": 2}}, "ada"), t.Context()
	first, second, other := must(c.send("ada", "", "hers")), must(c.send("ada", "", "hers")), must(c.send("ada", "", "spare"))
	page := "/versions/" + first.VersionID
	wantText(t, c.visit("ada", page), `data-confirm="This version will be the one that is marked`, "spare v1, hers v2 will leave it", "Off the ladder", "!On the ladder")

	c.visit("ada", page+"/final", url.Values{})
	wantText(t, c.visit("ada", page), "This is your final version", "spare v1, hers v2 will leave it", "Undo my choice")
	wantText(t, c.visit("ada", "/versions/"+second.VersionID), "This version will not count", "On the ladder")
	c.wantMarks("ada hers v1 played")
	c.visit("ada", page+"/not-final", url.Values{})
	c.wantMarks("ada spare v1 played")

	must(c.as("ada").ChooseFinal(ctx, first.VersionID))
	c.endWindow(c.id)
	refused(c.as("ada").UnchooseFinal(ctx, first.VersionID))(t, "season_not_open")
	c.DB.Await(t, "it to take its place", func() bool { return c.now(first).Status == "active" })
	c.wantState(other, "superseded")
	wantText(t, c.visit("ada", page), "!Undo my choice", "you cannot send another")
}

func TestARetiredEntryComesBack(t *testing.T) {
	c, ctx := openClass(t, nil, "ada"), t.Context()
	ada := c.as("ada")
	first, second := must(c.send("ada", "", "hers")), must(c.send("ada", "", "hers"))
	must(ada.ChooseFinal(ctx, first.VersionID))
	retire := func(retired string) string {
		return c.visit("ada", "/entries/"+first.ModelID, url.Values{"retired": {retired}})
	}
	retire("true")
	c.wantState(second, "withdrawn MODEL_RETIRED")
	wantText(t, c.visit("ada", "/versions/"+second.VersionID), "Off the ladder", "!On the ladder")
	wantText(t, retire("false"), "v2 is on the ladder of hushed again")
	c.wantState(second, "active")
	c.wantMarks("ada hers v1 played")

	// It does not get round the quota or the deadline.
	retire("true")
	replacement := must(c.send("ada", "", "other"))
	wantText(t, retire("false"), "v2 stays out of hushed")
	wantText(t, c.now(second).RejectDetail, "may have 1 model in")
	must(ada.Withdraw(ctx, replacement.VersionID))
	c.endWindow(c.id)
	retire("false")
	wantText(t, c.now(second).RejectDetail, "the deadline")
	c.auditClean(c.id)
}

func TestAVersionThatWasWaitingIsJudgedWhenItComesBack(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	c := class{l, l.Season(t, game, brief(nil), oneRival)}
	stop()
	v := must(c.submit(c.as("ada"), c.id, "hers", freshBot()))
	must(c.as("ada").ChangeModel(ctx, v.ModelID, client.ModelChange{Retired: new(true)}))
	must(c.as("ada").ChangeModel(ctx, v.ModelID, client.ModelChange{Retired: new(false)}))
	l.Worker(t, "first")
	c.DB.Await(t, "its verdict", func() bool { return c.now(v).Decided() })
	c.wantState(v, "active")
}

func TestAFailedUploadDoesNotHideThePlayingVersion(t *testing.T) {
	c := openClass(t, nil, "ada")
	playing := must(c.send("ada", "", "hers"))
	c.verdict(c.as("ada"), c.id, "hers", client.Files{Program: []byte("no program")})
	wantText(t, c.visit("ada", "/me"), playing.VersionID+`">v1 <span class="tag good">`, "v2</a>: rejected", `!<span class="tag bad">`)
}
