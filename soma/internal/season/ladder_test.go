package season_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAMatchGoesFromPairingToFrames(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(nil), duel)
	rows := l.settle(id, 4)
	if len(rows) != 2 || rows[0].Rating < rows[1].Rating || rows[0].Rating != rows[0].Mu-3*rows[0].Sigma || rows[0].History[len(rows[0].History)-1] != rows[0].Rating {
		t.Fatalf("the table is %+v", rows)
	}

	m := l.AwaitMatches(t, id, 4)[0]
	replay := must(cartridge.ParseReplay("replay", must(l.Anonymous.Replay(ctx, m.MatchID))))
	if replay.Seed != *m.Seed || replay.Seed >= 1<<53 || replay.ResultDigest != m.ResultDigest || replay.Terms.MaxTurns != 12 || m.Players[0].RatingChange == nil {
		t.Fatalf("the match is %+v, and its replay %+v", m, replay)
	}
	box := must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	engine := must(cartridge.Load(ctx, box, somatest.Bundle(t, game)))
	check(t, engine.VerifyReplay(ctx, replay))
	var want []json.RawMessage
	for frame, err := range engine.Frames(ctx, replay, 0, replay.Turns) {
		want = append(want, must(frame, err))
	}
	for _, span := range [][2]int{{2, 2}, {0, 99}, {1, 3}, {2, 2}, {500, 600}} {
		from, to := min(span[0], m.Turns), min(span[1], m.Turns)
		got := must(l.Anonymous.Frames(ctx, m.MatchID, span[0], span[1]))
		if diff := cmp.Diff(client.Frames{From: from, To: to, Frames: want[from : to+1]}, got); diff != "" {
			t.Errorf("frames %v: %s", span, diff)
		}
	}
	if report := l.auditClean(id); report.Replays < 4 || report.Replays != report.Matches {
		t.Fatalf("%+v", report)
	}
}

