package storage_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/storage"
)

func TestTheCollectorDeletesWhatNothingNeeds(t *testing.T) {
	l, ctx := start(t, duel, brief, nil), t.Context()
	junk, playing := client.Files{Program: noise(1, 1<<20)}, padded(2, 600<<10)
	rejected := l.verdict("junk", junk)
	forfeited := l.verdict("quitter", client.Files{Program: bottest.Bot{Answer: `["N"]`, Quits: true}.Wasm()})
	withdrawn := l.verdict("player", playing)
	unjudged := l.verdict("unlucky", client.Files{Program: noise(3, 100)})
	if rejected.Status != "rejected" || forfeited.RejectReason != "FORFEIT" || withdrawn.Status != "active" {
		t.Fatalf("%+v\n%+v\n%+v", rejected, forfeited, withdrawn)
	}
	must(l.ada.Withdraw(ctx, withdrawn.VersionID))
	l.exec("UPDATE versions SET reject_code = 'TIMED_OUT' WHERE id = $1", unjudged.VersionID)
	l.exec("INSERT INTO artifacts VALUES ($1, 'QuickJS')", fetch.QuickJS.Digest)
	orphan, refusedBundle := blobs.FileOf(noise(4, 100)), blobs.FileOf(noise(5, 100))
	must(0, storage.Keep(ctx, l.DB.Pool, "", orphan, refusedBundle))
	l.exec(`INSERT INTO cartridges (id, game, name, engine_digest, archive_digest, size_bytes, manifest, terms, status)
		VALUES (gen_random_uuid(), 'bad', 'Bad', 'sha256:bad', $1, 100, '{}', '{}', 'refused')`, refusedBundle.Digest)
	stored, used := l.count("artifacts"), must(l.ada.MyStorage(ctx)).UsedBytes

	for _, step := range []struct {
		older time.Duration
		gone  []string
	}{
		{59 * time.Minute, nil},
		{6 * 24 * time.Hour, []string{orphan.Digest}},
		{24 * time.Hour, []string{digest.Of(junk.Program), refusedBundle.Digest}},
		{1000 * 24 * time.Hour, nil},
	} {
		l.age(step.older)
		must(0, storage.Collect(ctx, l.DB.Pool))
		if stored -= len(step.gone); l.count("artifacts") != stored || l.count("artifacts WHERE digest = ANY ($1)", step.gone) != 0 {
			t.Fatalf("after %v more there are %d files, want %d without %v", step.older, l.count("artifacts"), stored, step.gone)
		}
	}

	if now := must(l.ada.MyStorage(ctx)).UsedBytes; now != used-1<<20 {
		t.Errorf("ada used %d bytes, and now %d", used, now)
	}
	if !bytes.Equal(must(l.ada.VersionFiles(ctx, withdrawn)).Program, playing.Program) {
		t.Error("a download of several parts differs from the upload")
	}
	if v := must(l.ada.Version(ctx, rejected.VersionID)); v.Downloadable || !v.FilesDeleted || v.RejectReason == "" {
		t.Errorf("%+v", v)
	}
	refused(l.ada.VersionFiles(ctx, rejected))(t, "files_deleted", "7 days")
	refused(l.ada.Reenter(ctx, client.Reentry{VersionID: rejected.VersionID}))(t, "files_deleted", "upload them again")
	if again := l.verdict("junk", junk); !bytes.Equal(must(l.ada.VersionFiles(ctx, again)).Program, junk.Program) {
		t.Error("a file that was collected cannot be sent again")
	}
}

func TestAnOldFileThatIsSentAgainIsNotCollected(t *testing.T) {
	t.Parallel()
	pool, ctx, file := storetest.New(t).Pool, t.Context(), blobs.FileOf([]byte("an entry"))
	const makeOld = "UPDATE artifacts SET stored_at = now() - interval '1 day'"
	stored := func() bool { return must(pool.Exec(ctx, "SELECT FROM artifacts")).RowsAffected() == 1 }
	must(0, storage.Keep(ctx, pool, "ada", file))

	must(pool.Exec(ctx, makeOld))
	must(0, storage.Keep(ctx, pool, "bob", file))
	if must(0, storage.Collect(ctx, pool)); !stored() {
		t.Fatal("the file went between being sent and being named")
	}

	// Here the collector has the row first, and the upload waits to learn that it is gone.
	collecting := must(pool.Begin(ctx))
	must(collecting.Exec(ctx, "DELETE FROM artifacts"))
	kept := make(chan error)
	go func() { kept <- storage.Keep(ctx, pool, "cy", file) }()
	testenv.Poll(t, "the upload to wait", func() bool {
		return must(pool.Exec(ctx, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")).RowsAffected() > 0
	})
	must(0, collecting.Commit(ctx))
	if must(0, <-kept); !stored() {
		t.Fatal("the upload relied on a file that was being deleted")
	}
}

func TestADeletedSeasonsBaselinesAreFreed(t *testing.T) {
	l, ctx := start(t, client.Shipped{}, nil, nil), t.Context()
	stored := l.count("artifacts")
	must(l.Admin.UploadBaseline(ctx, l.season, "keeper", padded(1, 100), true))
	if l.count("artifacts") != stored+1 || must(l.Admin.MyStorage(ctx)).EntryBytes == 0 {
		t.Fatal("the baseline is not stored, or not counted")
	}
	must(0, l.Admin.DeleteSeason(ctx, l.season))
	l.age(2 * time.Hour)
	must(0, storage.Collect(ctx, l.DB.Pool))
	if use := must(l.Admin.MyStorage(ctx)); l.count("artifacts") != stored || use.EntryBytes != 0 {
		t.Errorf("%d files are left of %d, and %+v", l.count("artifacts"), stored+1, use)
	}
}
