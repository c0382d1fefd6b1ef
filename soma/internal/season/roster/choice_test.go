package roster_test

import (
	"net/url"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAFinalVersionSaysWhatItDoesAndCanBeUndone(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, table{"entries": table{"max_per_user": 2}}, "ada"), t.Context()
	first, second, other := must(c.Send("ada", "", "hers")), must(c.Send("ada", "", "hers")), must(c.Send("ada", "", "spare"))
	page := "/versions/" + first.VersionID
	seasontest.WantText(t, c.Visit("ada", page), `data-confirm="This version will be the one that is marked`, "spare v1, hers v2 will leave it", "Off the ladder", "!On the ladder")

	c.Visit("ada", page+"/final", url.Values{})
	seasontest.WantText(t, c.Visit("ada", page), "This is your final version", "spare v1, hers v2 will leave it", "Undo my choice")
	seasontest.WantText(t, c.Visit("ada", "/versions/"+second.VersionID), "This version will not count", "On the ladder")
	c.WantMarks("ada hers v1 played")
	c.Visit("ada", page+"/not-final", url.Values{})
	c.WantMarks("ada spare v1 played")

	must(c.As("ada").ChooseFinal(ctx, first.VersionID))
	c.EndWindow(c.ID)
	seasontest.Refused(c.As("ada").UnchooseFinal(ctx, first.VersionID))(t, "season_not_open")
	c.DB.Await(t, "it to take its place", func() bool { return c.Current(first).Status == "active" })
	c.WantState(other, "superseded")
	seasontest.WantText(t, c.Visit("ada", page), "!Undo my choice", "you cannot send another")
}

func TestARetiredEntryComesBack(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, nil, "ada"), t.Context()
	ada := c.As("ada")
	first, second := must(c.Send("ada", "", "hers")), must(c.Send("ada", "", "hers"))
	must(ada.ChooseFinal(ctx, first.VersionID))
	retire := func(retired string) string {
		return c.Visit("ada", "/entries/"+first.ModelID, url.Values{"retired": {retired}})
	}
	retire("true")
	c.WantState(second, "withdrawn MODEL_RETIRED")
	seasontest.WantText(t, c.Visit("ada", "/versions/"+second.VersionID), "Off the ladder", "!On the ladder")
	seasontest.WantText(t, retire("false"), "v2 is on the ladder of hushed again")
	c.WantState(second, "active")
	c.WantMarks("ada hers v1 played")

	// It does not get round the quota or the deadline.
	retire("true")
	replacement := must(c.Send("ada", "", "other"))
	seasontest.WantText(t, retire("false"), "v2 stays out of hushed")
	seasontest.WantText(t, c.Current(second).RejectDetail, "may have 1 entry in")
	must(ada.Withdraw(ctx, replacement.VersionID))
	c.EndWindow(c.ID)
	retire("false")
	seasontest.WantText(t, c.Current(second).RejectDetail, "the deadline")
	c.AuditClean(c.ID)
}

func TestAVersionThatWasWaitingIsJudgedWhenItComesBack(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	c := seasontest.Class{Ladder: l, ID: l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.OneRival)}
	stop()
	v := must(c.Submit(c.As("ada"), c.ID, "hers", seasontest.FreshBot()))
	must(c.As("ada").ChangeModel(ctx, v.ModelID, client.ModelChange{Retired: new(true)}))
	must(c.As("ada").ChangeModel(ctx, v.ModelID, client.ModelChange{Retired: new(false)}))
	l.Worker(t, "first")
	c.DB.Await(t, "its verdict", func() bool { return c.Current(v).Decided() })
	c.WantState(v, "active")
}

func TestAFailedUploadDoesNotHideThePlayingVersion(t *testing.T) {
	c := seasontest.OpenClass(t, nil, "ada")
	playing := must(c.Send("ada", "", "hers"))
	c.Verdict(c.As("ada"), c.ID, "hers", client.Files{Program: []byte("no program")})
	seasontest.WantText(t, c.Visit("ada", "/me"), playing.VersionID+`">v1 <span class="tag good">`, "v2</a>: rejected", `!<span class="tag bad">`)
}
