package stock_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/internal/storage"
	"github.com/rung-ladder/rung/soma/somatest"
)

var script = client.Files{Named: map[string][]byte{"bot.js": []byte(`export function act(view) { return ["N"]; }`)}}

func quickJS(t *testing.T) []byte { return must(testenv.Fetcher().Get(t.Context(), fetch.QuickJS)) }

// anotherQuickJS differs by a custom section.
func anotherQuickJS(t *testing.T) []byte { return append(slices.Clone(quickJS(t)), 0, 2, 1, 'x') }

func awaitState(l seasontest.Ladder, build, state string) {
	l.T.Helper()
	l.DB.Await(l.T, "a runtime that is "+state, func() bool {
		return slices.ContainsFunc(must(l.Admin.Runtimes(l.T.Context())), func(r client.Runtime) bool { return r.Digest == build && r.State == state })
	})
}

func page(l seasontest.Ladder, path string) string {
	request := must(http.NewRequestWithContext(l.T.Context(), http.MethodGet, l.URL+path, nil))
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func TestARuntimeThatCannotBeFetchedCostsNobodyAndMendsByItself(t *testing.T) {
	registry := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(registry.Close)
	offline := fetch.New(fetch.Options{Dir: t.TempDir(), Environ: []string{"npm_config_registry=" + registry.URL, "PIP_NO_INDEX=1"}})
	l, ctx := seasontest.Start(t, somatest.Options{Fetcher: offline}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"entries": table{"versions_max_per_user": 1}}), seasontest.Duel)
	ann := l.User(t, "ann")
	first := must(l.Submit(ann, id, "script", script))
	awaitState(l, fetch.QuickJS.Digest, "unavailable")

	for _, path := range []string{"/v1/status", "/status", "/v1/runtimes"} {
		if shown := page(l, path); !strings.Contains(shown, "rung fetch --from") || strings.Contains(shown, strings.TrimPrefix(registry.URL, "http://")) {
			t.Errorf("%s shows %s", path, shown)
		}
	}
	if v := must(ann.Version(ctx, first.VersionID)); v.Phase != "awaiting_runtime" || !strings.Contains(v.WaitsFor, "cannot get QuickJS ready") {
		t.Errorf("the version is %s, and waits for %q", v.Phase, v.WaitsFor)
	}
	l.Enter(l.User(t, "bob"), id, "program", seasontest.Rider("N"))

	must(ann.Withdraw(ctx, first.VersionID))
	second := must(l.Submit(ann, id, "script", script))
	must(0, offline.Add(fetch.QuickJS, quickJS(t)))
	if v := must(ann.AwaitVersion(ctx, second.VersionID, nil)); v.Status != "active" {
		t.Fatalf("once the runtime is there the version is %s: %s", v.Status, v.RejectDetail)
	}
	if n := l.Count("checks WHERE attempts > 0 OR fault_detail <> ''"); n > 0 {
		t.Errorf("%d checks were claimed in vain", n)
	}
	if problems := must(l.Anonymous.Status(ctx)).Problems; len(problems) > 0 {
		t.Errorf("the status still has %v", problems)
	}
	seasontest.Refused(l.Submit(ann, id, "third", script))(t, "too_many_versions")
	const stamped = `matches m WHERE coalesce(terms->>'runtimes', '') <> CASE WHEN EXISTS (
		SELECT FROM match_seats s WHERE s.match_id = m.id AND s.version_id = $1) THEN $2 ELSE '' END`
	if n := l.Count(stamped, second.VersionID, `{"javascript":"`+fetch.QuickJS.Digest+`"}`); n > 0 {
		t.Errorf("the terms of %d matches do not name just the runtimes that are seated", n)
	}
	awaitState(l, fetch.Python.Digest, "idle")
}

