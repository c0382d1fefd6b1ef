package season_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/soma/client"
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
	c := openClass(t, table{"unique_weights": table{"scope": "season"}}, "ada", "bob", "cy")
	starter := somatest.Files(t, game, "roamer")
	c.enter(c.as("ada"), c.id, "first", starter)
	c.enter(c.as("bob"), c.id, "second", starter)
	c.enter(c.as("cy"), c.id, "third", reworded(starter))
	c.enter(c.as("ada"), c.id, "first", somatest.Files(t, game, "hugger")) // It is in play as a baseline.
	if copies := must(c.Admin.Copies(t.Context(), c.id)); len(copies) > 0 {
		t.Errorf("%+v", copies)
	}
}

func TestOnlyAnAdminLearnsWhoseEntryWasCopied(t *testing.T) {
	c, ctx := openClass(t, table{"unique_weights": table{"scope": "season"}}, "adalind", "bob", "cy"), t.Context()
	files := retrained(t, somatest.Files(t, game, "roamer"))
	original := c.enter(c.as("adalind"), c.id, "prized", files)
	refused(c.submit(c.as("adalind"), c.id, "prized", files))(t, "weights_already_entered", "you have entered")

	_, err := c.submit(c.as("bob"), c.id, "same", files)
	refused(0, err)(t, "weights_already_entered", "someone else")
	if got := c.verdict(c.as("cy"), c.id, "disguised", reworded(files)); got.RejectReason != "WEIGHTS_ALREADY_ENTERED" {
		t.Fatalf("%+v", got)
	}
	rejected := must(c.as("cy").MyVersions(ctx, client.Page{})).Versions[0]
	wantText(t, err.Error()+rejected.RejectDetail+c.visit("cy", "/versions/"+rejected.VersionID), "!adalind", "!prized")
	refused(c.as("cy").Copies(ctx, c.id))(t, "forbidden")

	copies := must(c.Admin.Copies(ctx, c.id))
	if len(copies) != 2 || copies[0].Owner != "cy" || copies[1].Owner != "bob" || copies[1].Original.VersionID != original.VersionID {
		t.Fatalf("%+v", copies)
	}
	if detail := c.now(rejected).RejectDetail; !strings.Contains(detail, "prized v1 of adalind") {
		t.Error(detail)
	}
	wantText(t, c.visit("admin", "/admin/seasons/"+c.id.String()+"/conduct"), "prized v1", "adalind", "bob")

	// What a person has withdrawn, their team may send.
	must(c.as("adalind").Withdraw(ctx, original.VersionID))
	c.team("crew", "adalind")
	target := client.SubmissionTarget{Model: "ours", Owner: "crew"}
	must(c.as("adalind").Submit(ctx, client.Submission{Game: game, SubmissionTarget: target, Files: files}))
}