func TestListsFilterAndPage(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"pairing": table{"burst": 12}}),
		client.Shipped{Boards: []string{"duel-2p", "pillars-2p"}, Baselines: []string{"hugger", "roamer", "swerver"}})
	rows := l.settle(id, 12)
	all, best := l.AwaitMatches(t, id, 1), rows[0]
	has := func(m client.Match, version string) bool {
		return slices.ContainsFunc(m.Players, func(p client.Player) bool { return p.VersionID == version })
	}
	won := func(m client.Match) bool {
		return has(m, best.VersionID) && !slices.ContainsFunc(m.Players, func(p client.Player) bool { return (p.Rank == 1) != (p.VersionID == best.VersionID) })
	}
	for name, c := range map[string]struct {
		query client.MatchQuery
		keep  func(client.Match) bool
	}{
		"all":     {client.MatchQuery{}, func(client.Match) bool { return true }},
		"map":     {client.MatchQuery{Map: "duel-2p"}, func(m client.Match) bool { return m.Map == "duel-2p" }},
		"version": {client.MatchQuery{Version: best.VersionID}, func(m client.Match) bool { return has(m, best.VersionID) }},
		"top":     {client.MatchQuery{Top: 1}, func(m client.Match) bool { return has(m, best.VersionID) }},
		"wins":    {client.MatchQuery{Owner: strings.ToUpper(best.Owner), Outcome: "win"}, won},
		"vs":      {client.MatchQuery{Model: best.ModelID, Vs: rows[1].ModelID}, func(m client.Match) bool { return has(m, best.VersionID) && has(m, rows[1].VersionID) }},
		"since":   {client.MatchQuery{Since: *all[4].FinishedAt}, func(m client.Match) bool { return !m.FinishedAt.Before(*all[4].FinishedAt) }},
		"seats":   {client.MatchQuery{PlayersMin: 3}, func(client.Match) bool { return false }},
	} {
		got := []client.Match{}
		for c.query.Limit = 5; ; {
			page := must(l.Admin.Matches(ctx, c.query))
			if got = append(got, page.Matches...); page.NextCursor == nil {
				break
			}
			c.query.Cursor = *page.NextCursor
		}
		if diff := cmp.Diff(slices.DeleteFunc(slices.Clone(all), func(m client.Match) bool { return !c.keep(m) }), got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	longest := must(l.Admin.Matches(ctx, client.MatchQuery{Sort: "longest"})).Matches
	if len(longest) != len(all) || !slices.IsSortedFunc(longest, func(a, b client.Match) int { return b.Turns - a.Turns }) {
		t.Error("longest is out of order")
	}

	record := must(l.Anonymous.ModelRecord(ctx, best.ModelID, ""))
	rivals := must(l.Anonymous.Rivals(ctx, best.ModelID, ""))
	wins := int64(len(slices.DeleteFunc(slices.Clone(all), func(m client.Match) bool { return !won(m) })))
	if record.Matches != best.Matches || record.Wins != wins || len(record.Maps) != 2 || rivals[0].Matches+rivals[1].Matches != best.Matches {
		t.Errorf("record %+v, rivals %+v, row %+v", record, rivals, best)
	}
	points := must(l.Anonymous.Chart(ctx, game, client.SeriesQuery{Points: 5})).Series[0].Points
	if len(points) > 5 || points[0].Mu != 25 || points[len(points)-1].Rating != best.Rating {
		t.Errorf("the series is %+v", points)
	}
	second := must(l.Anonymous.Leaderboard(ctx, game, client.LeaderboardQuery{Page: client.Page{Limit: 1, Cursor: "1"}}))
	if second.Total != 3 || second.Entries[0].Rank != 2 || second.Entries[0].VersionID != rows[1].VersionID || *second.NextCursor != "2" {
		t.Errorf("the second page is %+v", second)
	}
	if related := must(l.Anonymous.RelatedMatches(ctx, all[0].MatchID)); len(related) == 0 || related[0].MatchID == all[0].MatchID {
		t.Errorf("related: %+v", related)
	}
}

func TestBoardsAreJudgedByTheCartridge(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(nil, endless), client.Shipped{Baselines: duel.Baselines})
	l.awaitProblem("no_boards")
	board, _ := somatest.Bundle(t, game).Board("duel-2p")
	upload := func(file []byte) (client.Board, error) {
		b, err := l.Admin.UploadBoard(ctx, id, file, client.BoardOptions{})
		if b.Status == client.Checking {
			if b = must(l.Admin.AwaitBoard(ctx, id, b.MapID)); b.Status == client.Refused {
				err = &client.Error{Code: b.Code, Detail: b.Detail}
			}
		}
		return b, err
	}
	refused(upload([]byte(`{"id": "x",`)))(t, "MAP_BAD_HEADER", "board:1:")
	refused(upload(bytes.Replace(board.JSON, []byte(`"players":2`), []byte(`"players":9`), 1)))(t, "MAP_OUTSIDE_LIMITS", "9 seats")
	if _, err := upload(bytes.Replace(board.JSON, []byte(`[7,2,"E"]`), []byte(`[70,2,"E"]`), 1)); err == nil || !strings.HasPrefix(err.Error(), "MAP_") {
		t.Fatalf("a start off the board: %v", err)
	}
	if shown := must(l.Anonymous.Boards(ctx, id, client.BoardQuery{})); len(shown) != 0 {
		t.Fatalf("a refused board is shown: %+v", shown)
	}

	if b := must(upload(append([]byte("\xef\xbb\xbf"), board.JSON...))); b.Status != client.Accepted || b.Enabled {
		t.Fatalf("%+v", b)
	}
	refused(upload(bytes.Replace(board.JSON, []byte(`"rubble":6`), []byte(`"rubble":4`), 1)))(t, "map_exists")
	solo, _ := somatest.Bundle(t, game).Board("solo-1p")
	refused(upload(solo.JSON))(t, "map_seats_differ")

	checks := l.count("checks WHERE kind = 'board'")
	must(l.Admin.ToggleBoard(ctx, id, "duel-2p", true))
	l.AwaitMatches(t, id, 3)
	if l.count("checks WHERE kind = 'board'") != checks+1 {
		t.Error("putting it in play did not check it again")
	}
	must(l.Admin.ToggleBoard(ctx, id, "duel-2p", false))
	l.settle(id, 0)
}