func TestASeasonPlaysOnAnUploadedBuild(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	file, about := anotherQuickJS(t), client.NewRuntime{Kind: "javascript", Label: "ours"}
	build := digest.Of(file)
	unchecked := must(l.Admin.UploadRuntime(ctx, about, file))
	seasontest.Refused(l.Admin.ActivateRuntime(ctx, unchecked.Digest))(t, "runtime_not_accepted")
	if listed := must(l.Anonymous.Runtimes(ctx)); len(listed) != 2 || !strings.Contains(page(l, fetch.ServerPath+build), "unknown_file") {
		t.Errorf("before its check a visitor sees it: %v", listed)
	}
	stop := l.Worker(t, "first")
	if checked := must(l.Admin.AwaitRuntime(ctx, build, nil)); checked.Status != client.Accepted || checked.Active {
		t.Fatalf("it is %+v", checked)
	}

	id := l.Season(t, seasontest.Game, seasontest.Brief(nil, seasontest.Endless), seasontest.Duel)
	if season := must(l.Admin.PatchRuntime(ctx, id, client.RuntimePatch{Digest: build})); season.Runtimes["javascript"] != build {
		t.Fatalf("the season has %v", season.Runtimes)
	}
	ann := l.User(t, "ann")
	version := l.Enter(ann, id, "script", script)
	if trial := page(l, "/v1/matches/"+version.Trial.MatchID+"/replay"); !strings.Contains(trial, build) {
		t.Errorf("its trial does not name the build: %.500s", trial)
	}
	laptop := fetch.New(fetch.Options{Server: l.URL})
	if !bytes.Equal(must(laptop.Runtime(ctx, "javascript", build)), file) {
		t.Error("a competitor gets other bytes")
	}
	stop()

	// The others play on while the build is lost, and the script comes back with it.
	l.Exec("UPDATE artifacts SET body = 'torn' WHERE digest = $1", build)
	l.Exec("UPDATE matches SET status = 'cancelled' WHERE status = 'pending'")
	stop = l.Worker(t, "second")
	if problem := l.AwaitProblem("runtime_unavailable"); !strings.Contains(problem.Detail, "rung admin runtimes upload") {
		t.Errorf("the remedy is %q", problem.Detail)
	}
	l.AwaitMatches(t, id, int(must(l.Admin.Season(ctx, id)).MatchesPlayed)+16)
	const its = "matches m JOIN match_seats s ON s.match_id = m.id WHERE s.version_id = $1 AND m.status = $2"
	if waiting := l.Count(its, version.VersionID, "pending"); waiting < 1 || waiting > 4 {
		t.Errorf("%d of the script's matches wait", waiting)
	}
	rated := l.Count(its, version.VersionID, "rated")
	must(l.Admin.UploadRuntime(ctx, about, file))
	l.DB.Await(t, "the script's next match", func() bool { return l.Count(its, version.VersionID, "rated") > rated })
	if n := l.Count("matches WHERE status = 'failed' OR attempts > 0"); n > 0 {
		t.Errorf("%d matches met a fault", n)
	}
	stop()

	must(l.Admin.PatchRuntime(ctx, id, client.RuntimePatch{Digest: fetch.QuickJS.Digest, Reason: "it was a trial"}))
	if n := l.Count("matches WHERE status = 'pending' AND terms->'runtimes'->>'javascript' = $1", build); n > 0 {
		t.Errorf("%d matches still wait for the build that the season has left", n)
	}
	seasontest.Refused(0, l.Admin.RemoveRuntime(ctx, build))(t, "runtime_in_use")
	outlastsCollectorAndRestore(l, build)
}

func outlastsCollectorAndRestore(l seasontest.Ladder, build string) {
	ctx := l.T.Context()
	l.Exec("UPDATE artifacts SET stored_at = now() - interval '1 day'")
	must(0, storage.Collect(ctx, l.DB.Pool))
	var backup bytes.Buffer
	must(store.WriteBackup(ctx, l.DB.Pool, &backup))
	restored := storetest.New(l.T)
	must(store.Restore(ctx, restored.Pool, bytes.NewReader(backup.Bytes()), int64(backup.Len())))
	again := somatest.Start(l.T, somatest.Options{DB: restored, NoWorker: true})
	must(fetch.New(fetch.Options{Server: again.URL}).Runtime(ctx, "javascript", build))
	if season := must(again.Admin.Game(ctx, seasontest.Game)).Season; season.Runtimes["javascript"] != fetch.QuickJS.Digest {
		l.T.Errorf("the restored season has %v", season.Runtimes)
	}
}

