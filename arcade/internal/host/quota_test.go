package host_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/arcadetest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestStudioAndLiveMatchesCountTowardTheQuota(t *testing.T) {
	l, ctx := arcadetest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	ada := l.User(t, "ada")
	studio := ada.Arcade()
	project := must(studio.CreateProject(ctx, nil))
	lobby := arcade.NewMatch{MatchRules: arcade.MatchRules{ReleaseID: "rel_tictactoe1"}}
	must(studio.CreateMatch(ctx, lobby, "the first"))
	must(0, db.New(l.DB.Pool).MeasureLiveMatches(ctx))
	use := must(ada.MyStorage(ctx))
	if use.StudioBytes == 0 || use.LiveBytes == 0 || use.UsedBytes != use.StudioBytes+use.LiveBytes {
		t.Fatalf("%+v", use)
	}

	must(l.Admin.SetQuota(ctx, client.QuotaChange{Handle: "ada", Bytes: &use.UsedBytes}))
	failure := func(_ any, err error) error { return err }
	for what, err := range map[string]error{
		"a project":  failure(studio.CreateProject(ctx, nil)),
		"a revision": failure(studio.UpdateProject(ctx, project.ID, project.Revision, project.Document)),
		"a release":  failure(studio.Publish(ctx, project.ID, project.Revision)),
		"a match":    failure(studio.CreateMatch(ctx, lobby, "the second")),
	} {
		if problem, ok := errors.AsType[*arcade.Problem](err); !ok || problem.Code != "CONFLICT" || !strings.Contains(problem.Detail, "storage quota") {
			t.Errorf("%s: %v", what, err)
		}
	}
	must(studio.Project(ctx, project.ID))
}