func TestOnlySignedCartridgesAreTaken(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	unsigned := altered(somatest.Bundle(t, game), newEngine)
	signed := unsigned.Sign(l.Key)
	otherKey := slices.Clone(l.Key)
	otherKey[0]++
	for code, bundles := range map[string][]*cartridge.Bundle{
		"SIGNATURE_REQUIRED": {unsigned, altered(signed, func(f map[string][]byte) { delete(f, "bundle.sig") })},
		"SIGNATURE_INVALID": {
			unsigned.Sign(otherKey),
			altered(signed, func(f map[string][]byte) { f["tb-cycles.wasm"][5000]++ }),
			altered(signed, func(f map[string][]byte) { f["viz/viz.js"][0]++ }),
		},
	} {
		for _, bundle := range bundles {
			refused(l.Admin.UploadCartridge(ctx, must(bundle.Archive())))(t, code)
		}
	}
	refused(l.Admin.UploadCartridge(ctx, []byte("not an archive")))(t, "BUNDLE_INVALID")
	if l.count("cartridges") != 1 || l.count("checks") != 0 {
		t.Fatal("a refused bundle reached the database")
	}

	broken := altered(unsigned, func(f map[string][]byte) { f["tb-cycles.wasm"] = f["tb-cycles.wasm"][:5000] }).Sign(l.Key)
	if _, err := l.Admin.UploadCartridge(ctx, must(broken.Archive())); err != nil && client.StatusOf(err) != 422 {
		t.Fatal(err)
	}
	if got := must(l.Admin.AwaitCartridge(ctx, broken.Digest)); got.Code != "COMPONENT_INVALID" {
		t.Fatalf("%+v", got)
	}
	refused(l.Anonymous.Cartridge(ctx, broken.Digest))(t, "unknown_cartridge")
}

func TestATamperedCartridgeIsQuarantined(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, game, brief(nil), duel)
	played := l.AwaitMatches(t, id, 1)[0]
	stop()

	// Whoever can write to the database swaps the engine, and keeps its rows and signatures.
	original := must(l.Admin.Bundle(ctx, played.EngineDigest))
	tampered := altered(must(cartridge.ReadArchive(original)), func(f map[string][]byte) { f["tb-cycles.wasm"][5000]++ })
	archive := must(tampered.Archive())
	l.exec("INSERT INTO artifacts VALUES ($1, $2)", digest.Of(archive), archive)
	l.exec("UPDATE cartridges SET archive_digest = $1", digest.Of(archive))
	must(l.Admin.ChangeSeason(ctx, id, endless))
	before := l.count("matches WHERE finished_at IS NOT NULL")
	l.Worker(t, "first")

	l.awaitProblem("no_worker_for_engine")
	testenv.Poll(t, "the server's quarantine", func() bool { return must(l.Anonymous.Health(ctx)).Status == "degraded" })
	if q := must(l.Anonymous.Health(ctx)).Quarantined; len(q) != 1 || q[0].Game != game || !strings.Contains(q[0].Reason, "SIGNATURE_INVALID") {
		t.Fatalf("%+v", q)
	}
	refused(l.Anonymous.Frames(ctx, played.MatchID, 0, 1))(t, "quarantined")
	if l.count("matches WHERE finished_at IS NOT NULL OR status = 'failed'") != before {
		t.Fatal("it was played")
	}

	l.exec("UPDATE cartridges SET archive_digest = $1", digest.Of(original))
	l.AwaitMatches(t, id, before+1)
}