func TestUploadsThatAreNoBuildAreRefusedAndGo(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	upload := func(kind string, file []byte) (client.Runtime, error) {
		build, err := l.Admin.UploadRuntime(ctx, client.NewRuntime{Kind: kind}, file)
		if err == nil {
			if build = must(l.Admin.AwaitRuntime(ctx, build.Digest, nil)); build.Status == client.Refused {
				err = &client.Error{Code: "RUNTIME_INVALID", Detail: build.Detail}
			}
		}
		return build, err
	}
	program, other := seasontest.Rider("N").Program, anotherQuickJS(t)
	seasontest.Refused(upload("javascript", program))(t, "RUNTIME_INVALID")
	seasontest.Refused(upload("python", quickJS(t)))(t, "runtime_mismatch")
	seasontest.Refused(upload("python", other))(t, "RUNTIME_INVALID")
	build := must(upload("javascript", other)).Digest
	if problems := must(l.Admin.Status(ctx)).Problems; len(problems) > 0 {
		t.Errorf("a refusal shows as %v", problems)
	}

	must(l.Admin.ActivateRuntime(ctx, build))
	seasontest.Refused(0, l.Admin.RemoveRuntime(ctx, build))(t, "runtime_in_use", "activate another")
	id := l.Season(t, seasontest.Game, nil, client.Shipped{})
	must(l.Admin.ActivateRuntime(ctx, fetch.QuickJS.Digest))
	if got := must(l.Admin.Season(ctx, id)).Runtimes; got["javascript"] != build || got["python"] != fetch.Python.Digest {
		t.Errorf("a new season has %v", got)
	}
	must(0, l.Admin.DeleteSeason(ctx, id))
	must(0, l.Admin.RemoveRuntime(ctx, build))
	seasontest.Refused(0, l.Admin.RemoveRuntime(ctx, fetch.QuickJS.Digest))(t, "runtime_in_use", "came with Rung")

	l.Exec("UPDATE artifacts SET stored_at = now() - interval '1 day'")
	must(0, storage.Collect(ctx, l.DB.Pool))
	for _, gone := range []string{build, digest.Of(program)} {
		if _, err := blobs.New(l.DB.Pool).Get(ctx, gone); err == nil {
			t.Errorf("%s is still stored", gone)
		}
	}
	const acts = "(SELECT DISTINCT action FROM audit_log WHERE action IN ('runtime.upload', 'runtime.activate', 'runtime.remove')) AS acts"
	if n := l.Count(acts); n != 3 {
		t.Errorf("the audit log has %d kinds of act", n)
	}
}

func TestAWorkerGetsReadyAheadWhatASeasonLetsIn(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{Configure: func(c *config.File) { c.Worker.Runtimes = config.RuntimesAhead }}), t.Context()
	kinds := func(kinds ...string) table { return table{"entries": table{"kinds": kinds}} }
	id := l.Season(t, seasontest.Game, seasontest.Brief(kinds("model", "program")), seasontest.Duel)
	l.AwaitMatches(t, id, 1)
	if got := must(l.Admin.Season(ctx, id)).Runtimes; len(got) > 0 {
		t.Errorf("a season without scripts has %v", got)
	}
	season := must(l.Admin.ChangeSeason(ctx, id, table{"rules": kinds("program", "javascript")}))
	if len(season.Runtimes) != 1 || season.Runtimes["javascript"] != fetch.QuickJS.Digest {
		t.Errorf("once it lets JavaScript in it has %v", season.Runtimes)
	}
	awaitState(l, fetch.QuickJS.Digest, "ready")
	awaitState(l, fetch.Python.Digest, "idle")
}

func TestCompilingAheadWaitsForTheFirstRatedMatch(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	id := l.Season(t, seasontest.Game, nil, client.Shipped{})
	worker := l.Puppet("eager")
	want := func(python bool, when string) {
		t.Helper()
		wanted := must(worker.Queries.ReportRuntimes(t.Context(), worker.ID, []byte("[]"), true))
		if bytes.Contains(wanted, []byte(fetch.Python.Digest)) != python {
			t.Errorf("%s it is to compile %s", when, wanted)
		}
	}
	want(true, "with nothing to play")
	must(l.Admin.AddShipped(t.Context(), id, client.Shipped{Baselines: seasontest.Duel.Baselines}))
	want(false, "with a first match to come")
	l.Exec("UPDATE seasons SET matches_played = 1")
	want(true, "after it")
}
