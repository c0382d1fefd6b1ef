package stock_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestOnlySignedCartridgesAreTaken(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	unsigned := seasontest.Altered(somatest.Bundle(t, seasontest.Game), seasontest.NewEngine)
	signed := unsigned.Sign(l.Key)
	otherKey := slices.Clone(l.Key)
	otherKey[0]++
	for code, bundles := range map[string][]*cartridge.Bundle{
		"SIGNATURE_REQUIRED": {unsigned, seasontest.Altered(signed, func(f map[string][]byte) { delete(f, "bundle.sig") })},
		"SIGNATURE_INVALID": {
			unsigned.Sign(otherKey),
			seasontest.Altered(signed, func(f map[string][]byte) { f["tb-cycles.wasm"][5000]++ }),
			seasontest.Altered(signed, func(f map[string][]byte) { f["viz/viz.js"][0]++ }),
		},
	} {
		for _, bundle := range bundles {
			seasontest.Refused(l.Admin.UploadCartridge(ctx, must(bundle.Archive())))(t, code)
		}
	}
	seasontest.Refused(l.Admin.UploadCartridge(ctx, []byte("not an archive")))(t, "BUNDLE_INVALID")
	if l.Count("cartridges") != 1 || l.Count("checks") != 0 {
		t.Fatal("a refused bundle reached the database")
	}

	broken := seasontest.Altered(unsigned, func(f map[string][]byte) { f["tb-cycles.wasm"] = f["tb-cycles.wasm"][:5000] }).Sign(l.Key)
	if _, err := l.Admin.UploadCartridge(ctx, must(broken.Archive())); err != nil && client.StatusOf(err) != 422 {
		t.Fatal(err)
	}
	if got := must(l.Admin.AwaitCartridge(ctx, broken.Digest)); got.Code != "COMPONENT_INVALID" {
		t.Fatalf("%+v", got)
	}
	seasontest.Refused(l.Anonymous.Cartridge(ctx, broken.Digest))(t, "unknown_cartridge")
}

func TestATamperedCartridgeIsQuarantined(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.Duel)
	played := l.AwaitMatches(t, id, 1)[0]
	stop()

	// Whoever can write to the database swaps the engine, and keeps its rows and signatures.
	original := must(l.Admin.Bundle(ctx, played.EngineDigest))
	tampered := seasontest.Altered(must(cartridge.ReadArchive(original)), func(f map[string][]byte) { f["tb-cycles.wasm"][5000]++ })
	archive := must(tampered.Archive())
	l.Exec("INSERT INTO artifacts VALUES ($1, $2)", digest.Of(archive), archive)
	l.Exec("UPDATE cartridges SET archive_digest = $1", digest.Of(archive))
	must(l.Admin.ChangeSeason(ctx, id, seasontest.Endless))
	before := l.Count("matches WHERE finished_at IS NOT NULL")
	l.Worker(t, "first")

	l.AwaitProblem("no_worker_for_engine")
	testenv.Poll(t, "the server's quarantine", func() bool { return must(l.Anonymous.Health(ctx)).Status == "degraded" })
	if q := must(l.Anonymous.Health(ctx)).Quarantined; len(q) != 1 || q[0].Game != seasontest.Game || !strings.Contains(q[0].Reason, "SIGNATURE_INVALID") {
		t.Fatalf("%+v", q)
	}
	seasontest.Refused(l.Anonymous.Frames(ctx, played.MatchID, 0, 1))(t, "quarantined")
	if l.Count("matches WHERE finished_at IS NOT NULL OR status = 'failed'") != before {
		t.Fatal("it was played")
	}

	l.Exec("UPDATE cartridges SET archive_digest = $1", digest.Of(original))
	l.AwaitMatches(t, id, before+1)
}

func TestANewEngineLeavesOldSeasonsAndReplaysAlone(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	l.Worker(t, "apart")
	old := l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.Duel)
	first := l.AwaitMatches(t, old, 4)[0]

	next := seasontest.Altered(somatest.Bundle(t, seasontest.Game), seasontest.NewEngine).Sign(l.Key)
	must(l.Admin.UploadCartridge(ctx, must(next.Archive())))
	if got := must(l.Admin.AwaitCartridge(ctx, next.Digest)); !got.Active {
		t.Fatalf("%+v", got)
	}
	fresh := l.Season(t, seasontest.Game, seasontest.Brief(nil, table{"name": "Next"}), seasontest.Duel)
	must(l.Admin.ChangeSeason(ctx, old, table{"fill": table{"games": 12}}))
	for id, engine := range map[client.SeasonID]string{old: first.EngineDigest, fresh: next.Digest} {
		m := l.AwaitMatches(t, id, map[client.SeasonID]int{old: 12, fresh: 4}[id])[0]
		if frames := must(l.Anonymous.Frames(ctx, m.MatchID, 0, 99)); m.EngineDigest != engine || frames.To != m.Turns {
			t.Errorf("%s: %+v", id, m)
		}
	}

	must(l.Admin.PatchEngine(ctx, old, client.EnginePatch{EngineDigest: next.Digest, Void: true, Reason: "a rules bug"}))
	l.Settle(old, 12)
	for _, m := range l.AwaitMatches(t, old, 12) {
		if m.EngineDigest != next.Digest {
			t.Fatalf("%+v still counts", m)
		}
	}
	if got := must(l.Anonymous.Match(ctx, first.MatchID)); got.Status != "voided" || len(must(l.Anonymous.Frames(ctx, got.MatchID, 0, 99)).Frames) != got.Turns+1 {
		t.Fatalf("%+v", got)
	}
	if report := l.AuditClean(old); report.Voided < 12 {
		t.Fatalf("%+v", report)
	}
}
