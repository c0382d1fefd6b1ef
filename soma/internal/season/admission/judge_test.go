package admission_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAnEntryThatCannotBeJudgedIsToldWhy(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	ctx, ada, stop := t.Context(), l.User(t, "ada"), l.Worker(t, "setup")
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"pairing": table{"trials_max": 1}, "execution": table{"refusal_ceiling": 1}}), client.Shipped{Boards: seasontest.Duel.Boards})
	rejected := func(v client.Version, code string) {
		t.Helper()
		if v = must(ada.AwaitVersion(ctx, v.VersionID, nil)); v.RejectReason != code {
			t.Fatalf("want %s: %+v", code, v)
		}
	}
	seasontest.Refused(l.Submit(ada, id, "empty", client.Files{Manifest: []byte("{}")}))(t, "ARTIFACT_MISSING")

	// With no board in play, its trial waits until the worker has gone.
	must(l.Admin.ToggleBoard(ctx, id, seasontest.Duel.Boards[0], false))
	unfetched := must(l.Submit(ada, id, "unfetched", seasontest.Rider("N")))
	l.DB.Await(t, "admission", func() bool { return must(ada.Version(ctx, unfetched.VersionID)).Status == "verified" })
	stop()
	l.Exec("UPDATE boards SET enabled = true") // Through the API it would wait for a worker to check it.
	p := l.Puppet("unlucky")
	trial := p.Pending()
	check(t, p.Queries.ReleaseClaim(ctx, db.ReleaseClaimParams{ID: trial, Token: p.Claim(trial, 60_000), Fault: store.FaultUnavailable}))
	rejected(unfetched, "RUNNER_UNAVAILABLE")

	unmeasured := must(l.Submit(ada, id, "unmeasured", seasontest.Rider("S")))
	var checkID uuid.UUID
	check(t, l.DB.Pool.QueryRow(ctx, "SELECT id FROM checks WHERE status = 'pending'").Scan(&checkID))
	for range 3 {
		token := uuid.New()
		must(p.Queries.ClaimCheck(ctx, db.ClaimCheckParams{ID: checkID, Worker: p.ID, Token: token, LeaseMS: 60_000}))
		check(t, p.Queries.ReleaseClaim(ctx, db.ReleaseClaimParams{ID: checkID, Token: token, Fault: store.FaultPlatform}))
	}
	rejected(unmeasured, "TIMED_OUT")

	late := must(l.Submit(ada, id, "late", seasontest.Rider("E")))
	must(l.Admin.CloseSeason(ctx, id))
	rejected(late, "SEASON_CLOSED")
}

func TestOneOwnersUploadsLeaveAdmissionToOthers(t *testing.T) {
	l, id := seasontest.Stalled(t, nil)
	ada, p := l.User(t, "ada"), l.Puppet("only")
	var sending sync.WaitGroup
	for model, user := range map[string]*client.Client{"first": ada, "second": ada, "other": l.User(t, "bob")} {
		sending.Go(func() {
			must(l.Submit(user, id, model, client.Files{Program: bottest.Bot{Answer: `["N"]`, Log: model}.Wasm()}))
		})
	}
	sending.Wait()
	for _, want := range []struct {
		model   string
		granted bool
	}{{"first", true}, {"second", false}, {"other", true}} {
		var checkID uuid.UUID
		check(t, l.DB.Pool.QueryRow(t.Context(), `SELECT c.id FROM checks c JOIN versions v ON v.id = c.subject_id
			JOIN models m ON m.id = v.model_id WHERE m.name = $1`, want.model).Scan(&checkID))
		if answer := must(p.Queries.ClaimCheck(t.Context(), db.ClaimCheckParams{ID: checkID, Worker: p.ID, Token: uuid.New(), LeaseMS: 60_000})); strings.HasPrefix(answer, "{") != want.granted {
			t.Errorf("%s: %s", want.model, answer)
		}
	}
}
