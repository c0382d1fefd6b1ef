package admission_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

// reworded returns a model with the same tensors in a file of other bytes.
func reworded(files client.Files) client.Files {
	files.Model = append(slices.Clone(files.Model), 0x32, 4, 'c', 'o', 'p', 'y') // ModelProto.doc_string
	return files
}

// retrained returns a shipped model with the lowest bit of one weight changed.
func retrained(t *testing.T, files client.Files) client.Files {
	before := must(model.Inspect(files.Model, files.Manifest)).TensorsDigest
	one := []byte{0, 0, 0x80, 0x3f}
	for at := range files.Model {
		if !bytes.HasPrefix(files.Model[at:], one) {
			continue
		}
		changed := slices.Clone(files.Model)
		changed[at] ^= 1
		if stats, err := model.Inspect(changed, files.Manifest); err == nil && stats.TensorsDigest != before {
			return client.Files{Model: changed, Manifest: files.Manifest}
		}
	}
	t.Fatal("the model has no weight of 1")
	return files
}

func TestWhatTheGameShipsIsNoCopy(t *testing.T) {
	c := seasontest.OpenClass(t, table{"unique_weights": table{"scope": "season"}}, "ada", "bob", "cy")
	starter := somatest.Files(t, seasontest.Game, "roamer")
	c.Enter(c.As("ada"), c.ID, "first", starter)
	c.Enter(c.As("bob"), c.ID, "second", starter)
	c.Enter(c.As("cy"), c.ID, "third", reworded(starter))
	c.Enter(c.As("ada"), c.ID, "first", somatest.Files(t, seasontest.Game, "hugger")) // It is in play as a baseline.
	if copies := must(c.Admin.Copies(t.Context(), c.ID)); len(copies) > 0 {
		t.Errorf("%+v", copies)
	}
}

func TestOnlyAnAdminLearnsWhoseEntryWasCopied(t *testing.T) {
	c, ctx := seasontest.OpenClass(t, table{"unique_weights": table{"scope": "season"}}, "adalind", "bob", "cy"), t.Context()
	files := retrained(t, somatest.Files(t, seasontest.Game, "roamer"))
	original := c.Enter(c.As("adalind"), c.ID, "prized", files)
	seasontest.Refused(c.Submit(c.As("adalind"), c.ID, "prized", files))(t, "weights_already_entered", "you have entered")

	_, err := c.Submit(c.As("bob"), c.ID, "same", files)
	seasontest.Refused(0, err)(t, "weights_already_entered", "someone else")
	if got := c.Verdict(c.As("cy"), c.ID, "disguised", reworded(files)); got.RejectReason != "WEIGHTS_ALREADY_ENTERED" {
		t.Fatalf("%+v", got)
	}
	rejected := must(c.As("cy").MyVersions(ctx, client.Page{})).Versions[0]
	seasontest.WantText(t, err.Error()+rejected.RejectDetail+c.Visit("cy", "/versions/"+rejected.VersionID), "!adalind", "!prized")
	seasontest.Refused(c.As("cy").Copies(ctx, c.ID))(t, "forbidden")

	copies := must(c.Admin.Copies(ctx, c.ID))
	if len(copies) != 2 || copies[0].Owner != "cy" || copies[1].Owner != "bob" || copies[1].Original.VersionID != original.VersionID {
		t.Fatalf("%+v", copies)
	}
	if detail := c.Current(rejected).RejectDetail; !strings.Contains(detail, "prized v1 of adalind") {
		t.Error(detail)
	}
	seasontest.WantText(t, c.Visit("admin", "/admin/seasons/"+c.ID.String()+"/conduct"), "prized v1", "adalind", "bob")

	// What a person has withdrawn, their team may send.
	must(c.As("adalind").Withdraw(ctx, original.VersionID))
	c.Team("crew", "adalind")
	target := client.SubmissionTarget{Model: "ours", Owner: "crew"}
	must(c.As("adalind").Submit(ctx, client.Submission{Game: seasontest.Game, SubmissionTarget: target, Files: files}))
}

func TestScriptsAreCopiesOnlyIfTheSeasonSaysSo(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	ada, bob := l.User(t, "ada"), l.User(t, "bob")
	example := client.Files{Named: map[string][]byte{"bot.py": []byte("def act(view): return None\n")}}
	open := func(name string, rule table) client.SeasonID {
		id := l.Season(t, seasontest.Game, table{"name": name, "rules": table{"unique_weights": rule}}, client.Shipped{})
		must(l.Submit(ada, id, "first", example))
		return id
	}
	must(l.Submit(bob, open("Usual", table{"scope": "season"}), "second", example))
	seasontest.Refused(l.Submit(bob, open("Strict", table{"scripts": true}), "second", example))(t, "weights_already_entered", "someone else")
}