func TestANewEngineLeavesOldSeasonsAndReplaysAlone(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	l.Worker(t, "apart")
	old := l.Season(t, game, brief(nil), duel)
	first := l.AwaitMatches(t, old, 4)[0]

	next := altered(somatest.Bundle(t, game), newEngine).Sign(l.Key)
	must(l.Admin.UploadCartridge(ctx, must(next.Archive())))
	if got := must(l.Admin.AwaitCartridge(ctx, next.Digest)); !got.Active {
		t.Fatalf("%+v", got)
	}
	fresh := l.Season(t, game, brief(nil, table{"name": "Next"}), duel)
	must(l.Admin.ChangeSeason(ctx, old, table{"fill": table{"games": 12}}))
	for id, engine := range map[client.SeasonID]string{old: first.EngineDigest, fresh: next.Digest} {
		m := l.AwaitMatches(t, id, map[client.SeasonID]int{old: 12, fresh: 4}[id])[0]
		if frames := must(l.Anonymous.Frames(ctx, m.MatchID, 0, 99)); m.EngineDigest != engine || frames.To != m.Turns {
			t.Errorf("%s: %+v", id, m)
		}
	}

	must(l.Admin.PatchEngine(ctx, old, client.EnginePatch{EngineDigest: next.Digest, Void: true, Reason: "a rules bug"}))
	l.settle(old, 12)
	for _, m := range l.AwaitMatches(t, old, 12) {
		if m.EngineDigest != next.Digest {
			t.Fatalf("%+v still counts", m)
		}
	}
	if got := must(l.Anonymous.Match(ctx, first.MatchID)); got.Status != "voided" || len(must(l.Anonymous.Frames(ctx, got.MatchID, 0, 99)).Frames) != got.Turns+1 {
		t.Fatalf("%+v", got)
	}
	if report := l.auditClean(old); report.Voided < 12 {
		t.Fatalf("%+v", report)
	}
}

func TestMalformedIDsAreNeverAnError(t *testing.T) {
	l := start(t, somatest.Options{NoWorker: true})
	l.Season(t, game, nil, client.Shipped{})
	get := func(path string) (int, []byte) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, l.URL+path, nil))
		request.Header.Set("Authorization", "Bearer "+l.AdminToken)
		answer := must(http.DefaultClient.Do(request))
		defer answer.Body.Close()
		return answer.StatusCode, must(io.ReadAll(answer.Body))
	}
	var api struct{ Paths map[string]map[string]any }
	_, document := get("/openapi.json")
	check(t, json.Unmarshal(document, &api))
	tried := 0
	for _, id := range []string{"x", "%00", "%ff", "-1", "99999999999999999999", "'%20OR%201=1", "00000000-0000-0000-0000-000000000000"} {
		paths := []string{"/v1/games/cycles/leaderboard?cursor=" + id, "/v1/games/cycles/leaderboard/series?version=" + id, "/v1/me/matches?cursor=" + id}
		for _, key := range []string{"season", "model", "version", "owner", "vs", "map", "cursor"} {
			paths = append(paths, "/v1/matches?"+key+"="+id)
		}
		for path, methods := range api.Paths {
			if path = strings.Replace(path, "{game}/seasons/{slug}/", game+"/seasons/test/", 1); methods["get"] == nil || !strings.HasPrefix(path, "/v1/") || !strings.Contains(path, "{") {
				continue
			}
			parts := strings.Split(path, "/")
			for i, part := range parts {
				if strings.HasPrefix(part, "{") {
					parts[i] = id
				}
			}
			paths = append(paths, strings.Join(parts, "/"))
		}
		for _, path := range paths {
			if status, body := get(path); status >= 500 {
				t.Errorf("%s: %d %s", path, status, body)
			}
			tried++
		}
	}
	if tried < 200 {
		t.Fatalf("only %d requests were tried", tried)
	}
}
